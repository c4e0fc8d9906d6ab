"""Keeping the published guards up to date, and answering the hooks from them.

A check waits for no other work of the daemon. A guard can stop a call, and never allow one.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import anyio
from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature
from learnctl_daemon.logs import log
from learnctl_learning.hosts.events import HookAnswer, HookEvent
from learnctl_protocol.messages.status import Problem
from learnctl_state.files import stamp_of
from learnctl_state.guards import checking, guards, published, publishing, stops
from learnctl_state.guards.published import Disk, Published
from learnctl_state.hosts.host import Watching
from learnctl_state.repositories.resolver import GLOBAL, Project
from learnctl_state.team import approvals, repository


class Checks:
    def __init__(self) -> None:
        self.in_force = Published()
        self.watching: Watching = "unchanged"
        self.unwritten = ""
        """Why the file could not be written, if it could not."""
        self._unreadable: list[tuple[Path, str]] = []
        self._sources: list[Path] = []
        """The files and folders that `in_force` was made from."""
        self._stamps: object = None
        self._offers: dict[tuple[str, str], dict[str, str]] = {}
        self._in_use: set[tuple[str, str]] = set()
        """The projects and checkouts with shared guards that are to be looked at again."""
        self._wanted = anyio.Event()
        self._needs: dict[str, bool] = {}
        self._running: dict[str, str] = {}
        """The profile of each session that has been heard and has not ended."""
        self._lack_hooks: set[str] = set()
        """The sessions that began before a guard needed a new hook, until they are told so."""

    async def check(self, core: Core, event: HookEvent) -> HookAnswer:
        self._resume(core)
        if self._stamps != self._stamps_now(core):
            with core.guard("guards.unpublished"):
                await self.survey(core)
        self._running[event.session] = event.profile
        if event.name == "SessionEnd":
            del self._running[event.session]
        if time.time() > event.deadline:
            return HookAnswer()  # the hook has checked by itself
        attempt = repr(min(event.deadline, time.time() + 1))  # the hook names it by its deadline
        answer = checking.check(core.paths.run, self.in_force, event, attempt, core.clock())
        if event.name in ("PreToolUse", "Stop") and self.in_force.entries:
            core.store.soon(partial(stops.take_in, core.store))
        if answer.decision or answer.context:
            core.store.soon(partial(log.info, "guard.stopped", session=event.session))
        if event.action and (sharing := {e.project for e in self.in_force.entries if e.shared}):
            where = Disk(self.in_force, event.cwd).start
            if where and where.project in sharing:
                self._in_use.add((where.project, where.top))
                self._wanted.set()
        return answer

    async def started(self, core: Core, project: Project, event: HookEvent, _: HookAnswer) -> None:
        """Publish the project of a folder that is new or has moved, and its team's guards."""
        where = Disk(self.in_force, event.cwd).start if self.in_force.entries else None
        if where and where.project != project.id:
            core.store.soon(partial(core.projects.note, project, event.cwd))
        await self.look_at_shared(core, project.id, event.top)
        core.store.soon(partial(self._publish, core))

    async def prompted(
        self, core: Core, project: Project, event: HookEvent, answer: HookAnswer
    ) -> None:
        homes = {entry.project for entry in self.in_force.entries}
        if event.session in self._lack_hooks and homes & {project.id, GLOBAL.id}:
            self._lack_hooks.remove(event.session)
            answer.notices.append(
                "a new guard is not checked in this session until /reload-plugins"
            )

    async def follow_checkouts(self, core: Core) -> None:
        """Ask git after a call was checked, and never before."""
        while True:
            await self._wanted.wait()
            self._wanted = anyio.Event()
            while self._in_use:
                await self.look_at_shared(core, *self._in_use.pop())

    async def look_at_shared(self, core: Core, project: str, top: str) -> None:
        """Find out which of the team's guards a checkout and the main one still offer."""
        if not any(entry.shared and entry.project == project for entry in self.in_force.entries):
            return
        before = dict(self._offers)
        for name, folder in {"": core.projects.get(project).root, top: top}.items():
            if folder and Path(folder).is_dir():
                items = (await run_sync(repository.offered, Path(folder))).items
                self._offers[project, name] = {digest: at for digest, (at, _) in items.items()}
        if self._offers != before:
            self._publish(core)

    async def survey(self, core: Core) -> None:
        await run_sync(guards.listed, core.store, None)  # which parses what is new
        self._publish(core)
        core.store.soon(partial(stops.take_in, core.store))

    async def tidy(self, core: Core) -> None:
        await self.survey(core)
        await run_sync(stops.remove_old_notes, core.paths.run)

    def changed(self, core: Core, paths: Sequence[Path]) -> None:
        """Any change may be to a lesson, which a learned guard follows."""
        if any(approvals.FOLDER in path.parts[-2:] for path in paths):
            self._offers.clear()  # what was just accepted may be newer than the last look
        self._publish(core)

    def problems(self, core: Core) -> Iterator[Problem]:
        if self.unwritten:
            yield Problem(self.unwritten, "`learnctl doctor` checks the disk.")
        for path, reason in self._unreadable[:5]:
            yield Problem(f"{path} is not used: {reason}.", "Correct the file, or remove it.")

    def _publish(self, core: Core) -> None:
        store, run = core.store, core.paths.run
        self._resume(core)
        own, self._unreadable = guards.survey(store)
        found = publishing.in_force(
            store, core.config, own, approvals.guards(store), self._offers, self.in_force
        )
        if core.consent.state == "withdrawn":
            found = Published()
        if found != self.in_force:  # or its rulebook would be built again
            self.in_force = found
        try:
            publishing.write(run, found)
            self.unwritten = ""
        except OSError as error:
            self.unwritten = f"Changes to guards hold only while the daemon runs: {error.strerror}."
        files = [kept.path for kept in own] + [path for path, _ in self._unreadable]
        self._sources = [run / published.FILE, *guards.folders(store, None), *files]
        self._stamps = self._stamps_now(core)
        self._watch_calls(core)

    def _watch_calls(self, core: Core) -> None:
        wanted = [entry.guard for entry in self.in_force.entries]
        needs = {
            "commands": any(not guard.finish for guard in wanted),
            "edits": any(guard.path and not guard.finish for guard in wanted),
            "results": any(guard.unless_after or guard.finish for guard in wanted),
        }
        found = {host.profile.folder: host.watch_calls(**needs) for host in core.store.host.all}
        order: tuple[Watching, ...] = ("changed", "unchanged", "no_hooks")
        self.watching = min(found.values(), key=order.index, default="no_hooks")
        if any(needs[name] and not self._needs.get(name) for name in needs):
            self._lack_hooks |= {s for s, of in self._running.items() if found.get(of) == "changed"}
        self._needs = needs

    def _resume(self, core: Core) -> None:
        """Until this daemon has published, what the last one published holds."""
        if self._stamps is None:
            with suppress(OSError, ValueError):
                self.in_force = published.read(core.paths.run)

    def _stamps_now(self, core: Core) -> object:
        """A link's stamp is that of its target, whose edits the library's watcher does not see."""
        return core.config, core.consent, [*map(stamp_of, self._sources)]

    def feature(self) -> Feature:
        return Feature(
            check=self.check,
            hooks={"SessionStart": self.started, "UserPromptSubmit": self.prompted},
            tasks=[self.survey, self.follow_checkouts],
            chores=[self.tidy],
            on_switch=self.survey,
            on_change=self.changed,
            problems=self.problems,
        )
