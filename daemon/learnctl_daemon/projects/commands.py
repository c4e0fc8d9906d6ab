"""`projects` and `observations`."""

from datetime import UTC, datetime
from functools import partial

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature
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
from learnctl_state.projects import contents
from learnctl_state.projects.resolver import GLOBAL, Project

_PAGE = 500


async def list_projects(core: Core, request: ListProjects) -> ProjectList:
    views, seen = [], {GLOBAL, *core.projects.all()}
    for project in [*core.projects.everything(), GLOBAL]:
        view = contents.view(core.store, project)
        views += [view] if view.files or project in seen else []
        await core.give_way()
    return ProjectList(sorted(views, key=lambda v: (v.id == GLOBAL.id, -(v.last_seen or 0))))


async def remove(core: Core, request: RemoveProjects) -> Removed:
    if request.scope:
        found = [_held(core, request.scope)]
    else:
        found = [each for each in core.projects.all() if contents.is_empty(core.store, each)]
    reply = Removed([contents.view(core.store, each) for each in found], request.dry_run)
    for project in () if request.dry_run else found:
        changes = Changes(core.store)
        contents.remove(changes, project)
        summary = f"Deleted the project {project.name}"
        reply.operation = operations.apply(changes, operations.USER, project.id, summary)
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
        reply.operation = operations.apply(changes, operations.USER, target.id, summary)
    return reply


async def observations(core: Core, request: Observations) -> ObservationPage:
    """A transcript gives one time for a call, so its two events share it."""
    db, after = core.store.db, request.after
    project = None if request.scope.all else core.project(request.scope).id
    calls = "FROM steps WHERE kind = 'tool' AND project = coalesce(?, project)"
    if not after and request.last is not None:
        sql = f"SELECT id {calls} ORDER BY id DESC LIMIT 1 OFFSET ?"
        after = db.value(sql, project, request.last) or 0
    columns = "id, project, session, at, tool, text, output, outcome"
    sql = f"SELECT {columns} {calls} AND id > ? ORDER BY id LIMIT ?"
    rows = db.run(sql, project, after, _PAGE).fetchall()
    names = {owner: core.projects.get(owner).name for owner in {row[1] for row in rows}}
    page = ObservationPage([], rows[-1][0] if len(rows) == _PAGE else None)
    for _, owner, session, at, tool, text, output, outcome in rows:
        time = datetime.fromtimestamp(at, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        call = (tool, session, owner, names[owner])
        page.observations += [
            Observation(time, "tool_start", *call, input=text),
            Observation(time, "tool_complete", *call, output=output, outcome=outcome),
        ]
    return page


def _held(core: Core, scope: Scope) -> Project:
    project = core.project(scope)
    if project.id not in {each.id for each in core.projects.everything()}:
        raise Refusal(f"{scope.project} is no known project.", "`learnctl projects` lists them.")
    return project


FEATURE = Feature(
    commands=[
        Command(ListProjects, list_projects, fresh=["turns", "lessons"]),
        Command(RemoveProjects, remove, fresh=["turns", "lessons"], alone=True),
        Command(MergeProjects, merge, fresh=["turns", "lessons"], alone=True),
        Command(Observations, observations, fresh=["turns"]),
    ]
)
