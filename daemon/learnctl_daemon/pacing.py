"""A series of small writes on the event loop, with hooks answered in between."""

import time
from collections.abc import AsyncIterator, Callable, Iterable
from typing import TypeVar

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_state.database import checkpoint

T = TypeVar("T")

_SLICE_SECONDS = 0.002


async def paced(core: Core, items: Iterable[T]) -> AsyncIterator[T]:
    """Each item, with hooks answered in between.

    It gives way by the time spent, since that costs more than a small write does.
    """
    due = time.monotonic() + _SLICE_SECONDS
    for item in items:
        yield item
        if time.monotonic() >= due:
            await _rest(core)
            due = time.monotonic() + _SLICE_SECONDS


async def in_batches(core: Core, batch: Callable[[], bool]) -> None:
    """Write one batch after another, for as long as `batch` says that more may be due."""
    await core.give_way()
    while batch():
        await _rest(core)


async def keep_log_short(core: Core) -> None:
    if not core.writing_aside and core.store.checkpoint_is_due():
        await run_sync(checkpoint, core.paths.database)


async def _rest(core: Core) -> None:
    await keep_log_short(core)
    await core.give_way()
