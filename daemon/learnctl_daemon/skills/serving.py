"""Getting the library's skills to the agent: links as things change, and overlays on request."""

import threading
from collections.abc import Sequence
from pathlib import Path

from anyio.to_thread import run_sync
from msgspec.structs import replace

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature, Hook
from learnctl_daemon.logs import log
from learnctl_learning.hosts.events import EventName, HookAnswer, HookEvent
from learnctl_learning.items import ItemId
from learnctl_state.config import Config
from learnctl_state.hosts.headers import header
from learnctl_state.lessons import deliveries
from learnctl_state.repositories.resolver import GLOBAL, Project
from learnctl_state.skills import inventory, links, overlays
from learnctl_state.skills.inventory import Skill
from learnctl_state.store import SKILL_FOLDERS, Store

_STARTING_SECONDS = 60


def anchored(core: Core, project: Project) -> Project:
    """The project with its first clone as the root, so that other clones make no fork flap."""
    known = core.projects.get(project.id)
    return known if known.root and Path(known.root).is_dir() else project


def scopes_of(store: Store, paths: Sequence[Path]) -> set[str]:
    """The parts of the library whose skills these files belong to."""
    return {
        scope
        for path in paths
        if (scope := store.project_of(path))
        and path.is_relative_to(folder := store.folder(scope))
        and SKILL_FOLDERS.intersection(path.relative_to(folder).parts[:1])
    }


def linkable(core: Core, scopes: set[str]) -> list[Project]:
    """A change to the global part can reach any project that has links."""
    if GLOBAL.id in scopes:
        scopes = scopes | links.linked_projects(core.paths)
    projects = (core.projects.get(scope) for scope in sorted(scopes))
    if core.consent.state == "withdrawn" or core.config.is_off_everywhere():
        return []
    return [each for each in projects if each == GLOBAL or not core.config.is_off(each)]


class Links:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._linked_at = 0.0

    def feature(self) -> Feature:
        hooks: dict[EventName, Hook] = {"SessionStart": self.on_start}
        return Feature(hooks=hooks, on_change=self.on_change, on_switch=self.on_switch)

    async def on_switch(self, core: Core) -> None:
        """A profile that was added has the skills in its first session."""
        if core.consent.is_given:
            await run_sync(self.relink, core.store, linkable(core, {GLOBAL.id}))

    def relink(self, store: Store, projects: Sequence[Project], cwd: str = "") -> None:
        """Make these projects' links match the library. It can run in a thread."""
        changed: list[Path] = []
        with self._lock:
            for project in sorted(projects, key=lambda project: project == GLOBAL):
                wanted = links.candidates(store, project)
                skills = inventory.inventory(store, project, wanted) if wanted else []
                try:
                    changed += links.update(store.paths, project, skills, cwd)
                except OSError as error:
                    log.warning("skills.link_failed", path=error.filename, error=error.strerror)
            if changed:
                self._linked_at = store.clock()
                log.info("skills.linked", links=[str(path) for path in changed])

    def withdraw(self, core: Core, config: Config) -> None:
        """It can run in a thread."""
        with self._lock:
            links.withdraw(core.paths, config, lambda project, _: core.projects.get(project))

    def on_change(self, core: Core, paths: Sequence[Path]) -> None:
        """Relinks at once, so that a skill is there, or gone, when a command returns."""
        self.relink(core.store, linkable(core, scopes_of(core.store, paths)))

    async def on_start(
        self, core: Core, project: Project, event: HookEvent, answer: HookAnswer
    ) -> None:
        if links.are_needed(core.store, project):
            await run_sync(self.relink, core.store, [GLOBAL, anchored(core, project)], event.cwd)
        # Claude Code lists skills before this hook, and the watcher may have moved a link since.
        answer.reload_skills |= core.clock() - self._linked_at < _STARTING_SECONDS


class Overlays:
    def __init__(self) -> None:
        self._delegated: dict[str, Skill] = {}
        """By session, the skill whose subagent is about to start."""

    def feature(self) -> Feature:
        hooks: dict[EventName, Hook] = {
            "UserPromptSubmit": self.on_prompt,
            "UserPromptExpansion": self.on_typed,
            "PreToolUse": self.before_call,
            "SubagentStart": self.on_subagent,
            "PostToolUse": self.after_call,
        }
        return Feature(hooks=hooks)

    async def on_typed(
        self, core: Core, project: Project, event: HookEvent, answer: HookAnswer
    ) -> None:
        await _overlay(core, project, event, answer, await _invoked(core, project, event))

    async def before_call(
        self, core: Core, project: Project, event: HookEvent, answer: HookAnswer
    ) -> None:
        """A skill that runs in a subagent is over before its call returns, and the event of the
        subagent's start does not name it."""
        if (skill := await _invoked(core, project, event)) and header(skill.loaded).delegated:
            self._delegated[event.session] = skill

    async def on_subagent(
        self, core: Core, project: Project, event: HookEvent, answer: HookAnswer
    ) -> None:
        await _overlay(core, project, event, answer, self._delegated.pop(event.session, None))

    async def after_call(
        self, core: Core, project: Project, event: HookEvent, answer: HookAnswer
    ) -> None:
        skill = await _invoked(core, project, event)
        inline = not core.store.host.of(event).forks_skills or event.session in self._delegated
        if skill and (inline or not header(skill.loaded).delegated):
            await _overlay(core, project, event, answer, skill)

    async def on_prompt(
        self, core: Core, project: Project, event: HookEvent, answer: HookAnswer
    ) -> None:
        """A call that the person refused started no subagent."""
        self._delegated.pop(event.session, None)
        for name in event.mentions:
            await self.on_typed(core, project, replace(event, skill=name), answer)


async def _invoked(core: Core, project: Project, event: HookEvent) -> Skill | None:
    if not event.skill:
        return None
    return await run_sync(overlays.invoked, core.store, anchored(core, project), event.skill)


async def _overlay(
    core: Core, project: Project, event: HookEvent, answer: HookAnswer, skill: Skill | None
) -> None:
    if skill and (text := (await run_sync(overlays.of, core.store, skill, project.id)).text):
        answer.context.insert(0, text)  # before a briefing, in case both do not fit
        deliveries.record(
            core.store, event.session, "skill", [ItemId.of("skill", skill.scope, skill.name)]
        )
