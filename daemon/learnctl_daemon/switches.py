"""Applying a change of the config before anything more is answered or sent.

`Core.is_off` keeps new things from being stored or told. This module has the features clear up what
was there before. It also stops a daemon that was only started to answer a command.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import anyio
from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature, Features
from learnctl_daemon.skills.serving import Links
from learnctl_protocol.messages.status import Problem

POLL_SECONDS = 5
LINGER_POLLS = 2


class Switches:
    def __init__(self, core: Core, links: Links, others: Features) -> None:
        self._core, self._links, self._others = core, links, others
        self._in_force: object = None
        self._lock = anyio.Lock()
        self._users = self._idle_polls = 0

    def feature(self) -> Feature:
        return Feature(tasks=[self.watch], problems=problems)

    @property
    def is_at_work(self) -> bool:
        return self._lock.locked()

    async def enforce(self) -> None:
        core = self._core
        if self._in_force != (core.config, core.consent, core.store.host.profiles):
            await core.as_writer(self._enforce(core))

    async def _enforce(self, core: Core) -> None:
        async with self._lock:
            config = core.config
            now = config, core.consent, core.store.host.profiles
            if self._in_force == now:
                return
            with core.guard("switch.failed"):
                await run_sync(self._links.withdraw, core, config)
                await self._others.on_switch()
            self._in_force = now

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self._users += 1
        try:
            yield
        finally:
            self._users, self._idle_polls = self._users - 1, 0

    async def watch(self, core: Core) -> None:
        while core.consent.is_given or self._users or self._idle_polls < LINGER_POLLS:
            await self.enforce()
            await anyio.sleep(POLL_SECONDS)
            self._idle_polls += 1
        core.stop()


def problems(core: Core) -> Iterator[Problem]:
    if not core.consent.is_given:
        yield Problem("No transcripts are read.", "`learnctl install` sets that up.")
