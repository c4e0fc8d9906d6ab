"""`instincts` and `prune`."""

from contextlib import suppress
from datetime import datetime

from msgspec.structs import replace

from learnctl_daemon.app import App
from learnctl_daemon.feature import Feature
from learnctl_daemon.transcripts.watcher import sync_lessons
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
from learnctl_state.projects.resolver import GLOBAL
from learnctl_state.review import proposals


async def list_instincts(app: App, request: Instincts) -> InstinctList:
    await sync_lessons(app)
    if request.scope.all:
        found = lessons.listed(app.store, None)
    else:
        found = lessons.in_force(app.store, app.project(request.scope).id)
    views = [_view(app, stored) for stored in found if stored.lesson.kind == "instinct"]
    views.sort(
        key=lambda v: (v.project == GLOBAL.id, v.project_name, v.project, v.domain, -v.confidence)
    )
    return InstinctList(views)


async def prune(app: App, request: Prune) -> Pruned:
    await sync_lessons(app)
    store, changes = app.store, Changes(app.store)
    cutoff = app.clock() - request.max_age_days * DAY
    found = lessons.listed(store, app.scope_ids(request.scope), "instinct")
    old = [s for s in found if s.lesson.status == "pending" and _created_at(s) <= cutoff]
    reply = Pruned([_view(app, stored) for stored in old], request.dry_run)
    if request.dry_run:
        return reply
    for project, lesson, _, _ in old:
        lessons.stage(changes, project, replace(lesson, status="archived"))
        changes.report.append(f"Archived: {lesson.line}")

    def withdraw() -> None:
        pruned = {(stored.project, stored.lesson.id) for stored in old}
        for proposal in proposals.queued(store):
            if (proposal.project, proposal.latest.item) in pruned:
                proposals.move(store, proposal, "withdrawn")

    changes.then(withdraw)
    home = GLOBAL.id if request.scope.all else app.project(request.scope).id
    summary = f"Pruned {count(len(old), 'pending instinct')}"
    reply.operation = operations.apply(changes, operations.USER, home, summary)
    return reply


def _created_at(stored: Stored) -> float:
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(stored.lesson.created).timestamp()
    return stored.standing.last_seen


def _view(app: App, stored: Stored) -> InstinctView:
    project, lesson, standing, path = stored
    return InstinctView(
        id=lesson.id,
        project=project,
        project_name=app.projects.get(project).name,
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


FEATURE = Feature(handlers={Instincts: list_instincts, Prune: prune})
