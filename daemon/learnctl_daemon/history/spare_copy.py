"""Keeping the spare copy of the history, the proposals and the spend up to date."""

import time

import anyio
from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature
from learnctl_state import spare

POLL_SECONDS = 5
_SHARE = 0.02  # of one core, at most, however large the history is


class Spare:
    def __init__(self) -> None:
        self._lock = anyio.Lock()
        self._copied: object = None

    def feature(self) -> Feature:
        return Feature(tasks=[self.keep], chores=[self.renew])

    async def keep(self, core: Core) -> None:
        pause = float(POLL_SECONDS)
        try:
            while True:
                await anyio.sleep(pause)
                began = time.monotonic()
                await self.renew(core)
                pause = max(POLL_SECONDS, (time.monotonic() - began) / _SHARE)
        finally:
            with anyio.CancelScope(shield=True):  # the daemon is stopping
                await self.renew(core)

    async def renew(self, core: Core) -> None:
        async with self._lock:
            if (stamp := spare.stamp(core.store)) != self._copied:
                await run_sync(spare.renew, core.paths)
                self._copied = stamp

    async def replace(self, core: Core) -> None:
        """The old copy goes even if no new one can be made."""
        async with self._lock:
            spare.remove(core.paths)
            self._copied = None
        await self.renew(core)
