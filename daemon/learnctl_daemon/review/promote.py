"""`promote`: a draft or a lesson to one of its homes, or a lesson to global scope."""

from contextlib import suppress

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature
from learnctl_daemon.mistakes import commands as mistake_commands
from learnctl_daemon.review import upkeep
from learnctl_learning.items import ItemId
from learnctl_learning.lessons.confidence import strength
from learnctl_learning.text import count
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.promote import IsLesson, PromoteGlobal, Promotion, Promotions
from learnctl_protocol.messages.review import (
    Promoted,
    PromoteTo,
)
from learnctl_state.drafts import drafts
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import lessons, scope_moves
from learnctl_state.lessons.lessons import Stored
from learnctl_state.projects.resolver import GLOBAL
from learnctl_state.review import copies, destinations, held, preview, proposals


async def promote(core: Core, request: PromoteTo) -> Promoted:
    if mistake := await mistake_commands.named(core, request.scope, request.id):
        return mistake_commands.move(core, mistake, request)
    await upkeep.pick_up_here(core, request.scope)
    store, item = core.store, await _meant(core, request.scope, request.id)
    waiting = proposals.last_about(store, item)
    waiting = waiting if waiting and waiting.is_open else None
    suggestion = held.of(store, item).suggestion(waiting.suggestions if waiting else ())
    if suggestion is None:
        raise Refusal(f"{item.name} is gone.")
    stored = lessons.get(store, *item)
    usual = suggestion.intent.home() or (stored and destinations.suggested(stored))
    home = destinations.named(request.to or usual or "memory")
    intent, changes = suggestion.intent.toward(home), Changes(store)
    assert intent, "a draft or a lesson can have any home"
    intent.stage(changes, item.project)
    diff = preview.diff(store, changes.files)
    if request.dry_run:
        return Promoted(f"This would promote {item.name} to {home}.", home, diff)
    changes.effects += intent.effects(item.project)
    if waiting:
        changes.effects.append(proposals.Close(waiting, "withdrawn"))
    # Undoing this must not rule out a lesson that was already in use.
    in_use = stored and stored.lesson.status != "pending"
    changes.fingerprints += [] if in_use else [suggestion.fingerprint]
    copies.retire(changes, core.config.settings, item.project, keep=waiting.id if waiting else 0)
    summary = f"Promote {item.name} to {home}"
    operation = operations.apply(changes, operations.USER, item.project, summary)
    said = f"Promoted {item.name} to {home}." if operation else "It is there already."
    return Promoted("\n".join([said, *preview.written(store, operation)]), home, diff, operation)


async def make_global(core: Core, request: PromoteGlobal) -> Promotions:
    if request.id is None:
        groups = scope_moves.shared(core.store)
    else:
        groups = [[_movable(core, await _meant(core, request.scope, request.id))]]
    changes = Changes(core.store)
    reply = Promotions([], request.dry_run)
    for group in groups:
        moved = scope_moves.make_global(changes, group)
        lesson, standing = moved[0].lesson, moved[0].standing
        names = sorted(core.projects.get(copy.project).name for copy in moved)
        reply.promoted.append(Promotion(lesson.id, lesson.line, strength(lesson, standing), names))
        changes.report.append(f"Now global: {lesson.line}")
    if not request.dry_run:
        summary = f"Made {request.id or count(len(groups), 'instinct')} global"
        reply.operation = operations.apply(changes, operations.USER, GLOBAL.id, summary)
    return reply


async def is_lesson(core: Core, request: IsLesson) -> bool:
    with suppress(Refusal):
        if not request.id.isdecimal():
            return (await _meant(core, request.scope, request.id)).kind == "lesson"
    return any(lessons.get(core.store, each, request.id) for each in _projects(core, request.scope))


def _projects(core: Core, scope: Scope) -> list[str]:
    return core.scope_ids(scope) or upkeep.known(core)


def _movable(core: Core, item: ItemId) -> Stored:
    lesson_id = item.name
    stored = lessons.find(core.store, [item.project], lesson_id)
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


async def _meant(core: Core, scope: Scope, name: str) -> ItemId:
    """A lesson's id, a draft's, or the number of a proposal about either."""
    store, projects = core.store, _projects(core, scope)
    if name.isdecimal() and not any(lessons.get(store, project, name) for project in projects):
        if about := held.about(store, await upkeep.find(core, scope, name)):
            return about.item
        hint = f"Use `learnctl review approve {name}`."
        raise Refusal(f"Proposal {name} is about no draft or lesson.", hint)
    for project in projects:
        if not lessons.get(store, project, name) and (draft := drafts.named(store, project, name)):
            return ItemId.draft(project, draft)
    return lessons.find(store, projects, name).item


FEATURE = Feature(
    commands=[
        Command(PromoteTo, promote, fresh=["lessons"]),
        Command(PromoteGlobal, make_global, fresh=["lessons"]),
        Command(IsLesson, is_lesson, fresh=["lessons"]),
    ]
)
