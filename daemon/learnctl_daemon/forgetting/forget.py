"""`forget`.

What must not come back is ruled out first, and library files go last. So one that was cut short
can be given again. Hooks and chores still use those files meanwhile, so what they added is swept
once the files are gone. Its text is never logged.
"""

from collections import Counter
from functools import partial
from pathlib import Path

from anyio.to_thread import run_sync

from learnctl_daemon.app import App
from learnctl_daemon.feature import Feature
from learnctl_daemon.lessons.why import find_item
from learnctl_daemon.logs import log
from learnctl_daemon.pacing import finish
from learnctl_daemon.transcripts.watcher import sync_lessons
from learnctl_learning.forgetting.words import Words
from learnctl_learning.mistakes.recall import Fix
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.forget import Forget, Forgotten
from learnctl_state.forgetting import copies, files, tables
from learnctl_state.forgetting import target as targets
from learnctl_state.forgetting.target import Target
from learnctl_state.hosts.claude_code import instructions
from learnctl_state.projects.resolver import GLOBAL
from learnctl_state.skills import inventory

_SEARCHING = "Searching the store"
_COUNTED = {
    "steps": "steps",
    "evidence": "quotes",
    "snapshots": "snapshots",
    "proposals": "proposals",
}


async def forget(app: App, request: Forget) -> Forgotten:
    if app.scheduler.current:
        await app.progress(f"Waiting for {app.scheduler.current}")
    async with app.scheduler.lock:
        await sync_lessons(app)
        await app.reader.catch_up()
        return await _forget(app, _target(app, request), dry_run=request.dry_run)


def _target(app: App, request: Forget) -> Target:
    if request.by == "matching":
        return targets.of_text(request.what)
    if request.by == "session":
        return targets.of_session(app.store, request.what)
    item = find_item(app, request.scope, request.what)
    if isinstance(item, Fix):
        return targets.of_fix(app.store, item)
    return targets.of_lesson(app.store, item)


async def _forget(app: App, target: Target, *, dry_run: bool) -> Forgotten:
    store, edits = app.store, files.Edits()
    await finish(app, files.widen(store, target), _SEARCHING)
    await finish(app, files.edits(store, target, edits), _SEARCHING)
    remains, records = await _outside(app, target)
    if not dry_run:
        store.ruled_out.add("session", [target.session] if target.session else [])
        store.ruled_out.add("record", records | target.records)
        store.ruled_out.add("item", target.fingerprints)
    sweep = tables.Sweep(store, target, dry_run=dry_run)
    await finish(app, sweep.run(), _SEARCHING)
    counts: Counter[str] = Counter()
    for table, rows in sweep.counts.items():
        counts[_COUNTED.get(table, "other_rows")] += rows
    counts["log_lines"] = await _clean_logs(app, target, dry_run=dry_run)
    corrupt = files.corrupt_databases(store)
    counts["corrupt_databases"] = sum(path.name[-1].isdigit() for path in corrupt)
    edited = [str(path) for path, state in edits.items() if state]
    named = [*target.named, *(str(p) for p in edits.keys() - target.paths if not edits[p])]
    if not dry_run:
        for path in corrupt:
            path.unlink()
        store.db.put("rebuilt_from", None)
        files.write(store, edits)
        app.changed(list(edits))
        await finish(app, sweep.run(again=True), _SEARCHING)
        await _clean_logs(app, target, dry_run=False)
        await app.progress("Rewriting the database")
        if not tables.compact(store):
            raise Refusal(
                "It is forgotten, but old pages may remain: another program has the database open.",
                f"Close {store.paths.database} there. Any `learnctl forget --force` clears them.",
            )
        log.info("forget.done", files=len(edits), rows=sweep.counts.total())
    found = bool(named or edited or counts.total())
    return Forgotten(found and not dry_run, named, edited, dict(+counts), remains)


async def _clean_logs(app: App, target: Target, *, dry_run: bool) -> int:
    words = target.words | target.quotes | target.echoes
    clean = partial(files.clean_log, words=words, dry_run=dry_run)
    return sum([await run_sync(clean, path) for path in files.logs(app.store)])


async def _outside(app: App, target: Target) -> tuple[list[str], set[str]]:
    """The files that keep a copy, and the transcripts' records that hold one."""
    db, paths = app.store.db, app.paths
    remains, records = [], set()
    transcripts = db.column("SELECT path FROM transcripts ORDER BY path")
    for done, path in enumerate(transcripts):
        await app.progress("Searching transcripts", done, len(transcripts))
        holds, found = await run_sync(copies.in_transcript, path, target)
        remains += [path] if holds else []
        records |= found
    written = map(Path, db.column("SELECT DISTINCT path FROM snapshots"))
    theirs = [paths.config, *(p for p in written if not p.is_relative_to(app.store.library))]
    theirs += map(Path, db.column("SELECT path FROM picked_up"))
    projects = app.projects.all()

    def look() -> list[str]:
        known = instructions.personal(paths.claude)
        for project in (project for project in projects if project.root):
            known += instructions.of_project(paths.claude, Path(project.root))
        skills = (s for p in (GLOBAL, *projects) for s in inventory.inventory(app.store, p))
        originals = [skill.original.main for skill in skills if skill.original]
        found = [*theirs, *(file.path for file in known), *originals]
        return copies.in_files(found, target.words | target.quotes)

    remains += await run_sync(look)
    kept = files.kept(app.store, target)
    remains += await run_sync(copies.in_files, kept, Words(target.words.texts))
    remains += [p.root for p in projects if target.words.within(f"{p.root}\0{p.remote}")]
    remains += map(str, app.store.library.glob(".git"))
    return remains, records


FEATURE = Feature(handlers={Forget: forget})
