"""What each session was told."""

from collections.abc import Iterable
from typing import Literal

from learnctl_state.store import Store

Channel = Literal["briefing", "prompt", "failure", "skill"]


def record(store: Store, session: str, channel: Channel, items: Iterable[tuple[str, str]]) -> None:
    """Each item is its project and its id."""
    now = store.clock()
    with store.db.transaction():
        store.db.run_many(
            "INSERT OR IGNORE INTO deliveries VALUES (?, ?, ?, ?, ?)",
            ((session, project, item, channel, now) for project, item in items),
        )


def given(store: Store, session: str) -> set[tuple[str, str]]:
    return set(store.db.run("SELECT project, item FROM deliveries WHERE session = ?", session))
