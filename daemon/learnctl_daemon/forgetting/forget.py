"""`forget`.

What must not come back is ruled out first, and library files go last. So one that was cut short
can be given again. Hooks and chores still use those files meanwhile, so what they added is swept
once the files are gone. Its text is never logged.
"""

from collections import Counter
from functools import partial
from pathlib import Path

from anyio.to_thread import run_sync

from learnctl_daemon import progress
from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature
from learnctl_daemon.lessons.why import find_item
from learnctl_daemon.logs import log
from learnctl_daemon.pacing import finish
from learnctl_learning.forgetting.words import Words
from learnctl_learning.mistakes.mistake import Mistake
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.forget import Forget, Forgotten
from learnctl_state.forgetting import copies, files, tables
from learnctl_state.forgetting import target as targets
from learnctl_state.forgetting.target import Target
from learnctl_state.projects.resolver import GLOBAL
from learnctl_state.skills import inventory

_SEARCHING = "Searching the store"
_COUNTED = {
    "steps": "steps",
    "evidence": "quotes",
    "snapshots": "snapshots",
    "proposals": "proposals",
}


async def forget(core: Core, request: Forget) -> Forgotten:
    return await _forget(core, _target(core, request), dry_run=request.dry_run)


def _target(core: Core, request: Forget) -> Target:
    if request.by == "matching":
        return targets.of_text(request.what)
    if request.by == "session":
        return targets.of_session(core.store, request.what)
    item = find_item(core, request.scope, request.what)
    if isinstance(item, Mistake):
        return targets.of_fix(core.store, item)
    return targets.of_lesson(core.store, item)


async def _forget(core: Core, target: Target, *, dry_run: bool) -> Forgotten:
    store, edits = core.store, files.Edits()
    await finish(core, files.widen(store, target), _SEARCHING)
    await finish(core, files.edits(store, target, edits), _SEARCHING)
    remains, records = await _outside(core, target)
    if not dry_run:
        store.ruled_out.add("session", [target.session] if target.session else [])
        store.ruled_out.add("record", records | target.records)
        store.ruled_out.add("item", target.fingerprints)
    sweep = tables.Sweep(store, target, dry_run=dry_run)
    await finish(core, sweep.run(), _SEARCHING)
    counts: Counter[str] = Counter()
    for table, rows in sweep.counts.items():
        counts[_COUNTED.get(table, "other_rows")] += rows
    counts["log_lines"] = await _clean_logs(core, target, dry_run=dry_run)
    corrupt = files.corrupt_databases(store)
    counts["corrupt_databases"] = sum(path.name[-1].isdigit() for path in corrupt)
    edited = [str(path) for path, state in edits.items() if state]
    named = [*target.named, *(str(p) for p in edits.keys() - target.paths if not edits[p])]
    if not dry_run:
        for path in corrupt:
            path.unlink()
        store.db.put("rebuilt_from", None)
        files.write(store, edits)
        store.changed(list(edits))
        await finish(core, sweep.run(again=True), _SEARCHING)
        await _clean_logs(core, target, dry_run=False)
        await progress.report("Rewriting the database")
        if not tables.compact(store):
            raise Refusal(
                "It is forgotten, but old pages may remain: another program has the database open.",
                f"Close {store.paths.database} there. Any `learnctl forget --force` clears them.",
            )
        log.info("forget.done", files=len(edits), rows=sweep.counts.total())
    found = bool(named or edited or counts.total())
    return Forgotten(found and not dry_run, named, edited, dict(+counts), remains)


async def _clean_logs(core: Core, target: Target, *, dry_run: bool) -> int:
    words = target.words | target.quotes | target.echoes
    clean = partial(files.clean_log, words=words, dry_run=dry_run)
    return sum([await run_sync(clean, path) for path in files.logs(core.store)])


async def _outside(core: Core, target: Target) -> tuple[list[str], set[str]]:
    """The files that keep a copy, and the transcripts' records that hold one."""
    db, paths = core.store.db, core.paths
    remains, records = [], set()
    transcripts = db.column("SELECT path FROM transcripts ORDER BY path")
    for done, path in enumerate(transcripts):
        await progress.report("Searching transcripts", done, len(transcripts))
        holds, found = await run_sync(copies.in_transcript, path, target)
        remains += [path] if holds else []
        records |= found
    written = map(Path, db.column("SELECT DISTINCT path FROM snapshots"))
    theirs = [paths.config, *(p for p in written if not p.is_relative_to(core.store.library))]
    theirs += map(Path, db.column("SELECT path FROM picked_up"))
    projects = core.projects.all()

    def look() -> list[str]:
        roots = [None, *(Path(project.root) for project in projects if project.root)]
        known = [file for root in roots for file in core.store.host.instructions(root)]
        skills = (s for p in (GLOBAL, *projects) for s in inventory.inventory(core.store, p))
        originals = [skill.original.main for skill in skills if skill.original]
        found = [*theirs, *(file.path for file in known), *originals]
        return copies.in_files(found, target.words | target.quotes)

    remains += await run_sync(look)
    kept = files.kept(core.store, target)
    remains += await run_sync(copies.in_files, kept, Words(target.words.texts))
    remains += [p.root for p in projects if target.words.within(f"{p.root}\0{p.remote}")]
    remains += map(str, core.store.library.glob(".git"))
    return remains, records


FEATURE = Feature(commands=[Command(Forget, forget, fresh=["turns", "lessons"], alone=True)])
