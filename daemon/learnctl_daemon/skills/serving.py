"""Getting the library's skills to the agent: links as things change, and overlays on request."""

import threading
from collections.abc import Sequence
from pathlib import Path
from weakref import WeakKeyDictionary

from anyio.to_thread import run_sync

from learnctl_daemon.app import App
from learnctl_daemon.feature import Feature
from learnctl_daemon.logs import log
from learnctl_learning.hosts.claude_code.hooks import HookAnswer, HookEvent
from learnctl_learning.transcripts.steps import Step
from learnctl_state.lessons import deliveries
from learnctl_state.projects.resolver import GLOBAL, Project
from learnctl_state.skills import inventory, links, overlays, provenance, usage
from learnctl_state.skills.headers import header
from learnctl_state.skills.inventory import Skill
from learnctl_state.store import Store

_LINKING = threading.Lock()
_LINKED_AT: WeakKeyDictionary[Store, float] = WeakKeyDictionary()
_STARTING_SECONDS = 60
_DELEGATED: WeakKeyDictionary[App, dict[str, Skill]] = WeakKeyDictionary()
"""By session, the skill whose subagent is about to start."""


def anchored(app: App, project: Project) -> Project:
    """Of several clones, the first holds the originals, so that the others make no fork flap."""
    known = app.projects.get(project.id)
    return known if known.root and Path(known.root).is_dir() else project


def scopes_of(store: Store, paths: Sequence[Path]) -> set[str]:
    """The parts of the library whose skills these files belong to."""
    return {
        scope
        for path in paths
        if (scope := store.project_of(path))
        and path.is_relative_to(folder := store.folder(scope))
        and provenance.FOLDERS.intersection(path.relative_to(folder).parts[:1])
    }


def linkable(app: App, scopes: set[str]) -> list[Project]:
    """A change to the global part can reach any project that has links."""
    if GLOBAL.id in scopes:
        scopes = scopes | links.linked_projects(app.paths)
    projects = (app.projects.get(scope) for scope in sorted(scopes))
    return [each for each in projects if each == GLOBAL or not app.config.excludes(each)]


def relink(store: Store, projects: Sequence[Project], cwd: str = "") -> None:
    """It can run in a thread."""
    changed: list[Path] = []
    with _LINKING:
        for project in sorted(projects, key=lambda project: project == GLOBAL):
            wanted = links.candidates(store, project)
            skills = inventory.inventory(store, project, wanted) if wanted else []
            try:
                changed += links.update(store.paths, project, skills, cwd)
            except OSError as error:
                log.warning("skills.link_failed", path=error.filename, error=error.strerror)
        if changed:
            _LINKED_AT[store] = store.clock()
            log.info("skills.linked", links=[str(path) for path in changed])


def on_change(app: App, paths: Sequence[Path]) -> None:
    """At once, so that a skill is there, or gone, by the time that a command returns."""
    relink(app.store, linkable(app, scopes_of(app.store, paths)))


async def on_start(app: App, project: Project, event: HookEvent, answer: HookAnswer) -> None:
    await run_sync(relink, app.store, [GLOBAL, anchored(app, project)], event.cwd)
    # Claude Code lists skills before this hook, and the watcher may have moved a link since.
    answer.reload_skills |= app.clock() - _LINKED_AT.get(app.store, 0) < _STARTING_SECONDS


async def on_typed(app: App, project: Project, event: HookEvent, answer: HookAnswer) -> None:
    await _overlay(app, project, event, answer, await _invoked(app, project, event))


async def before_call(app: App, project: Project, event: HookEvent, answer: HookAnswer) -> None:
    """A skill that runs in a subagent is over before its call returns, and the event of the
    subagent's start does not name it."""
    if (skill := await _invoked(app, project, event)) and header(skill.loaded).delegated:
        _delegated(app)[event.session] = skill


async def on_subagent(app: App, project: Project, event: HookEvent, answer: HookAnswer) -> None:
    await _overlay(app, project, event, answer, _delegated(app).pop(event.session, None))


async def after_call(app: App, project: Project, event: HookEvent, answer: HookAnswer) -> None:
    skill = await _invoked(app, project, event)
    if skill and (event.session in _delegated(app) or not header(skill.loaded).delegated):
        await _overlay(app, project, event, answer, skill)


async def on_prompt(app: App, project: Project, event: HookEvent, answer: HookAnswer) -> None:
    """A call that the person refused started no subagent."""
    _delegated(app).pop(event.session, None)


def _delegated(app: App) -> dict[str, Skill]:
    return _DELEGATED.setdefault(app, {})


async def _invoked(app: App, project: Project, event: HookEvent) -> Skill | None:
    if not event.skill:
        return None
    return await run_sync(overlays.invoked, app.store, anchored(app, project), event.skill)


async def _overlay(
    app: App, project: Project, event: HookEvent, answer: HookAnswer, skill: Skill | None
) -> None:
    if skill and (text := (await run_sync(overlays.of, app.store, skill, project.id)).text):
        answer.context.insert(0, text)  # before a briefing, in case both do not fit
        deliveries.record(app.store, event.session, "skill", [(skill.scope, f"skill {skill.name}")])


def on_steps(app: App, project: Project, steps: Sequence[Step]) -> None:
    usage.count(app.store, project.id, steps)


FEATURE = Feature(
    hooks={
        "SessionStart": on_start,
        "UserPromptSubmit": on_prompt,
        "UserPromptExpansion": on_typed,
        "PreToolUse": before_call,
        "SubagentStart": on_subagent,
        "PostToolUse": after_call,
    },
    on_change=on_change,
    on_steps=on_steps,
)
