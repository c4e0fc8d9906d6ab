"""Telling the client that waits for some work how far it has got."""

from collections.abc import Awaitable, Callable, Collection, Iterator
from contextvars import ContextVar
from typing import TypeVar

from anyio import from_thread

from learnctl_protocol.wire import Progress

T = TypeVar("T")
_REPORTS = 50

sink: ContextVar[Callable[[Progress], Awaitable[None]] | None] = ContextVar("sink", default=None)
"""Set by the server for the task that answers a command."""


async def report(what: str, done: int = 0, total: int = 0) -> None:
    if send := sink.get():
        await send(Progress(what, done, total))


def counted(what: str, items: Collection[T]) -> Iterator[T]:
    """For a loop in a thread."""
    for done, item in enumerate(items):
        if done % (len(items) // _REPORTS + 1) == 0:
            from_thread.run(report, what, done, len(items))
        yield item
