"""What the scheduler remembers, in wall-clock time, so that it survives sleep and restarts."""

from msgspec import Struct

from learnctl_state.store import Store

FOREVER = 253_402_214_400.0  # the year 9999; JSON has no infinity


class Attempt(Struct):
    """The last time that a pass was tried for a project."""

    name: str
    project: str
    at: float
    outcome: str
    reason: str | None
    detail: str
    finished_at: float | None
    more: bool
    failures: int
    retry_at: float


class BackendPause(Struct):
    reason: str
    until: float
    settings: str
    """A fingerprint of the model settings: changing them ends the pause."""


def last_attempt(store: Store, name: str, project: str) -> Attempt | None:
    sql = "SELECT * FROM schedule WHERE name = ? AND project = ?"
    attempt = store.db.one(Attempt, sql, name, project)
    if attempt and (ahead := attempt.at - store.clock()) > 0:
        # The clock was set back. Waits run from now, rather than from a time that may be years off.
        attempt.at -= ahead
        attempt.retry_at -= ahead
        attempt.finished_at = attempt.finished_at and attempt.finished_at - ahead
        save(store, attempt)
    return attempt


def save(store: Store, attempt: Attempt) -> None:
    store.db.insert("schedule", attempt, replace=True)


def paused_until(store: Store) -> float | None:
    until = store.db.get("paused_until", float)
    return until if until and until > store.clock() else None


def pause(store: Store, until: float | None) -> None:
    """None resumes."""
    store.db.put("paused_until", until)
