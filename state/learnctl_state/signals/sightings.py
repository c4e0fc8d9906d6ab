"""Stored sightings of signals."""

from collections.abc import Iterable, Sequence

import msgspec
from msgspec.structs import astuple

from learnctl_learning.mistakes.failure import Failure
from learnctl_learning.signals.detector import Trail, detect, noteworthy
from learnctl_learning.signals.signal import SESSIONS_FOR_A_HABIT, Group, Kind, Signal, sighting
from learnctl_learning.steps.steps import Step
from learnctl_state.database import to_json
from learnctl_state.store import Store
from learnctl_state.transcripts import turns

_COLUMNS = ", ".join(Signal.__struct_fields__)
_INSERT = (
    f"INSERT INTO signals (project, {_COLUMNS}) VALUES (?{', ?' * len(Signal.__struct_fields__)})"
)
_IN = "IN (SELECT value FROM json_each(?))"
_trail = msgspec.json.Decoder(Trail)


def record(store: Store, project: str, steps: Sequence[Step]) -> list[Signal]:
    """Find and store what the newly stored steps of one session show."""
    db, last = store.db, steps[-1]
    sql = "SELECT trail FROM trails WHERE project = ? AND session = ?"
    trail = _trail.decode(db.value(sql, project, last.session) or b"{}")
    found = detect(trail, steps)
    sql = "INSERT OR REPLACE INTO trails VALUES (?, ?, ?, ?)"
    db.run(sql, project, last.session, last.id, msgspec.json.encode(trail))
    db.run_many(_INSERT, [(project, *astuple(signal)) for signal in found])
    return found


def add_cures(store: Store, project: str, cured: Iterable[tuple[Step, Failure]]) -> None:
    """Mark the stored steps in which a changed command worked, for passes to look at."""
    for step, failure in cured:
        marked = "SELECT 1 FROM signals WHERE step = ? AND +kind = 'fix'"
        if step.id and not store.db.value(marked, step.id):
            signal = sighting("fix", step, failure.key, failure.summary)
            store.db.run(_INSERT, project, *astuple(signal))
            turns.count_signals(store, project, step.session, 1)


def _select(store: Store, where: str, *params: object) -> list[Signal]:
    """Sightings as they are stored, in the order of their steps."""
    sql = f"SELECT {_COLUMNS} FROM signals WHERE {where} ORDER BY step"
    return [Signal(*row) for row in store.db.run(sql, *params)]


def at_steps(store: Store, steps: Sequence[int]) -> list[Signal]:
    return _select(store, f"step {_IN}", to_json(steps)) if steps else []


def among(store: Store, project: str, steps: Iterable[Step]) -> list[Signal]:
    """The signals in these steps, in order. A habit is one only if it recurs in the project."""
    found = _select(store, f"step {_IN}", to_json([step.id for step in steps]))
    sql = (
        "SELECT kind, key, count(DISTINCT session) FROM signals WHERE project = ?1 AND kind = ?2"
        " AND (?2 = 'preference' OR key IN (SELECT value FROM json_each(?3))) GROUP BY key"
    )
    sessions = {
        (kind, key): number
        for wanted in {signal.kind for signal in found}
        for kind, key, number in store.db.run(sql, project, wanted, to_json([s.key for s in found]))
    }
    kept = [signal for group in noteworthy(found, sessions) for signal in group.sightings]
    return sorted(kept, key=lambda signal: signal.step)


def corrections(store: Store, project: str) -> list[Signal]:
    return _select(store, "project = ? AND kind = 'correction'", project)


def has_any(store: Store, project: str) -> bool:
    return bool(store.db.value("SELECT 1 FROM signals WHERE project = ? LIMIT 1", project))


def is_correction(store: Store, step: int) -> bool:
    sql = "SELECT 1 FROM signals WHERE step = ? AND +kind = 'correction'"
    return bool(store.db.value(sql, step))


def count_corrections(store: Store, project: str) -> dict[str, int]:
    """By session."""
    sql = "SELECT session, count(*) FROM signals WHERE project = ? AND kind = 'correction'"
    return dict(store.db.run(f"{sql} GROUP BY session", project))


def cures_under(store: Store, project: str, skills: Sequence[str], since: float) -> list[Signal]:
    """Where a failure was got past while one of these skills ran."""
    where = f"project = ? AND kind = 'fix' AND skill {_IN} AND at >= ?"
    return _select(store, where, project, to_json(skills), since)


def recurring(store: Store, project: str, kind: Kind) -> list[Group]:
    """What was seen in enough sessions to be a habit, the most repeated first.

    `requests.usual_skill` tells which skill ran before a group of requests.
    """
    where = (
        "project = ?1 AND kind = ?2 AND key IN (SELECT key FROM signals WHERE project = ?1"
        " AND kind = ?2 GROUP BY key HAVING count(DISTINCT session) >= ?3)"
    )
    # A preference is judged against its alternatives, however rare they are.
    least = 1 if kind == "preference" else SESSIONS_FOR_A_HABIT
    return noteworthy(_select(store, where, project, kind, least))
