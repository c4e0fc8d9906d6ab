"""The calls that met a guard."""

from typing import NamedTuple

from learnctl_state.guards.guards import Kept
from learnctl_state.guards.past import was_objected_to
from learnctl_state.store import Store

OVERRIDES_TO_FLAG = 3


class Tally(NamedTuple):
    stopped: int
    """Calls."""
    sessions: int
    overridden: int
    """The sessions in which the agent went on, and the person did not object."""

    @property
    def flagged(self) -> bool:
        return self.overridden >= OVERRIDES_TO_FLAG and 2 * self.overridden > self.sessions


def record(
    store: Store, kept: Kept, project: str, session: str, agent: str, *, stopped: bool
) -> None:
    row = (project, kept.project, kept.id, session, agent, store.clock(), stopped)
    store.soon(lambda: store.db.run("INSERT INTO stops VALUES (?, ?, ?, ?, ?, ?, ?, 1)", *row))


def was_heard(store: Store, kept: Kept, session: str, agent: str) -> bool:
    sql = "SELECT 1 FROM stops WHERE session = ? AND guard = ? AND agent = ? AND home = ? AND heard"
    return bool(store.db.value(sql, session, kept.id, agent, kept.project))


def unhear(store: Store, session: str) -> None:
    sql = "UPDATE stops SET heard = 0 WHERE session = ? AND agent = ''"
    store.soon(lambda: store.db.run(sql, session))


def tally(store: Store, kept: Kept, since: float = 0) -> Tally:
    sql = (
        "SELECT project, session, sum(stopped), min(CASE WHEN NOT stopped THEN at END) FROM stops"
        " WHERE guard = ?1 AND at >= ?3 AND CASE home WHEN 'global' THEN home ELSE project END = ?2"
        " GROUP BY project, session"
    )
    rows = store.db.run(sql, kept.id, kept.project, since).fetchall()
    overridden = sum(
        went_on is not None and not was_objected_to(store, project, session, went_on)
        for project, session, _, went_on in rows
    )
    return Tally(sum(row[2] for row in rows), len(rows), overridden)
