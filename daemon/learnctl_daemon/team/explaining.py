"""`why`, for a shared item."""

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.team.delivery import notice, top_of
from learnctl_learning.items import ItemId
from learnctl_learning.text import clip, fold
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.outcomes import Change, Count, Explanation, Outcome, Why
from learnctl_state.history import operations
from learnctl_state.lessons import deliveries
from learnctl_state.team import approvals, repository
from learnctl_state.team.offers import Offer

_WHY_NOT = {"accepted": "", "waiting": "waiting for review", "had": "you have the same"}


def named(found: list[Offer], name: str) -> list[Offer]:
    return [each for each in found if name in (each.id, each.path)]


def with_words(found: list[Offer], text: str) -> list[Offer]:
    words = fold(text).split()
    return [each for each in found if words and all(word in fold(each.item.line) for word in words)]


async def explain(core: Core, request: Why, *, by_words: bool = False) -> Explanation | None:
    store, project = core.store, core.project(request.scope)
    cwd = "" if request.scope.project else request.scope.cwd
    found = await notice(core, project, cwd)
    meant = (with_words if by_words else named)(found, request.id)
    if not meant:
        return None
    if by_words and len(meant) > 1:
        names = clip(", ".join(each.id for each in meant), 300)
        raise Refusal(f"{len(meant)} shared items have those words.", f"Name one: {names}")
    offer = meant[0]
    top = top_of(project, cwd)
    commit = await run_sync(repository.last_commit, top, offer.path)
    source = f"commit {commit}" if commit else "which is not committed as it is"
    changed = operations.touching(store, [approvals.path_of(store, project.id, offer.item.digest)])
    return Explanation(
        id=offer.id,
        kind=f"shared {offer.item.kind}",
        project=project.id,
        project_name=project.name,
        text=offer.item.line,
        why_not=offer.conflict or _WHY_NOT.get(offer.state, offer.state),
        confidence=None,
        reasoning=[f"It comes from {offer.path}, {source}."],
        evidence=[],
        changes=[Change(o.id, o.at, o.actor, o.summary, o.undone_by, "") for o in changed],
        deliveries=deliveries.of(store, [ItemId(project.id, offer.id)]),
        outcome=Outcome("nothing_to_count", Count(), Count(), ""),
        path=str(top / offer.path),
    )
