"""Stored sightings of signals. `fixes` builds on them."""

import zlib
from collections.abc import Iterable, Sequence

import msgspec
from msgspec.structs import astuple

from learnctl_learning.signals.detector import Trail, detect, noteworthy
from learnctl_learning.signals.signal import SESSIONS_FOR_A_HABIT, Commands, Group, Kind, Signal
from learnctl_learning.transcripts.steps import Step
from learnctl_state.database import to_json
from learnctl_state.store import Store

_COLUMNS = ", ".join(Signal.__struct_fields__)
_INSERT = (
    f"INSERT INTO signals (project, {_COLUMNS}) VALUES (?{', ?' * len(Signal.__struct_fields__)})"
)
_IN = "IN (SELECT value FROM json_each(?))"
_trail = msgspec.json.Decoder(Trail)
_commands = msgspec.json.Decoder(Commands)


def record(store: Store, project: str, steps: Sequence[Step]) -> list[Signal]:
    """Find and store what the newly stored steps of one session show."""
    db, last = store.db, steps[-1]
    sql = "SELECT trail FROM trails WHERE project = ? AND session = ?"
    trail = _trail.decode(db.value(sql, project, last.session) or b"{}")
    found = detect(trail, steps)
    sql = "INSERT OR REPLACE INTO trails VALUES (?, ?, ?, ?)"
    db.run(sql, project, last.session, last.id, msgspec.json.encode(trail))
    db.run_many(
        _INSERT,
        [(project, *astuple(s)[:-1], s.commands and to_json(s.commands)) for s in found.signals],
    )
    db.run_many(
        "INSERT OR REPLACE INTO successes VALUES (?, ?, ?, ?, ?)",
        [
            (project, program, _checksum(form), session, at)
            for (program, form, session), at in found.successes.items()
        ],
    )
    return found.signals


def select(store: Store, where: str, *params: object) -> list[Signal]:
    """Sightings as they are stored, in the order of their steps."""
    sql = f"SELECT {_COLUMNS} FROM signals WHERE {where} ORDER BY step"
    found = [Signal(*row) for row in store.db.run(sql, *params)]
    for signal in found:
        if isinstance(stored := signal.commands, str):
            signal.commands = _commands.decode(stored)
    return found


def at_steps(store: Store, steps: Sequence[int]) -> list[Signal]:
    return select(store, f"step {_IN}", to_json(steps)) if steps else []


def among(store: Store, project: str, steps: Iterable[Step]) -> list[Signal]:
    """The signals in these steps, in order. A habit is one only if it recurs in the project."""
    found = select(store, f"step {_IN}", to_json([step.id for step in steps]))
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


def corrections(store: Store, project: str, *, skill: str | None = None) -> list[Signal]:
    """All of a project's, or those made while a skill ran or just after."""
    where = "project = ?1 AND kind = 'correction' AND (?2 IS NULL OR skill = ?2)"
    return select(store, where, project, skill)


def corrected_sessions(store: Store, project: str) -> set[str]:
    sql = "SELECT DISTINCT session FROM signals WHERE project = ? AND kind = 'correction'"
    return set(store.db.column(sql, project))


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
    return noteworthy(select(store, where, project, kind, least))


def last_worked(store: Store, project: str, program: str, form: str) -> float:
    sql = "SELECT max(at) FROM successes WHERE project = ? AND program = ? AND form = ?"
    return float(store.db.value(sql, project, program, _checksum(form)) or 0)


def forget_matching(store: Store, where: str, *params: object) -> None:
    """Delete sightings, such as by `uuid` or by text, and all that their sessions carry over."""
    sessions = f"SELECT session FROM signals WHERE {where}"
    store.db.run(f"DELETE FROM trails WHERE session IN ({sessions})", *params)
    store.db.run(f"DELETE FROM signals WHERE {where}", *params)


def purge(store: Store, project: str, before: float) -> None:
    """Delete the old rows that do not go with their steps."""
    old = "project = ? AND at < ?"
    store.db.run(f"DELETE FROM signals WHERE kind IN ('fix', 'failure') AND {old}", project, before)
    store.db.run(f"DELETE FROM successes WHERE {old}", project, before)


def _checksum(form: str) -> int:
    return zlib.crc32(form.encode())
