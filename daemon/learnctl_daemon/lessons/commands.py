"""`lessons`."""

from functools import partial

from learnctl_daemon import lookup
from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature, Features, reading
from learnctl_daemon.item import WAITING
from learnctl_daemon.lessons.briefing import CANDIDATES, briefing_for
from learnctl_learning.items import ItemId
from learnctl_learning.lessons.briefing import Note
from learnctl_learning.text import clip, utf16_length
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.lessons import (
    Briefing,
    BriefingLine,
    BriefingView,
    LessonList,
    Lessons,
    LessonView,
    SharedLesson,
    Told,
    ToldLine,
    ToldView,
)
from learnctl_state.lessons import deliveries, lessons
from learnctl_state.lessons.lessons import Stored
from learnctl_state.repositories.resolver import GLOBAL


def view(core: Core, stored: Stored) -> LessonView:
    lesson, standing = stored.lesson, stored.standing
    rival = lessons.rival_of(core.store, stored)
    return LessonView(
        id=lesson.id,
        kind=lesson.kind,
        project=stored.project,
        project_name=core.projects.get(stored.project).name,
        text=clip(lesson.text, 1000),
        trigger=lesson.trigger,
        status=lesson.status,
        confidence=standing.confidence,
        sightings=standing.sightings,
        delivered=not standing.why_not,
        why_not=standing.why_not,
        tentative=standing.tentative,
        path=str(stored.path),
        stated=lesson.stated,
        may_contradict=rival.lesson.id if rival else "",
        said_in=standing.said,
        said_again_in=standing.unheeded,
    )


def list_lessons(others: Features, core: Core, request: Lessons) -> LessonList:
    found = lessons.listed(core.store, core.scope_ids(request.scope), retired=request.archived)
    rows = [
        SharedLesson(i.id.name, i.label, core.projects.get(i.id.project).name, i.text, i.why_not)
        for i in others.listed("shared", request.scope)
        if i.why_not in ("", WAITING)
    ]
    return LessonList([view(core, stored) for stored in found], rows)


async def show_briefing(others: Features, core: Core, request: Briefing) -> BriefingView:
    project = core.project(request.scope)
    budget = core.settings(project).delivery.briefing_characters
    if core.config.is_off(project, request.scope.cwd):
        return BriefingView(project.id, "", 0, budget, [], [], "learnctl is off for this project.")
    briefing = await briefing_for(others, core, project, limit=10 * CANDIDATES)
    considered = briefing.included or briefing.left_out
    return BriefingView(
        project=project.id,
        text=briefing.text,
        characters=utf16_length(briefing.text),
        budget=budget,
        included=[_line(note) for note in briefing.included],
        left_out=[_line(note, why) for note, why in briefing.left_out.items()],
        why_empty="" if considered else "Nothing is ready to be delivered in this project yet.",
    )


def show_told(others: Features, core: Core, request: Told) -> ToldView:
    project, lines = core.project(request.scope).id, []
    latest = (deliveries.latest_session(core.store, each) for each in (project, GLOBAL.id))
    session = request.session or next(filter(None, latest), "")
    for told, channel, at in deliveries.told(core.store, session):
        kinds = [kind for kind in others.kinds if kind.name == told.kind]
        try:
            text = lookup.find(kinds, core, Scope(request.scope.cwd, told.project), told.name).text
        except Refusal:
            text = ""
        lines.append(ToldLine(told.name, told.kind, text, channel, at))
    return ToldView(session, lines)


def _line(note: Note, why: str = "") -> BriefingLine:
    return BriefingLine(ItemId(note.project, note.id).name, note.project, note.line, why)


def feature(others: Features) -> Feature:
    return Feature(
        commands=[
            Command(Lessons, reading(partial(list_lessons, others)), fresh=["lessons"]),
            Command(Briefing, partial(show_briefing, others), fresh=["lessons"]),
            Command(Told, reading(partial(show_told, others)), fresh=["lessons"]),
        ]
    )
