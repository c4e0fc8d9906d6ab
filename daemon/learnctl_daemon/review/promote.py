"""`promote ID --to HOME`, for a draft or any lesson."""

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature
from learnctl_daemon.review import upkeep
from learnctl_learning.items import ItemId
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.review import (
    Promoted,
    PromoteTo,
)
from learnctl_state.drafts import drafts
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import lessons
from learnctl_state.review import destinations, held, preview, proposals


async def promote(core: Core, request: PromoteTo) -> Promoted:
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
    summary = f"Promote {item.name} to {home}"
    operation = operations.apply(changes, operations.USER, item.project, summary)
    said = f"Promoted {item.name} to {home}." if operation else "It is there already."
    return Promoted("\n".join([said, *preview.written(store, operation)]), home, diff, operation)


async def _meant(core: Core, scope: Scope, name: str) -> ItemId:
    """A lesson's id, a draft's, or the number of a proposal about either."""
    store, projects = core.store, core.scope_ids(scope) or upkeep.known(core)
    if name.isdecimal() and not any(lessons.get(store, project, name) for project in projects):
        if about := held.about(store, await upkeep.find(core, scope, name)):
            return about.item
        hint = f"Use `learnctl review approve {name}`."
        raise Refusal(f"Proposal {name} is about no draft or lesson.", hint)
    for project in projects:
        if not lessons.get(store, project, name) and (draft := drafts.named(store, project, name)):
            return ItemId.draft(project, draft)
    return lessons.find(store, projects, name).item


FEATURE = Feature(commands=[Command(PromoteTo, promote, fresh=["lessons"])])
