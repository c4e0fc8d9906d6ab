"""Following the originals of forks, and keeping note of what is wrong with any fork.

Originals are polled. Plugin updates, editors and git replace whole folders, which ends a watch on
them, and a watch on their parents would cover most of Claude Code's folder. With no fork, nothing
is polled.
"""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import anyio
from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature
from learnctl_daemon.logs import log
from learnctl_daemon.runs.runner import Runner
from learnctl_daemon.skills import merge
from learnctl_daemon.skills.serving import Links, linkable, scopes_of
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.skills import Synced
from learnctl_protocol.messages.status import Problem
from learnctl_state.hosts.headers import header
from learnctl_state.listing import entries, names_in
from learnctl_state.repositories.resolver import GLOBAL, Project
from learnctl_state.runs import schedule
from learnctl_state.skills import folders, inventory, overlays, provenance
from learnctl_state.skills.inventory import Skill
from learnctl_state.store import Store

POLL_SECONDS = 2
SETTLE_SECONDS = 0.5
_POLL_SHARE = 0.002  # of one core, at most, however many files there are


def with_skills(core: Core) -> list[Project]:
    """`global`, and each project that has skills or additions in the library."""
    parts = entries(core.store.library / "projects")
    held = (p for p in parts if any(provenance.places(p)) or entries(p / "additions"))
    return [GLOBAL, *(core.projects.get(part.name) for part in held)]


async def forks_of(core: Core, project: Project) -> list[Skill]:
    """The forks in this one part of the library."""
    if not (recorded := set(names_in(core.store.folder(project.id) / "provenance"))):
        return []
    skills = await run_sync(inventory.inventory, core.store, project, recorded)
    return [skill for skill in skills if skill.forked and skill.scope == project.id]


class Upstream:
    def __init__(self, runner: Runner, links: Links) -> None:
        self._runner, self._links = runner, links
        self._merging = anyio.Lock()
        self._woken = anyio.Event()
        self._problems: dict[str, list[Problem]] = {}
        """By project."""
        self._unmerged: dict[tuple[str, str], Problem] = {}
        """By project and skill."""

    def feature(self) -> Feature:
        return Feature(
            tasks=[self.follow],
            chores=[self.look_again],
            on_change=self.on_change,
            on_switch=self.look_again,
            problems=self.problems,
        )

    async def check(self, core: Core, projects: Sequence[Project]) -> list[Problem]:
        """Put the links right, and note what `status` should show."""
        await run_sync(
            self._links.relink, core.store, linkable(core, {project.id for project in projects})
        )
        merge.withdraw_abandoned(core.store)
        known = self._problems
        for project in projects:
            found = await run_sync(_problems, core.store, project)
            for problem in found:
                if problem not in known.get(project.id, ()):
                    log.warning("skills.problem", project=project.id, problem=problem.message)
            known[project.id] = found
        return [problem for project in projects for problem in known[project.id]]

    async def sync(
        self, core: Core, project: Project, *, requested: bool, name: str = ""
    ) -> list[Synced]:
        async with self._merging:
            forks = await forks_of(core, project)
            chosen = [skill for skill in forks if name in ("", skill.name)]
            results = await merge.sync(self._runner, core, project, chosen, requested)
        for key in [key for key in self._unmerged if key[0] == project.id and name in ("", key[1])]:
            del self._unmerged[key]
        serving = {skill.name: skill for skill in forks if skill.state == "active"}
        for result in results:
            if result.outcome == "skipped" and result.name in serving:
                self._unmerged[project.id, result.name] = Problem(
                    f"The fork of {result.name} is behind. {' '.join(result.notes)}",
                    f"{_command('sync', serving[result.name], project)} tries again.",
                )
        return results

    async def follow(self, core: Core) -> None:
        while True:
            self._woken = anyio.Event()
            projects = with_skills(core)
            paths = _watched(
                core, [skill for each in projects for skill in await forks_of(core, each)]
            )
            seen = await run_sync(_stamps, paths)
            await self.check(core, list({*projects, *map(core.projects.get, self._problems)}))
            for project in projects:
                if not core.is_off(project) and not schedule.paused_until(core.store):
                    await self.sync(core, project, requested=False)
            now, pause = seen, float(POLL_SECONDS)
            while now == seen and not self._woken.is_set():
                with anyio.move_on_after(pause if paths else None):
                    await self._woken.wait()
                began = time.monotonic()
                now = await run_sync(_stamps, paths)
                pause = min(30, max(POLL_SECONDS, (time.monotonic() - began) / _POLL_SHARE))
            while True:  # a half-written original is not merged
                await anyio.sleep(SETTLE_SECONDS)
                seen, now = now, await run_sync(_stamps, paths)
                if now == seen:
                    break

    def on_change(self, core: Core, paths: Sequence[Path]) -> None:
        if scopes_of(core.store, paths):
            self._woken.set()

    async def look_again(self, core: Core) -> None:
        """Catch up with originals that changed while learnctl was paused or switched off."""
        self._woken.set()

    def problems(self, core: Core) -> list[Problem]:
        found = (problem for each in self._problems.values() for problem in each)
        return [*found, *self._unmerged.values()]


def _problems(store: Store, project: Project) -> list[Problem]:
    root = store.folder(project.id)
    added = {path.stem for path in entries(root / "additions")}
    if not (wanted := {*added, *provenance.names(root)}):
        return []
    own_texts = (place.main for place in provenance.places(root) if not place.is_fork())
    found = [
        Problem(f"{path} is not used: {fault}.", "Save it as UTF-8, or remove it.")
        for path in (*entries(root / "additions"), *own_texts)
        if (fault := header(path).fault)
    ]
    where = "" if project == GLOBAL else f" in {project.name}"
    for skill in inventory.inventory(store, project, wanted):
        own = skill.scope == project.id
        if skill.state == "quarantined" and own:
            message = f"The fork of {skill.name}{where} is quarantined: {skill.reason}."
            hint = skill.hint or f"{_command('restore', skill, project)} puts back what it lost."
            found.append(Problem(message, hint))
        elif (own or skill.name in added) and overlays.of(store, skill, project.id).too_long:
            message = (
                f"The additions to {skill.name}{where} are too long for an overlay,"
                " so the agent is told to read them from the fork."
            )
            adoptable = skill.forked and skill.owner == "user"
            other = f", or {_command('adopt', skill, project)}" if adoptable else ""
            found.append(Problem(message, f"Shorten them{other}."))
    return found


def _command(verb: str, skill: Skill, project: Project) -> str:
    """`status` shows every project's problems, wherever it is run."""
    return skill.place.command(verb, *(() if project == GLOBAL else ("--project", project.id)))


def _watched(core: Core, forks: Sequence[Skill]) -> list[Path]:
    paths = {Path(skill.record.fork.source) for skill in forks if skill.record.fork}
    paths |= {skill.original.path for skill in forks if skill.original}
    if any(skill.origin == "plugin" for skill in forks):
        paths.update(core.store.host.plugin_records())
    return sorted(paths)


def _stamps(paths: Sequence[Path]) -> list[object]:
    found: list[object] = []
    for path in paths:
        with suppress(OSError, Refusal):
            for file in [path / name for name in folders.sizes(path)] if path.is_dir() else [path]:
                stat = os.stat(file, follow_symlinks=file.is_file())
                found.append((file, stat.st_ino, stat.st_size, stat.st_ctime_ns))
    return found
