"""A hook's payload in, the bytes that it prints out."""

import time
from collections import deque
from collections.abc import Awaitable, Callable
from functools import partial
from math import inf

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Features
from learnctl_daemon.logs import log
from learnctl_daemon.switches import Switches
from learnctl_daemon.transcripts.reader import Reader
from learnctl_learning.hosts.events import HookAnswer, HookEvent
from learnctl_protocol.wire import LOOK_FIRST
from learnctl_state.hosts import profiles
from learnctl_state.projects.place import place_of
from learnctl_state.repositories.resolver import GLOBAL, Undecided, folder_of
from learnctl_state.transcripts import turns

_TIMED = 1000
_ENDINGS = ("Stop", "SessionEnd")
_UNCHECKED = "this call was not checked against your guards (learnctl logs)"


class Hooks:
    def __init__(
        self,
        core: Core,
        reader: Reader,
        switches: Switches,
        features: Features,
    ) -> None:
        self._core, self._reader, self._features = core, reader, features
        self._switches = switches
        self._asked: set[tuple[str, str]] = set()
        """The sessions and folders whose hooks were asked to vouch."""
        self.seconds: dict[str, deque[float]] = {}
        """How long the latest answers took, by event."""
        self.heard_at: dict[str, float] = {}
        """When a hook last came, by profile."""

    async def answer(
        self,
        payload: bytes,
        entrypoint: str,
        send: Callable[[bytes], Awaitable[None]],
        deadline: float = inf,
    ) -> None:
        """Whatever goes wrong, the session gets silence and goes on."""
        with self._core.answering_hook():
            try:
                event = self._core.store.host.read_event(payload, entrypoint)
            except ValueError as error:
                log.warning("hook.malformed", error=str(error))
                await send(b"")
                return
            event.deadline = deadline
            if (checked := await self._check(event)) is not None:
                await send(checked)
                return
            if not (self._core.writing_aside and event.name in _ENDINGS):
                await send(await self._answer(event))
                return
        # These write, and can do without an answer. The session goes on, and their work waits.
        event.continuing = True
        await send(b"")
        event.deadline = inf
        await self._core.as_writer(self._answer(event))
        self._core.do_postponed()

    async def _check(self, event: HookEvent) -> bytes | None:
        """The guards' answer, which waits for nothing else. None leaves the event to the rest."""
        began, host = time.monotonic(), self._core.store.host
        before_call = event.name == "PreToolUse" and event.action is not None
        answer = HookAnswer(notices=[_UNCHECKED] if before_call else [])
        with self._core.guard("hook.failed", hook=event.name):
            profile = profiles.owner(host.profiles, event.transcript)
            if profile and not profile.active:  # a session that began before it was removed
                return b""
            if profile:
                event.profile, event.private = profile.folder, profile.private
                self.heard_at[profile.folder] = self._core.clock()
            answer = await self._features.check(event)
        if answer == HookAnswer() and not before_call:
            return None
        self._note_time(event, began)
        return host.write_answer(event, answer)

    def _note_time(self, event: HookEvent, began: float) -> None:
        self.seconds.setdefault(event.name, deque(maxlen=_TIMED)).append(time.monotonic() - began)

    async def _answer(self, event: HookEvent) -> bytes:
        began = time.monotonic()
        if event.name == "Doctor":  # `learnctl doctor` checks that a hook's answer comes back
            return self._core.store.host.write_answer(event, HookAnswer(notices=[event.session]))
        core, answer = self._core, HookAnswer()
        hooks = self._features.hooks(event.name)
        with core.guard("hook.failed", hook=event.name):
            with self._switches.in_use():
                if not self._switches.is_at_work:
                    await core.promptly(self._switches.enforce(), event.deadline)
            core.store.soon(partial(self._reader.read_soon, event.transcript))
            if event.name == "SessionEnd":
                await core.as_writer(self._reader.read(event.transcript))
                core.store.soon(partial(turns.end_session, core.store, event.session))
            config = core.config
            if core.consent.state == "withdrawn" or config.excludes(GLOBAL, event.cwd):
                return b""
            vouched, is_new = core.projects.vouched, (event.session, event.cwd) not in self._asked
            if event.name == "SessionStart" and vouched and is_new:
                vouched.pop(folder_of(event.cwd), None)  # the folder may have changed since
            event.start = self._reader.start_of(event.transcript)
            try:
                project = await core.projects.look(event.cwd, event.start)
            except Undecided as why:
                return self._undecided(event, why)
            if config.is_off(project):
                return b""
            event.place = place_of(project, event.cwd, event.start)
            moved = event.start not in ("", event.cwd)
            event.top = (place_of(project, event.cwd, "") if moved else event.place).top
            for hook in hooks:
                await core.promptly(hook(core, project, event, answer), event.deadline)
        if hooks:
            self._note_time(event, began)
        return self._core.store.host.write_answer(event, answer)

    def _undecided(self, event: HookEvent, why: Undecided) -> bytes:
        if (event.session, event.cwd) not in self._asked:
            self._asked.add((event.session, event.cwd))
            return LOOK_FIRST
        notices = [f"{why.message} {why.hint}"] if event.name == "SessionStart" else []
        return self._core.store.host.write_answer(event, HookAnswer(notices=notices))
