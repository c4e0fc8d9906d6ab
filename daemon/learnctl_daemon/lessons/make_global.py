"""`promote`, to global scope."""

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature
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


async def is_lesson(core: Core, request: IsLesson) -> bool:
    return any(lessons.get(core.store, each, request.id) for each in _projects(core, request.scope))


async def promote(core: Core, request: PromoteGlobal) -> Promotions:
    if request.id is None:
        groups = scope_moves.shared(core.store)
    else:
        groups = [[_promotable(core, request.scope, request.id)]]
    changes = Changes(core.store)
    reply = Promotions([], request.dry_run)
    for copies in groups:
        moved = scope_moves.make_global(changes, copies)
        lesson, standing = moved[0].lesson, moved[0].standing
        names = sorted(core.projects.get(copy.project).name for copy in moved)
        reply.promoted.append(Promotion(lesson.id, lesson.line, strength(lesson, standing), names))
        changes.report.append(f"Now global: {lesson.line}")
    if not request.dry_run:
        summary = f"Made {request.id or count(len(groups), 'instinct')} global"
        reply.operation = operations.apply(changes, operations.USER, GLOBAL.id, summary)
    return reply


def _projects(core: Core, scope: Scope) -> list[str]:
    return core.scope_ids(scope) or [*(project.id for project in core.projects.all()), GLOBAL.id]


def _promotable(core: Core, scope: Scope, lesson_id: str) -> Stored:
    stored = lessons.find(core.store, _projects(core, scope), lesson_id)
    status = stored.lesson.status
    if status == "pending":
        hint = f"`learnctl review approve {lesson_id}` comes first."
        raise Refusal(f"{lesson_id} waits for review.", hint)
    if status == "active" and stored.project != GLOBAL.id:
        return stored
    there = lessons.get(core.store, GLOBAL.id, lesson_id)
    if there and there.lesson.status == "active":
        raise Refusal(f"{lesson_id} is already global.")
    raise Refusal(f"{lesson_id} is {status}.", "`learnctl lessons` lists those that are in use.")


FEATURE = Feature(
    commands=[
        Command(IsLesson, is_lesson, fresh=["lessons"]),
        Command(PromoteGlobal, promote, fresh=["lessons"]),
    ]
)
