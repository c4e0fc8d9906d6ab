"""The calls that met a guard."""

import time
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import astuple

from learnctl_state.guards.checking import NOTES, STOPS, Stop, read_lines
from learnctl_state.guards.guards import Kept
from learnctl_state.guards.past import was_objected_to
from learnctl_state.store import Store

OVERRIDES_TO_FLAG = 3
_NOTES_SECONDS = 7 * 86_400


class Record(NamedTuple):
    """What one guard has done."""

    stopped: int
    """Calls, or ends of turns."""
    sessions: int
    overridden: int
    """The sessions in which the agent went on, and the person did not object."""

    @property
    def flagged(self) -> bool:
        return self.overridden >= OVERRIDES_TO_FLAG and 2 * self.overridden > self.sessions


def take_in(store: Store) -> None:
    """Store what the checks have noted since the last time."""
    noted = store.paths.run / STOPS
    try:
        taken = noted.replace(noted.with_suffix(".taken"))
    except FileNotFoundError:
        return
    rows = [astuple(stop) for stop in read_lines(taken, Stop)]
    taken.unlink()
    store.db.run_many("INSERT INTO stops VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def remove_old_notes(run: Path) -> None:
    for file in run.glob(f"{NOTES}/*"):
        if file.stat().st_mtime < time.time() - _NOTES_SECONDS:
            file.unlink()


def record_of(store: Store, kept: Kept, since: float = 0) -> Record:
    sql = (
        "SELECT project, session, sum(stopped), min(CASE WHEN NOT stopped THEN at END) FROM stops"
        " WHERE guard IN (?, ?) AND CASE home WHEN 'global' THEN home ELSE project END = ?"
        " AND at >= ? GROUP BY project, session"
    )
    rows = store.db.run(sql, kept.id, kept.id_as_shared, kept.project, since).fetchall()
    overridden = sum(
        went_on is not None and not was_objected_to(store, project, session, went_on)
        for project, session, _, went_on in rows
    )
    return Record(sum(row[2] for row in rows), len(rows), overridden)
