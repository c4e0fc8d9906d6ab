"""`promote ID --to HOME`, for a draft or any lesson."""

from msgspec.structs import replace

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature
from learnctl_daemon.review import upkeep
from learnctl_learning.text import fingerprint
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
from learnctl_state.review import destinations, preview, promotion, proposals
from learnctl_state.review.proposals import Suggestion


async def promote(core: Core, request: PromoteTo) -> Promoted:
    await upkeep.pick_up_here(core, request.scope)
    store, suggestion = core.store, await _promotable(core, request.scope, request.id)
    home = destinations.named(request.to or suggestion.to or "memory")
    changes = Changes(store)
    promotion.stage(changes, replace(suggestion, to=home))
    if request.dry_run:
        diff = preview.diff(store, changes.files)
        return Promoted(f"This would promote {suggestion.item} to {home}.", home, diff)
    waiting = proposals.last_about(store, suggestion.project, suggestion.item)
    if waiting and waiting.state in proposals.NEXT:
        changes.then(lambda: proposals.move(store, waiting, "withdrawn"))
    changes.fingerprints.append(suggestion.fingerprint)
    summary = f"Promote {suggestion.item} to {home}"
    operation = operations.apply(changes, operations.USER, suggestion.project, summary)
    said = f"Promoted {suggestion.item} to {home}." if operation else "It is there already."
    diff = preview.diff(store, changes.files)
    return Promoted(
        "\n".join([said, *preview.written(core.store, operation)]), home, diff, operation
    )


async def _promotable(core: Core, scope: Scope, name: str) -> Suggestion:
    store, projects = core.store, core.scope_ids(scope) or upkeep.known(core)
    if name.isdecimal() and not any(lessons.get(store, project, name) for project in projects):
        proposal = await upkeep.find(core, scope, name)
        if not proposal.latest.item:
            hint = f"Use `learnctl review approve {name}`."
            raise Refusal(f"Proposal {name} is about no draft or lesson.", hint)
        projects, name = [proposal.project], proposal.latest.item
    for project in projects:
        found = None if lessons.get(store, project, name) else drafts.named(store, project, name)
        if found and (draft := drafts.read(Changes(store), project, found)):
            last = proposals.last_about(store, project, found)
            home = last.latest.to if last and last.state in proposals.NEXT else draft.home
            return replace(promotion.of_draft(store, project, found, draft), to=home)
    stored = lessons.find(store, projects, name)
    suggestion = promotion.of_lesson(store, stored.project, stored.lesson)
    if stored.lesson.status != "pending":  # undoing this must not rule out the lesson itself
        suggestion = replace(suggestion, fingerprint=fingerprint("promote", name))
    return replace(suggestion, to=promotion.suggested_home(stored.lesson, stored.project))


FEATURE = Feature(commands=[Command(PromoteTo, promote, fresh=["lessons"])])
