"""`instincts` and `prune`."""

from contextlib import suppress
from datetime import datetime

from msgspec.structs import replace

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature, reading
from learnctl_daemon.history.aside import aside
from learnctl_learning.lessons.confidence import strength
from learnctl_learning.text import clip, count
from learnctl_protocol.messages.instincts import (
    InstinctList,
    Instincts,
    InstinctView,
    Prune,
    Pruned,
)
from learnctl_state.clock import DAY
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import lessons
from learnctl_state.lessons.lessons import Stored
from learnctl_state.proposals import proposals
from learnctl_state.repositories.resolver import GLOBAL


def list_instincts(core: Core, request: Instincts) -> InstinctList:
    if request.scope.all:
        found = lessons.listed(core.store, None)
    else:
        found = lessons.in_force(core.store, core.project(request.scope).id)
    views = [_view(core, stored) for stored in found if stored.lesson.kind == "instinct"]
    views.sort(
        key=lambda v: (v.project == GLOBAL.id, v.project_name, v.project, v.domain, -v.confidence)
    )
    return InstinctList(views)


def prune(core: Core, request: Prune) -> Pruned:
    store, changes = core.store, Changes(core.store)
    cutoff = core.clock() - request.max_age_days * DAY
    found = lessons.listed(store, core.scope_ids(request.scope), "instinct")
    old = [s for s in found if s.lesson.status == "pending" and _created_at(s) <= cutoff]
    reply = Pruned([_view(core, stored) for stored in old], request.dry_run)
    if request.dry_run:
        return reply
    for project, lesson, _, _ in old:
        lessons.stage(changes, project, replace(lesson, status="archived"))
        changes.report.append(f"Archived: {lesson.line}")
    pruned = {stored.item for stored in old}
    moot = [each for each in proposals.queued(store) if each.latest.item in pruned]
    changes.effects.append(proposals.Withdraw(moot))
    home = GLOBAL.id if request.scope.all else core.project(request.scope).id
    summary = f"Pruned {count(len(old), 'pending instinct')}"
    reply.operation = operations.apply(changes, operations.USER, home, summary)
    return reply


def _created_at(stored: Stored) -> float:
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(stored.lesson.created).timestamp()
    return stored.standing.last_seen


def _view(core: Core, stored: Stored) -> InstinctView:
    project, lesson, standing, path = stored
    return InstinctView(
        id=lesson.id,
        project=project,
        project_name=core.projects.get(project).name,
        domain=lesson.domain or "general",
        trigger=lesson.trigger,
        action=clip(lesson.text, 1000),
        confidence=strength(lesson, standing),
        sightings=standing.sightings,
        stated=lesson.stated,
        source=lesson.source,
        status=lesson.status,
        why_not=standing.why_not,
        path=str(path),
    )


FEATURE = Feature(
    commands=[
        Command(Instincts, reading(list_instincts), fresh=["lessons"]),
        Command(Prune, lambda core, request: aside(core, prune, core, request), fresh=["lessons"]),
    ]
)
