"""Holding a coroutine back, at every point where it would go on after an `await`."""

from collections.abc import Awaitable, Callable, Generator
from types import coroutine
from typing import Any, TypeVar

import anyio

T = TypeVar("T")
_POLL_SECONDS = 0.005


@coroutine
def held_back(work: Awaitable[T], must_wait: Callable[[], bool]) -> Generator[Any, Any, T]:
    """Await `work`, but never start or resume it while `must_wait`.

    This stands between the event loop and the work, and passes on whatever each gives the other.
    A cancellation is passed on at once.
    """
    steps = work.__await__()
    error: BaseException | None = None
    while True:
        try:
            while must_wait() and not isinstance(error, anyio.get_cancelled_exc_class()):
                yield from anyio.sleep(_POLL_SECONDS).__await__()
        except BaseException as raised:
            error = raised
        try:
            awaited = steps.throw(error) if error else steps.send(None)
        except StopIteration as end:
            result: T = end.value
            return result
        try:
            error = None
            yield awaited
        except BaseException as raised:
            error = raised
