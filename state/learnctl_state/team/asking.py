"""The one proposal in which a project's shared items wait."""

from collections.abc import Sequence

from learnctl_learning.text import clip, count
from learnctl_state.proposals import proposals
from learnctl_state.proposals.proposals import Proposal
from learnctl_state.proposals.suggestion import Suggestion, staged
from learnctl_state.store import Store
from learnctl_state.team import approvals
from learnctl_state.team.approvals import AcceptShared
from learnctl_state.team.offers import Offer
from learnctl_state.team.repository import Offered

TARGET = "shared items"
_DOUBT = "This is text from the repository, and not your own words."


def is_open(store: Store, project: str) -> bool:
    return bool(proposals.open_for(store, project, TARGET))


def update(store: Store, project: str, offered: Offered, offers: Sequence[Offer]) -> None:
    """Bring the proposal up to date with a checkout.

    Items that wait for another branch stay in it, so that switching branches asks nothing anew.
    """
    earlier, accepted = proposals.open_for(store, project, TARGET), approvals.of(store, project)
    asked = {digest: intent for each in earlier for digest, intent in _asked(each).items()}
    wanted = {
        digest: intent
        for digest, intent in asked.items()
        if intent.place != offered.place
        and not (digest in offered.items or digest in offered.withdrawn or digest in accepted)
    }
    waiting = {offer.item.digest: offer for offer in offers if offer.state == "waiting"}
    wanted |= {d: asked.get(d) or AcceptShared(o.item, offered.place) for d, o in waiting.items()}
    lapsed = (each for each in proposals.lapsed(store, project) if each.target == TARGET)
    if wanted.keys() == asked.keys() or (
        not earlier and any(wanted.keys() <= _asked(each).keys() for each in lapsed)
    ):
        return
    with store.transaction():
        for each in earlier:
            proposals.move(store, each, "merged" if wanted else "withdrawn")
        if wanted:
            suggestions = _suggestions(project, list(wanted.values()), list(waiting.values()))
            proposals.add(store, suggestions, staged(store, suggestions))


def _asked(proposal: Proposal) -> dict[str, AcceptShared]:
    intents = (each.intent for each in proposal.suggestions)
    return {each.shared.digest: each for each in intents if isinstance(each, AcceptShared)}


def _suggestions(
    project: str, intents: list[AcceptShared], offers: list[Offer]
) -> list[Suggestion]:
    lines = clip("; ".join(each.shared.line for each in intents), 200)
    title = f"Accept {count(len(intents), 'item')} that the team shares: {lines}"
    conflicts = (
        f"{each.id} will not be told: {each.conflict}." for each in offers if each.conflict
    )
    reason = " ".join(["`learnctl share` can accept or reject them one by one.", *conflicts])
    return [
        Suggestion(
            intent=intent,
            kind="judgement",
            actor="share",
            project=project,
            target=TARGET,
            title=title if intent is intents[-1] else "",
            fingerprint=approvals.mark(project, intent.shared.digest),
            reason=reason if intent is intents[-1] else "",
            doubt=_DOUBT if intent is intents[-1] else "",
        )
        for intent in intents
    ]
