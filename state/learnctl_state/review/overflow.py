"""What could still be approved, but has no place in the review queue."""

from collections.abc import Iterator

from learnctl_protocol.messages.review import HeldView
from learnctl_state.mistakes import mistakes
from learnctl_state.mistakes.intents import TellMistake
from learnctl_state.proposals import proposals
from learnctl_state.review import held, queue
from learnctl_state.settings import Settings
from learnctl_state.store import Store


def listed(store: Store, settings: Settings, project: str) -> Iterator[HeldView]:
    for item, title, reason in queue.unqueued(store, project):
        yield HeldView(item.name, item.kind, project, reason, title)
    seen = {mark for each in proposals.queued(store, [project]) for mark in each.fingerprints}
    for proposal in reversed(proposals.lapsed(store, project)):
        mark = proposal.latest.fingerprint
        settled = mark in seen or store.ruled_out.has("item", mark)
        if settled or isinstance(proposal.latest.intent, TellMistake):
            continue
        seen.add(mark)
        if not (held.behind(store, proposal) or queue.has_nothing_left(store, proposal)):
            why = "expired" if proposal.state == "expired" else "no_room"
            yield HeldView(str(proposal.id), proposal.latest.kind, project, why, proposal.title)
    for mistake in mistakes.own(store, settings, project):
        if mistake.question and mistake.question.fingerprint not in seen:
            yield HeldView(mistake.id, "fix", project, "no_room", mistake.text)
