"""Moving a draft or a lesson to another home."""

from learnctl_learning.items import ItemId
from learnctl_protocol.errors import Refusal
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import destinations, lessons
from learnctl_state.proposals import proposals
from learnctl_state.review import copies, held
from learnctl_state.settings import Settings


def stage(changes: Changes, settings: Settings, item: ItemId, to: str | None) -> str:
    """Without `to`, it goes to the home that it suggests. Returns the home."""
    store = changes.store
    waiting = proposals.last_about(store, item)
    waiting = waiting if waiting and waiting.is_open else None
    suggestion = held.of(store, item).suggestion(waiting.suggestions if waiting else ())
    if suggestion is None:
        raise Refusal(f"{item.name} is gone.")
    stored = lessons.get(store, *item)
    usual = suggestion.intent.home() or (stored and destinations.suggested(stored))
    home = destinations.named(to or usual or "memory")
    intent = suggestion.intent.toward(home)
    assert intent, "a draft or a lesson can have any home"

    intent.stage(changes, item.project)
    changes.effects += intent.effects(item.project)
    if waiting:
        changes.on_commit(proposals.move, waiting, "withdrawn")
    if not stored or stored.lesson.status == "pending":  # an undo rules out no lesson in use
        changes.fingerprints.append(suggestion.fingerprint)
    copies.retire(changes, settings, item.project, keep=waiting.id if waiting else 0)
    return home
