"""Noticing changes below a folder. An event only ever means "look again"."""

from collections.abc import AsyncIterator, Sequence
from pathlib import Path

import anyio
import anyio.to_thread
from watchfiles import awatch

from learnctl_daemon.logs import log

POLL_SECONDS = 20
RESCAN_SECONDS = 300
_MISSING_SECONDS = 2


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
                if not changes:
                    quiet += 1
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
