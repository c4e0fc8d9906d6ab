"""What the scheduler remembers, in wall-clock time, so that it survives sleep and restarts."""

from msgspec import Struct

from learnctl_state.clock import local_midnight
from learnctl_state.runs.tables import BACKEND_PAUSE, DROPPED, PAUSED_UNTIL, BackendPause
from learnctl_state.store import Store

FOREVER = 253_402_214_400.0  # the year 9999; JSON has no infinity


class Attempt(Struct):
    """The last time that a pass was tried for a project."""

    name: str
    project: str
    at: float
    outcome: str = ""
    reason: str | None = None
    detail: str = ""
    finished_at: float | None = None
    more: bool = False
    failures: int = 0
    retry_at: float = 0


def last_attempt(store: Store, name: str, project: str) -> Attempt | None:
    sql = "SELECT * FROM schedule WHERE name = ? AND project = ?"
    return store.db.one(Attempt, sql, name, project)


def stuck(store: Store) -> list[Attempt]:
    """The passes that keep failing, the latest first."""
    sql = "SELECT * FROM schedule WHERE failures >= 3 AND outcome = 'failed' ORDER BY at DESC"
    return store.db.rows(Attempt, sql)


def over_budget(store: Store) -> list[Attempt]:
    """The passes that were last skipped for the budget, today."""
    sql = "SELECT * FROM schedule WHERE reason = 'budget' AND at >= ? ORDER BY at DESC"
    return store.db.rows(Attempt, sql, local_midnight(store.clock()))


def follow_clock(store: Store) -> None:
    """If the clock was set back, waits run from now, and not from a time that may be years off."""
    store.db.run(
        "UPDATE schedule SET at = ?1, retry_at = retry_at - (at - ?1),"
        " finished_at = finished_at - (at - ?1) WHERE at > ?1",
        store.clock(),
    )


def save(store: Store, attempt: Attempt) -> None:
    store.db.insert("schedule", attempt, replace=True)


def paused_until(store: Store) -> float | None:
    until = PAUSED_UNTIL.get(store.db)
    return until if until and until > store.clock() else None


def pause(store: Store, until: float | None) -> None:
    """None resumes."""
    PAUSED_UNTIL.put(store.db, until)


def backend_pause(store: Store) -> BackendPause | None:
    return BACKEND_PAUSE.get(store.db)


def pause_backend(store: Store, pause: BackendPause | None) -> None:
    """None resumes."""
    BACKEND_PAUSE.put(store.db, pause)


def dropped_in_a_row(store: Store, model: str) -> int:
    return (DROPPED.get(store.db) or {}).get(model, 0)


def count_dropped(store: Store, model: str, failed: int, kept: int) -> None:
    if failed or kept:
        DROPPED.put(store.db, None if kept else {model: dropped_in_a_row(store, model) + failed})
