"""`promote` to global scope, which only a lesson can have."""

from functools import partial

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature, Features
from learnctl_daemon.item import Item
from learnctl_daemon.lessons.item import LessonItem
from learnctl_learning.lessons.confidence import strength
from learnctl_learning.text import count
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.promote import IsLesson, PromoteGlobal, Promotion, Promotions
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import lessons, scope_moves
from learnctl_state.lessons.lessons import Stored
from learnctl_state.repositories.resolver import GLOBAL


async def make_global(others: Features, core: Core, request: PromoteGlobal) -> Promotions:
    if request.id is None:
        groups = scope_moves.shared(core.store)
    else:
        groups = [[_movable(core, request.scope.cwd, await others.find(request.scope, request.id))]]
    changes = Changes(core.store)
    reply = Promotions([], request.dry_run)
    for group in groups:
        moved = scope_moves.make_global(changes, group)
        lesson, standing = moved[0].lesson, moved[0].standing
        names = sorted(core.projects.get(copy.project).name for copy in moved)
        reply.promoted.append(Promotion(lesson.id, lesson.line, strength(lesson, standing), names))
        changes.report.append(f"Now global: {lesson.line}")
    if not request.dry_run:
        summary = f"Made {request.id or count(len(groups), 'lesson')} global"
        reply.operation = operations.apply(changes, operations.USER, GLOBAL.id, summary)
    return reply


async def is_lesson(others: Features, core: Core, request: IsLesson) -> bool:
    """Whether `promote` means to make it global. Not if it was named by a proposal's number."""
    item = await others.find(request.scope, request.id)
    return item.id.kind == "lesson" and not (request.id.isdecimal() and item.id.name != request.id)


def _movable(core: Core, cwd: str, item: Item) -> Stored:
    if not isinstance(item, LessonItem):
        raise Refusal(f"{item.id.name} is a {item.label}, and only a lesson can become global.")
    stored, lesson_id = item.stored, item.id.name
    status = stored.lesson.status
    if status == "pending":
        flag = core.project_flag(stored.project, cwd)
        hint = f"`learnctl review approve {lesson_id}{flag}` comes first."
        raise Refusal(f"{lesson_id} waits for review.", hint)
    if status == "active" and stored.project != GLOBAL.id:
        return stored
    there = lessons.get(core.store, GLOBAL.id, lesson_id)
    if there and there.lesson.status == "active":
        raise Refusal(f"{lesson_id} is already global.")
    raise Refusal(f"{lesson_id} is {status}.", "`learnctl lessons` lists those that are in use.")


def feature(others: Features) -> Feature:
    return Feature(
        commands=[
            Command(PromoteGlobal, partial(make_global, others), fresh=["lessons"]),
            Command(IsLesson, partial(is_lesson, others), fresh=["lessons", "folder"]),
        ]
    )
