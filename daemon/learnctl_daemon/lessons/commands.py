"""`lessons`."""

from learnctl_daemon.app import App
from learnctl_daemon.feature import Feature
from learnctl_daemon.lessons.briefing import CANDIDATES, briefing_for
from learnctl_daemon.transcripts.watcher import sync_lessons
from learnctl_learning.lessons.briefing import Item
from learnctl_learning.text import clip, utf16_length
from learnctl_protocol.messages.lessons import (
    Briefing,
    BriefingLine,
    BriefingView,
    LessonList,
    Lessons,
    LessonView,
)
from learnctl_state.lessons import lessons
from learnctl_state.lessons.lessons import Stored


def view(app: App, stored: Stored) -> LessonView:
    lesson, standing = stored.lesson, stored.standing
    return LessonView(
        id=lesson.id,
        kind=lesson.kind,
        project=stored.project,
        project_name=app.projects.get(stored.project).name,
        text=clip(lesson.text, 1000),
        trigger=lesson.trigger,
        status=lesson.status,
        confidence=standing.confidence,
        sightings=standing.sightings,
        delivered=not standing.why_not,
        why_not=standing.why_not,
        path=str(stored.path),
    )


async def list_lessons(app: App, request: Lessons) -> LessonList:
    await sync_lessons(app)
    found = lessons.listed(app.store, app.scope_ids(request.scope), retired=request.archived)
    return LessonList([view(app, stored) for stored in found])


async def show_briefing(app: App, request: Briefing) -> BriefingView:
    await sync_lessons(app)
    project = app.project(request.scope)
    settings = app.settings(project)
    budget = settings.delivery.briefing_characters
    if app.config.excludes(project, request.scope.cwd) or not settings.enabled:
        return BriefingView(project.id, "", 0, budget, [], [], "learnctl is off for this project.")
    briefing = briefing_for(app, project)
    considered = {*briefing.included, *briefing.left_out}
    everything = lessons.best(app.store, project.id, 1000 * CANDIDATES)
    left_out = [*briefing.left_out, *(item for item in everything if item not in considered)]
    return BriefingView(
        project=project.id,
        text=briefing.text,
        characters=utf16_length(briefing.text),
        budget=budget,
        included=_lines(briefing.included),
        left_out=_lines(left_out),
        why_empty="" if considered else "Nothing is ready to be delivered in this project yet.",
    )


def _lines(items: list[Item]) -> list[BriefingLine]:
    return [BriefingLine(item.id, item.project, item.line) for item in items]


FEATURE = Feature(handlers={Lessons: list_lessons, Briefing: show_briefing})
