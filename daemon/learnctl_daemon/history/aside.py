"""Writes that take long, such as an import of thousands of files, while hooks are answered."""

from collections.abc import Callable
from pathlib import Path
from typing import ParamSpec, TypeVar

import anyio
from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.pacing import paced
from learnctl_state.lessons import lesson_index, lessons

P = ParamSpec("P")
T = TypeVar("T")
_BATCH = 5


async def aside(core: Core, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """`work` runs in a thread, where it may write. Other work waits at its next `give_way`."""
    store = core.store
    written: list[Path] = []

    def in_thread() -> T:
        with store.writing_aside() as paths:
            try:
                return work(*args, **kwargs)
            finally:
                written.extend(paths)

    await core.give_way()
    core.writing_aside = True
    try:
        return await run_sync(in_thread)
    finally:
        core.writing_aside = False
        core.do_postponed()
        with anyio.CancelScope(shield=True):
            later = [path for path in written[1:] if lessons.filing(path)]
            async for start in paced(core, range(0, len(later), _BATCH)):
                lesson_index.refresh(store, later[start : start + _BATCH])
            store.changed(written[:1] + [p for p in written[1:] if not lessons.filing(p)])
