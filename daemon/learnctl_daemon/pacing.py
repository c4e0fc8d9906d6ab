"""Going through many small pieces of work without keeping a hook waiting."""

import time
from collections.abc import AsyncIterator, Iterable
from typing import TypeVar

from learnctl_daemon.core import Core

T = TypeVar("T")

_SLICE_SECONDS = 0.002


async def paced(core: Core, items: Iterable[T]) -> AsyncIterator[T]:
    """Gives way by the time spent, since that costs more than a small piece does."""
    due = time.monotonic() + _SLICE_SECONDS
    for item in items:
        yield item
        if time.monotonic() >= due:
            await core.give_way()
            due = time.monotonic() + _SLICE_SECONDS
