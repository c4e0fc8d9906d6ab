"""Saying so when sessions go on and no hook arrives, whatever has switched the hooks off."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from sqlite3 import Error as DatabaseError

import anyio

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature
from learnctl_protocol.messages.status import Problem
from learnctl_state.transcripts import hooks_due

_SAVE_SECONDS = 60
_MARGIN_SECONDS = 90  # longer than the time between saves, which a crash can lose
_PROMPTS = 3
_HINT = (
    "Start a new session. If this stays, its hooks are off or not trusted: see its /hooks,"
    " `learnctl doctor`, and your organisation's policy."
)


class Silence:
    def __init__(self, heard_at: Mapping[str, float]) -> None:
        self._heard_at = heard_at

    def feature(self) -> Feature:
        return Feature(tasks=[self.keep], on_switch=self.save, problems=self.problems)

    def _since(self, core: Core) -> dict[str, float]:
        """By profile: when its last hook came or, before the first, when it was first seen."""
        known = hooks_due.since(core.store) | dict(self._heard_at)
        folders = (host.profile.folder for host in core.store.host.all)
        return {folder: known.get(folder, core.clock()) for folder in folders}

    async def save(self, core: Core) -> None:
        hooks_due.save(core.store, self._since(core))

    async def keep(self, core: Core) -> None:
        try:
            while True:
                await anyio.sleep(_SAVE_SECONDS)
                await self.save(core)
        finally:
            with suppress(DatabaseError):  # no hook is due while the person has stopped the daemon
                hooks_due.save(core.store, {} if core.paths.stopped.exists() else self._since(core))

    def problems(self, core: Core) -> Iterator[Problem]:
        since = self._since(core)
        for profile in (host.profile for host in core.store.host.all):
            after = since[profile.folder] + _MARGIN_SECONDS
            if hooks_due.has_prompts(core.store, profile.folder, after, _PROMPTS):
                message = f"Sessions go on in {profile.title}, but no hook arrives from them."
                yield Problem(f"{message} They are told nothing, and no guard holds.", _HINT)
