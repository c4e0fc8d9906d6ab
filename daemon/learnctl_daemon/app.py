"""The daemon, put together from its parts. Only `lifecycle` and `server` see it whole."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from pathlib import Path

from anyio.to_thread import run_sync
from msgspec import Struct
from msgspec.structs import astuple

from learnctl_daemon import indexing, registry
from learnctl_daemon.backends.choice import Backends
from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Features
from learnctl_daemon.hooks import Hooks
from learnctl_daemon.runs.runner import Runner
from learnctl_daemon.runs.scheduler import Scheduler
from learnctl_daemon.skills.serving import Links
from learnctl_daemon.switches import Switches
from learnctl_daemon.transcripts.reader import Reader
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.paths import Paths
from learnctl_state.clock import Clock
from learnctl_state.lessons import lesson_index


class App:
    def __init__(self, paths: Paths, clock: Clock, backends: Backends) -> None:
        self.core = core = Core(paths, clock)
        self.features = Features(core)
        self.reader = Reader(core, self.features)
        links = Links()
        self.switches = Switches(core, links, self.features)
        self.hooks = Hooks(core, self.reader, self.switches, self.features)
        capped = tuple(each.name for each in registry.PASSES if each.cap)
        self.runner = Runner(core, backends, capped)
        self.scheduler = Scheduler(core, self.runner, registry.PASSES)
        self.features.all += registry.features(
            self.features, self.reader, self.hooks, backends, self.runner, self.scheduler, links
        )
        self.features.all.append(self.switches.feature())
        self.commands = {each.request.__name__: each for each in self.features.commands()}
        core.store.listeners.append(self._changed)

    async def answer(self, request: Struct) -> object:
        command = self.commands[type(request).__name__]
        with self.switches.in_use():
            work = self._answer(command, request)
            return await (self.core.as_writer(work) if command.waits else work)

    async def _answer(self, command: Command, request: Struct) -> object:
        if command.waits or not self.switches.is_at_work:
            await self.switches.enforce()
        for scope in _scopes(request):
            await self._look_at(scope)
        async with self.runner.alone() if command.alone else nullcontext():
            if "turns" in command.fresh:
                await self.reader.catch_up()
            if "lessons" in command.fresh:
                await indexing.sync(self.core)
            if "folder" in command.fresh and not self.core.writing_aside:
                for scope in _scopes(request):
                    await self.core.as_writer(self.features.on_visit(scope))
            return await command.answer(self.core, request)

    async def _look_at(self, scope: Scope) -> None:
        """Have git asked in a thread now, so that the command finds its project without it."""
        with suppress(Refusal):  # raised again if the command needs this project
            await self.core.projects.look(scope.cwd)
        if scope.project:
            with suppress(Refusal):
                await run_sync(self.core.project, scope)

    def _changed(self, paths: Sequence[Path]) -> None:
        with self.core.guard("index.failed"):
            lesson_index.follow(self.core.store, paths)
        if paths:
            self.features.on_change(paths)


def _scopes(request: Struct) -> list[Scope]:
    return [each for each in astuple(request) if isinstance(each, Scope)]
