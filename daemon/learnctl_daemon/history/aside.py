"""Writes that take long, such as an import of thousands of files, while hooks are answered."""

from collections.abc import Callable
from pathlib import Path
from typing import ParamSpec, TypeVar

import anyio
from anyio.to_thread import run_sync

from learnctl_daemon import indexing
from learnctl_daemon.core import Core

P = ParamSpec("P")
T = TypeVar("T")


async def aside(core: Core, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """`work` runs in a thread, where it may write. Other writers wait, and hooks do not."""
    written: list[Path] = []

    def in_thread() -> T:
        with core.store.writing_aside(written):
            return work(*args, **kwargs)

    await core.give_way()
    try:
        with core.leaving_writes_to_a_thread():
            return await run_sync(in_thread)
    finally:
        with anyio.CancelScope(shield=True):
            await indexing.follow(core, written)
