"""The replies that a dry run paid for. The next real run takes them in place of the same calls."""

from learnctl_learning.redaction import redact
from learnctl_state.clock import DAY
from learnctl_state.runs.tables import PREVIEWS, Preview
from learnctl_state.store import Store


def keep(store: Store, project: str, name: str, replies: dict[str, str]) -> None:
    """Store a pass's replies, by the fingerprint of their question, in place of its last ones."""
    kept = {other: each for other, each in _fresh(store, project).items() if other != name}
    if safe := {mark: text for mark, text in replies.items() if redact(text) == text}:
        kept[name] = Preview(store.clock(), safe)
    PREVIEWS.put(store.db, kept or None, project)


def of(store: Store, project: str, name: str) -> dict[str, str]:
    found = _fresh(store, project).get(name)
    return found.replies if found else {}


def _fresh(store: Store, project: str) -> dict[str, Preview]:
    found = PREVIEWS.get(store.db, project) or {}
    return {name: each for name, each in found.items() if each.at > store.clock() - DAY}
