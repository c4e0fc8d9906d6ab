"""`projects` and `observations`."""

from datetime import UTC, datetime
from functools import partial

from anyio.to_thread import run_sync
from msgspec.structs import replace

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature, reading
from learnctl_daemon.history.aside import aside
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.projects import (
    ListProjects,
    Merged,
    MergeProjects,
    Observation,
    ObservationPage,
    Observations,
    ProjectList,
    Removed,
    RemoveProjects,
)
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.merging import contents
from learnctl_state.repositories.resolver import GLOBAL, Project
from learnctl_state.transcripts import turns

_PAGE = 500


def list_projects(core: Core, request: ListProjects) -> ProjectList:
    views, seen = [], {GLOBAL, *core.projects.all()}
    for project in [*core.projects.everything(), GLOBAL]:
        view = contents.view(core.store, project)
        if view.files or project in seen:
            views.append(view)
    return ProjectList(sorted(views, key=lambda v: (v.id == GLOBAL.id, -(v.last_seen or 0))))


async def remove(core: Core, request: RemoveProjects) -> Removed:
    if request.scope:
        found = [_held(core, request.scope)]
    else:
        found = [each for each in core.projects.all() if contents.is_empty(core.store, each)]
    reply = Removed([contents.view(core.store, each) for each in found], request.dry_run)
    if request.dry_run:
        return reply
    for project in found:
        changes = Changes(core.store)
        contents.remove(changes, project)
        summary = f"Deleted the project {project.name}"
        reply.operation = await aside(
            core, operations.apply, changes, operations.USER, project.id, summary
        )
    return reply


async def merge(core: Core, request: MergeProjects) -> Merged:
    source, target = _held(core, request.source), core.project(request.target)
    if target == GLOBAL:
        raise Refusal("global is no project.", "`learnctl promote ID` makes a lesson global.")
    if source.id == target.id:
        raise Refusal("These are one project.", "`learnctl projects` shows the ids.")
    changes, before = Changes(core.store), partial(contents.view, core.store)
    left = await run_sync(contents.merge, changes, source, target)
    reply = Merged(before(source), before(target), [str(path) for path in left], request.dry_run)
    if not request.dry_run:
        summary = f"Merged the project {source.name} into {target.name}"
        reply.operation = await aside(
            core, operations.apply, changes, operations.USER, target.id, summary
        )
    return reply


async def observations(core: Core, request: Observations) -> ObservationPage:
    """A transcript gives one time for a call, so its two events share it."""
    store, after = core.store, request.after
    project = None if request.scope.all else core.project(request.scope).id
    if not after and request.last is not None:
        after = turns.before_last_calls(store, project, request.last)
    calls = turns.tool_calls(store, project, after, _PAGE)
    names = {owner: core.projects.get(owner).name for owner in {owner for owner, _ in calls}}
    page = ObservationPage([], calls[-1][1].id if len(calls) == _PAGE else None)
    for owner, step in calls:
        time = datetime.fromtimestamp(step.at, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        start = Observation(time, "tool_start", step.tool, step.session, owner, names[owner])
        page.observations += [
            replace(start, input=step.text),
            replace(start, event="tool_complete", output=step.output, outcome=step.outcome),
        ]
    return page


def _held(core: Core, scope: Scope) -> Project:
    project = core.project(scope)
    if project.id not in {each.id for each in core.projects.everything()}:
        raise Refusal(f"{scope.project} is no known project.", "`learnctl projects` lists them.")
    return project


FEATURE = Feature(
    commands=[
        Command(ListProjects, reading(list_projects), fresh=["turns", "lessons"]),
        Command(RemoveProjects, remove, fresh=["turns", "lessons"], alone=True),
        Command(MergeProjects, merge, fresh=["turns", "lessons"], alone=True),
        Command(Observations, observations, fresh=["turns"]),
    ]
)
