"""What every part of the daemon stands on: the store, the config and the projects.

It knows of no other part. One that needs another is given it in `registry`.
"""

import asyncio
import sqlite3
import time
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from math import inf
from typing import Any, TypeVar

import anyio

from learnctl_daemon.holding import held_back
from learnctl_daemon.logs import log
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.paths import Paths
from learnctl_state import config, consent
from learnctl_state.clock import Clock
from learnctl_state.config import Config
from learnctl_state.consent import Consent
from learnctl_state.database import is_corruption
from learnctl_state.files import stamp_of
from learnctl_state.history import operations
from learnctl_state.lessons.remembered import start_listening
from learnctl_state.mistakes.upgrade import adopt_former_mistakes
from learnctl_state.opening import open_store
from learnctl_state.projects.projects import Projects
from learnctl_state.repositories.resolver import GLOBAL, Project, Undecided, superproject_of
from learnctl_state.settings import Settings

T = TypeVar("T")
EXIT_RESTART = 75
_LEAST_SECONDS = 0.05
# How long other work waits for a hook, and for a new connection that may turn out to be one.
_HOOK_MILLISECONDS = 50
_CONNECTING_MILLISECONDS = 5

_in_hook = ContextVar("in_hook", default=False)


class Core:
    def __init__(self, paths: Paths, clock: Clock) -> None:
        self.paths = paths
        self.clock = clock
        self.started_at = clock()
        self.stopping = anyio.Event()
        self.indexing = anyio.Lock()
        """Held while many lesson files are indexed, so that none is done twice."""
        self.exit_code = 0
        self.connecting = 0
        self._hooks = 0
        self._hook_began = 0.0
        self._writing_for: object = None
        """The task for which a thread is writing, if one is."""
        self._late: set[asyncio.Task[Any]] = set()
        """Work for hooks, which may go on after their answers."""
        self._config_error: Refusal | None = None
        self._config_stamp = stamp_of(paths.config)
        self._config = config.load(paths.config)
        self._consent = consent.read(paths)
        consent.save(paths, self._consent)  # first, as a database with no such file implies consent
        self._consent_stamp = stamp_of(paths.consent)
        self.store = open_store(paths, clock)
        self.store.pause_threads_with(self._give_way_in_thread)
        self.projects = Projects(self.store)
        if count := operations.recover(self.store):
            log.warning("operations.recovered", count=count)
        adopt_former_mistakes(self.store)
        start_listening(self.store)

    @property
    def config(self) -> Config:
        """Read again whenever the file changes. If it is then wrong, the last good one stays."""
        self._reload_config()
        return self._config

    def _reload_config(self) -> None:
        if (stamp := stamp_of(self.paths.config)) != self._config_stamp:
            self._config_stamp = stamp
            try:
                self._config, self._config_error = config.load(self.paths.config), None
                log.info("config.reloaded")
            except Refusal as refusal:
                self._config_error = refusal
                log.error("config.invalid", error=refusal.message)

    def config_error(self) -> Refusal | None:
        """What is wrong with the config or the profiles, as they are now."""
        self._reload_config()
        return self._config_error or self.store.host.error()

    @property
    def consent(self) -> Consent:
        if (stamp := stamp_of(self.paths.consent)) and stamp != self._consent_stamp:
            self._consent_stamp, self._consent = stamp, consent.read(self.paths)
        return self._consent

    def may_read(self) -> bool:
        """Whether transcripts may be read. Not while the config is broken: it may exclude some."""
        return self.consent.is_given and self.config_error() is None

    def is_off(self, project: Project, cwd: str = "") -> bool:
        """Excluded, disabled or uninstalled: nothing is kept, sent or told."""
        return self.consent.state == "withdrawn" or self.config.is_off(project, cwd)

    def settings(self, project: Project) -> Settings:
        return self.config.of(project)

    def project(self, scope: Scope) -> Project:
        """The one project that a command acts on."""
        if scope.project:
            return self.projects.find(scope.project, scope.cwd)
        return self.projects.resolve(scope.cwd)

    def reaches(self, project_id: str, cwd: str) -> bool:
        """Whether a command in this folder covers a project without being told its name."""
        with suppress(Undecided):
            return project_id in (GLOBAL.id, self.projects.resolve(cwd).id)
        return False

    def project_flag(self, project_id: str, cwd: str) -> str:
        """What a printed command needs at its end to reach a project from this folder."""
        return "" if self.reaches(project_id, cwd) else f" --project {project_id}"

    async def enclosing(self, top: str) -> list[Project]:
        """The projects that have this checkout as a submodule, at any depth, and are on."""
        found = []
        while top and (outer := superproject_of(top)):
            top = str(outer.top)
            with suppress(Undecided):
                found.append(await self.projects.look(top))
        return [each for each in found if not self.is_off(each)]

    def scope_projects(self, scope: Scope) -> list[Project]:
        """The projects that a command covers, and last `global`."""
        chosen = self.projects.everything() if scope.all else [self.project(scope)]
        return [*dict.fromkeys((*chosen, GLOBAL))]

    def scope_ids(self, scope: Scope) -> list[str] | None:
        """The projects whose things a command shows: one and `global`, or None for all."""
        return None if scope.all else [*dict.fromkeys((self.project(scope).id, GLOBAL.id))]

    async def give_way(self) -> None:
        """Let any hook be answered first."""
        for _ in range(3):  # the turns of the loop that it takes to accept a connection
            await anyio.lowlevel.checkpoint()
        if _in_hook.get():
            return
        for waited in range(_HOOK_MILLISECONDS):
            if not (self._hooks or (self.connecting and waited < _CONNECTING_MILLISECONDS)):
                break
            await anyio.sleep(0.001)

    def _give_way_in_thread(self) -> None:
        """`give_way` for threads. A hook would lose the interpreter to one at each system call."""
        if self._hooks and not _in_hook.get():
            until = self._hook_began + _HOOK_MILLISECONDS / 1000
            while self._hooks and time.monotonic() < until:
                time.sleep(0.001)

    @property
    def writing_aside(self) -> bool:
        """Whether a thread is writing. A write on the loop then fails, and never blocks."""
        return self._writing_for is not None

    @contextmanager
    def leaving_writes_to_a_thread(self) -> Iterator[None]:
        self._writing_for = asyncio.current_task()
        try:
            with self.store.db_closed_to_writes():
                yield
        finally:
            self._writing_for = None
            self.do_postponed()

    async def as_writer(self, work: Awaitable[T]) -> T:
        """Await work that may write at any point. It stands still while a thread is writing.

        Every command, pass, chore and task runs like this. Hooks do not, as they cannot wait.
        """
        return await held_back(
            work, lambda: self._writing_for not in (None, asyncio.current_task())
        )

    async def promptly(self, work: Awaitable[T], deadline: float) -> T | None:
        """One feature's part of a hook's answer. None if it fails, or takes too long.

        It gets half of the time that is left, and then goes on in the background.
        """

        async def guarded() -> T | None:
            with self.guard("hook.failed"):
                return await work
            return None

        if deadline == inf:
            return await guarded()
        task = asyncio.create_task(guarded())
        self._late.add(task)
        task.add_done_callback(self._late.discard)
        await asyncio.wait([task], timeout=max(_LEAST_SECONDS, (deadline - time.time()) / 2))
        return task.result() if task.done() else None

    async def end_late_work(self) -> None:
        for task in self._late:
            task.cancel()
        await asyncio.gather(*self._late, return_exceptions=True)

    def do_postponed(self) -> None:
        while self.store.postponed and not self.writing_aside:
            with self.guard("bookkeeping.failed"):
                self.store.postponed.popleft()()

    @contextmanager
    def answering_hook(self) -> Iterator[None]:
        token = _in_hook.set(True)
        self._hooks += 1
        self._hook_began = time.monotonic()
        try:
            yield
        finally:
            self._hooks -= 1
            _in_hook.reset(token)
            self.do_postponed()

    @contextmanager
    def guard(self, event: str, **fields: object) -> Iterator[None]:
        """Log a failure and carry on, so that one fault never stops the daemon."""
        in_transaction = self.store.in_transaction
        try:
            yield
        except Exception as error:
            if in_transaction and isinstance(error, sqlite3.Error):
                raise  # SQLite may have rolled back, and the rest must not commit on its own
            self.failed(event, error, **fields)

    def failed(self, event: str, error: Exception, **fields: object) -> None:
        log.error(event, exc_info=error, **fields)
        if is_corruption(error):
            self.stop(restart=True)  # the next start sets the database aside and rebuilds it

    def stop(self, *, restart: bool = False) -> None:
        self.exit_code = EXIT_RESTART if restart else 0
        self.stopping.set()
