"""`promote`, to global scope."""

from learnctl_daemon.app import App
from learnctl_daemon.feature import Feature
from learnctl_daemon.transcripts.watcher import sync_lessons
from learnctl_learning.lessons.confidence import strength
from learnctl_learning.text import count
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.promote import IsLesson, PromoteGlobal, Promotion, Promotions
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import lessons, scope_moves
from learnctl_state.lessons.lessons import Stored
from learnctl_state.projects.resolver import GLOBAL


async def is_lesson(app: App, request: IsLesson) -> bool:
    await sync_lessons(app)
    return any(lessons.get(app.store, each, request.id) for each in _projects(app, request.scope))


async def promote(app: App, request: PromoteGlobal) -> Promotions:
    await sync_lessons(app)
    if request.id is None:
        groups = scope_moves.shared(app.store)
    else:
        groups = [[_promotable(app, request.scope, request.id)]]
    changes = Changes(app.store)
    reply = Promotions([], request.dry_run)
    for copies in groups:
        moved = scope_moves.make_global(changes, copies)
        lesson, standing = moved[0].lesson, moved[0].standing
        names = sorted(app.projects.get(copy.project).name for copy in moved)
        reply.promoted.append(Promotion(lesson.id, lesson.line, strength(lesson, standing), names))
        changes.report.append(f"Now global: {lesson.line}")
    if not request.dry_run:
        summary = f"Made {request.id or count(len(groups), 'instinct')} global"
        reply.operation = operations.apply(changes, operations.USER, GLOBAL.id, summary)
    return reply


def _projects(app: App, scope: Scope) -> list[str]:
    return app.scope_ids(scope) or [*(project.id for project in app.projects.all()), GLOBAL.id]


def _promotable(app: App, scope: Scope, lesson_id: str) -> Stored:
    stored = lessons.find(app.store, _projects(app, scope), lesson_id)
    status = stored.lesson.status
    if status == "pending":
        hint = f"`learnctl review approve {lesson_id}` comes first."
        raise Refusal(f"{lesson_id} waits for review.", hint)
    if status == "active" and stored.project != GLOBAL.id:
        return stored
    there = lessons.get(app.store, GLOBAL.id, lesson_id)
    if there and there.lesson.status == "active":
        raise Refusal(f"{lesson_id} is already global.")
    raise Refusal(f"{lesson_id} is {status}.", "`learnctl lessons` lists those that are in use.")


FEATURE = Feature(handlers={IsLesson: is_lesson, PromoteGlobal: promote})
