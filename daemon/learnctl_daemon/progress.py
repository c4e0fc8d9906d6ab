"""Telling the client that waits for some work how far it has got."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar

from learnctl_protocol.wire import Progress

sink: ContextVar[Callable[[Progress], Awaitable[None]] | None] = ContextVar("sink", default=None)
"""Set by the server for the task that answers a command."""


async def report(what: str, done: int = 0, total: int = 0) -> None:
    if send := sink.get():
        await send(Progress(what, done, total))
