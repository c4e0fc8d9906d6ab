"""Keeping the index true to the lesson files, which a person may edit, and to the date."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature, Features
from learnctl_daemon.pacing import paced
from learnctl_daemon.watching import watch
from learnctl_protocol.messages.status import Problem
from learnctl_state.lessons import lesson_index, lessons

_BATCH = 5


async def sync(core: Core) -> None:
    """Index the lesson files that a person added, edited or removed."""
    async with core.indexing:
        await _refresh(core, await run_sync(lesson_index.outdated, core.store))


async def follow(core: Core, written: Sequence[Path]) -> None:
    """Index what a thread wrote, and tell the listeners of it."""
    async with core.indexing:
        await _refresh(core, written)
    core.store.changed(await run_sync(_worth_telling, written))


async def watch_library(others: Features, core: Core) -> None:
    await sync(core)
    async for paths in watch([core.store.library], core.stopping):
        await sync(core)
        if paths:
            changed = await run_sync(_worth_telling, sorted(paths))
            others.on_change(changed)


def _worth_telling(paths: Sequence[str | Path]) -> list[Path]:
    """The paths without lesson files, except the first. Listeners ask the index for lessons."""
    found = map(Path, paths)
    return [path for place, path in enumerate(found) if place == 0 or not lessons.filing(path)]


async def age_lessons(core: Core) -> None:
    """Decay and expiry depend on the date, so each day every lesson is rated again."""
    if paths := await run_sync(lesson_index.unrated_today, core.store):
        await _refresh(core, paths)
        lesson_index.mark_rated(core.store)


def problems(core: Core) -> Iterator[Problem]:
    for path, reason in lesson_index.unreadable(core.store)[:5]:
        yield Problem(f"{path} is not used: {reason}.", "Correct the file, or remove it.")


async def _refresh(core: Core, paths: Sequence[str | Path]) -> None:
    weeks: lesson_index.Weeks = {}
    async for start in paced(core, range(0, len(paths), _BATCH)):
        lesson_index.refresh(core.store, map(Path, paths[start : start + _BATCH]), weeks)


def feature(others: Features) -> Feature:
    return Feature(
        tasks=[partial(watch_library, others)], chores=[sync, age_lessons], problems=problems
    )
