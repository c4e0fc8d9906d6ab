"""`forget`.

What must not come back is ruled out first, and library files go last. So one that was cut short
can be given again. Transcripts are still read meanwhile, and hooks and chores use those files, so
what they added is swept once the files are gone. Its text is never logged.
"""

from collections import Counter
from functools import partial
from pathlib import Path

import anyio
from anyio.to_thread import run_sync

from learnctl_daemon import progress
from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature, Features
from learnctl_daemon.history.aside import aside
from learnctl_daemon.history.spare_copy import Spare
from learnctl_daemon.logs import log
from learnctl_learning.words import Words
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.forget import Forget, Forgotten
from learnctl_state import catalogue
from learnctl_state.drafts import learnings_folder
from learnctl_state.forgetting import aiming, files, in_transcripts, sweep
from learnctl_state.history import snapshots
from learnctl_state.repositories.resolver import GLOBAL
from learnctl_state.sieve import Sieve
from learnctl_state.skills import inventory
from learnctl_state.store import Store
from learnctl_state.tables import Table
from learnctl_state.target import Target
from learnctl_state.team import folder
from learnctl_state.transcripts import positions

_BATCH = 50
_COUNTED = {
    "steps": "steps",
    "evidence": "quotes",
    "snapshots": "snapshots",
    "proposals": "proposals",
}

Rows = list[tuple[Table, list[sweep.RowKey]]]


async def forget(others: Features, spare: Spare, core: Core, request: Forget) -> Forgotten:
    if request.by == "matching":
        target = aiming.of_text(request.what)
    elif request.by == "session":
        target = await run_sync(aiming.of_session, core.store, request.what)
    else:
        target = await run_sync((await others.find(request.scope, request.what)).to_forget)
    return await _forget(spare, core, target, dry_run=request.dry_run)


async def _forget(spare: Spare, core: Core, target: Target, *, dry_run: bool) -> Forgotten:
    store = core.store
    await progress.report("Searching the store")
    if target.lesson:  # another lesson that has its words is no copy, in a transcript either
        await run_sync(files.widen, store, target)
    try:  # a task group outlasts both threads, so that the store is never closed under one
        async with anyio.create_task_group() as searches:
            in_store = searches.create_task(run_sync(_in_store, store, target))
            remains, records = await run_sync(_in_transcripts, store, target)
    except ExceptionGroup as failed:
        raise failed.exceptions[0] from None
    edits, sieve, rows = in_store.return_value
    remains += await run_sync(_in_other_files, core, target)
    counts: Counter[str] = Counter()
    for table, keys in rows:
        counts[_COUNTED.get(table.name, "other_rows")] += len(keys)
    counts["log_lines"] = await run_sync(partial(files.clean_logs, store, target, dry_run=True))
    corrupt = files.corrupt_databases(store)
    counts["corrupt_databases"] = sum(path.name[-1].isdigit() for path in corrupt)
    edited = [str(path) for path, state in edits.items() if state]
    named = [*target.named, *(str(p) for p in edits.keys() - target.paths if not edits[p])]
    named += [f"the way to undo operation {number}" for number in sorted(sieve.final)]
    if not dry_run:
        await aside(core, _rule_out, store, target, records)
        await aside(core, _clear, sieve, rows)
        for path in corrupt:
            path.unlink()
        await aside(core, target.also)
        await aside(core, files.write, store, edits)
        await aside(core, _clear, sieve, await run_sync(_rows, sieve))
        await run_sync(partial(files.clean_logs, store, target, dry_run=False))
        await progress.report("Rewriting the database")
        await spare.replace(core)
        if not await aside(core, sweep.compact, store):
            raise Refusal(
                "It is forgotten, but old pages may remain: another program has the database open.",
                f"Close {store.paths.database} there. Any `learnctl forget --matching TEXT --force`"
                " clears them.",
            )
        log.info("forget.done", files=len(edits), rows=counts.total())
    found = bool(named or edited or counts.total())
    return Forgotten(found and not dry_run, named, edited, dict(+counts), remains)


def _in_store(store: Store, target: Target) -> tuple[files.Edits, Sieve, Rows]:
    if not target.lesson:
        files.widen(store, target)
    sieve = Sieve(store, target, partial(files.cleaned, store, target))
    return files.edits(store, target), sieve, _rows(sieve)


def _rows(sieve: Sieve) -> Rows:
    return [(table, sweep.find(sieve, table)) for table in catalogue.TABLES if table.forget]


def _rule_out(store: Store, target: Target, records: set[str]) -> None:
    store.ruled_out.add("session", [target.session] if target.session else [])
    store.ruled_out.add("record", records | target.records)
    store.ruled_out.add("item", target.fingerprints)


def _clear(sieve: Sieve, rows: Rows) -> None:
    for table, keys in rows:
        for start in range(0, len(keys), _BATCH):
            sweep.clear(sieve, table, keys[start : start + _BATCH])


def _in_transcripts(store: Store, target: Target) -> tuple[list[str], set[str]]:
    """Those that keep a copy, and the records that hold one."""
    paths = sorted(positions.paths(store))
    words = target.words | (Words() if target.session else target.quotes)
    results = in_transcripts.search(paths, words, target.session)
    counted = progress.counted("Searching transcripts", paths)
    found = {path: each for path, each in zip(counted, results, strict=True) if each is not None}
    return list(found), set().union(*found.values())


def _in_other_files(core: Core, target: Target) -> list[str]:
    """The person's files that keep a copy."""
    store, paths = core.store, core.paths
    written = snapshots.all_paths(store)
    theirs = [paths.config, *(p for p in written if not p.is_relative_to(core.store.library))]
    theirs += learnings_folder.seen(store)
    projects = core.projects.all()
    roots = [None, *(Path(project.root) for project in projects if project.root)]
    theirs += (file.path for root in roots for file in store.host.instructions(root))
    theirs += (Path(file.path) for root in roots if root for file in folder.files(root))
    skills = (s for p in (GLOBAL, *projects) for s in inventory.inventory(store, p))
    theirs += (skill.original.main for skill in skills if skill.original)
    remains = files.holding(theirs, target.words | target.quotes)
    remains += files.holding(files.kept(store, target), Words(target.words.texts))
    remains += [p.root for p in projects if target.words.within(f"{p.root}\0{p.remote}")]
    remains += map(str, core.store.library.glob(".git"))
    return remains


def feature(others: Features, spare: Spare) -> Feature:
    return Feature(
        commands=[
            Command(Forget, partial(forget, others, spare), fresh=["turns", "lessons"], alone=True)
        ]
    )
