"""A hook's payload in, the bytes that it prints out."""

import time
from collections import deque
from collections.abc import Callable

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Hook
from learnctl_daemon.logs import log
from learnctl_daemon.transcripts.reader import Reader
from learnctl_learning.hosts.claude_code.hooks import HookAnswer, read_event, write_answer
from learnctl_state.transcripts import turns

_TIMED = 1000


class Hooks:
    def __init__(self, core: Core, reader: Reader, hooks_for: Callable[[str], list[Hook]]) -> None:
        self._core, self._reader, self._hooks_for = core, reader, hooks_for
        self.seconds: dict[str, deque[float]] = {}
        """How long the latest answers took, by event."""

    async def answer(self, payload: bytes, entrypoint: str = "") -> bytes:
        """Whatever goes wrong, the session gets silence and goes on."""
        began = time.monotonic()
        try:
            event = read_event(payload, entrypoint)
        except ValueError as error:
            log.warning("hook.malformed", error=str(error))
            return b""
        if event.name == "Doctor":  # `learnctl doctor` checks that a hook's answer comes back
            return write_answer(event, HookAnswer(notices=[event.session]))
        core, answer = self._core, HookAnswer()
        hooks = self._hooks_for(event.name)
        with core.guard("hook.failed", hook=event.name):
            self._reader.read_soon(event.transcript)
            if event.name == "SessionEnd":
                await self._reader.read(event.transcript)
                turns.end_session(core.store, event.session)
            project = core.projects.resolve(event.cwd, self._reader.start_of(event.transcript))
            if core.config.excludes(project, event.cwd) or not core.settings(project).enabled:
                return b""
            for hook in hooks:
                with core.guard("hook.failed", hook=event.name):
                    await hook(core, project, event, answer)
        if hooks:
            times = self.seconds.setdefault(event.name, deque(maxlen=_TIMED))
            times.append(time.monotonic() - began)
        return write_answer(event, answer)
