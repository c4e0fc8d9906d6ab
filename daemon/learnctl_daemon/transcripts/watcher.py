"""Noticing changes to transcripts and to the library. An event only ever means "look again"."""

import os
from collections.abc import AsyncIterator, Iterator, Sequence
from pathlib import Path

import anyio
import anyio.to_thread
from watchfiles import awatch

from learnctl_daemon.app import App
from learnctl_daemon.feature import Feature
from learnctl_daemon.logs import log
from learnctl_daemon.pacing import paced
from learnctl_protocol.messages.status import Problem
from learnctl_state.lessons import lesson_index
from learnctl_state.transcripts import transcript_file

POLL_SECONDS = 20
RESCAN_SECONDS = 300
_MISSING_SECONDS = 2
_BATCH = 5


async def watch(roots: Sequence[Path], stopping: anyio.Event) -> AsyncIterator[set[str]]:
    """Yield the paths that changed below these folders.

    An empty set means that anything may have: it comes first, after each quiet spell, and every
    few seconds when the system has no watches left to give.
    """
    while not stopping.is_set():
        present = [root for root in roots if root.is_dir()]
        if not present:
            await anyio.sleep(_MISSING_SECONDS)
            continue
        try:
            quiet = RESCAN_SECONDS
            async for changes in awatch(
                *present,
                watch_filter=None,
                stop_event=stopping,  # being cancelled would wait for its timeout
                debounce=500,
                step=100,
                rust_timeout=1000,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            ):
                quiet += not changes
                if quiet >= RESCAN_SECONDS:
                    quiet = 0
                    yield set()
                if changes:
                    yield {path for _, path in changes}
                if present != [root for root in roots if root.is_dir()]:
                    break
        except (OSError, RuntimeError) as error:
            log.warning("watch.unavailable", error=str(error))
            for _ in range(RESCAN_SECONDS // POLL_SECONDS):
                yield set()
                await anyio.sleep(POLL_SECONDS)


async def watch_transcripts(app: App) -> None:
    await app.reader.catch_up()
    async for paths in watch([app.paths.transcripts.resolve()], app.stopping):
        if not paths:
            await app.reader.catch_up()
        for path in paths:
            # A new folder can fill up before it is watched.
            for found in transcript_file.find(Path(path)) if os.path.isdir(path) else [path]:
                app.reader.read_soon(found)


async def read_transcripts(app: App) -> None:
    await app.reader.work()


async def watch_library(app: App) -> None:
    await sync_lessons(app)
    async for paths in watch([app.store.library], app.stopping):
        await sync_lessons(app)
        changed = [Path(path) for path in sorted(paths)]
        for feature in app.features:
            if feature.on_change and changed:
                with app.guard("change.failed"):
                    feature.on_change(app, changed)


async def sync_lessons(app: App) -> None:
    """Index the lesson files that a person added, edited or removed."""
    files = await anyio.to_thread.run_sync(lesson_index.on_disk, app.store.library)
    outdated: list[str] = []
    async for page in paced(app, lesson_index.indexed(app.store)):
        outdated += (path for path, mtime in page if files.pop(path, 0) != mtime)
    await refresh_lessons(app, [*outdated, *files])


async def refresh_lessons(app: App, paths: Sequence[str]) -> None:
    for start in range(0, len(paths), _BATCH):
        lesson_index.refresh(app.store, map(Path, paths[start : start + _BATCH]))
        await app.give_way()


def problems(app: App) -> Iterator[Problem]:
    for path, reason in app.store.db.run("SELECT path, reason FROM unreadable LIMIT 5"):
        yield Problem(f"{path} is not used: {reason}.", "Correct the file, or remove it.")
    for path, reason in list(app.reader.unreadable.items())[:5]:
        yield Problem(f"Cannot read {path}: {reason}.", "Check its owner and permissions.")


FEATURE = Feature(tasks=[watch_transcripts, read_transcripts, watch_library], problems=problems)
