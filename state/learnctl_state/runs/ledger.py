"""What was spent, and how many runs called a model.

A call is entered before it is made, at the most that it can cost, and corrected when its usage is
known. So a crash can only overstate the spend, and a failed run still counts.
"""

from collections.abc import Sequence
from typing import NamedTuple

from learnctl_protocol.messages.report import Spend
from learnctl_state.clock import DAY, HOUR, local_day, local_midnight
from learnctl_state.database import IN_PROJECTS, to_json
from learnctl_state.runs.tables import SERVED_BY
from learnctl_state.store import Store

# A call is today's if it was by either the calendar then or the clock now. Changing the time zone
# or setting the clock back therefore never frees up budget.
_TODAY = "at > ?1 - 2 * 86400 AND at < ?1 + 3 * 86400 AND (at >= ?1 OR day >= ?2)"


class Cost(NamedTuple):
    tokens: int = 0
    usd: float = 0.0

    def plus(self, other: "Cost") -> "Cost":
        return Cost(self.tokens + other.tokens, self.usd + other.usd)


def spent_today(store: Store, *, passes: tuple[str, ...] | None = None) -> Cost:
    sql = f"SELECT pass, sum(tokens), sum(usd) FROM calls WHERE {_TODAY} GROUP BY pass"
    rows = [row for row in store.db.run(sql, *_today(store)) if passes is None or row[0] in passes]
    return Cost(sum(row[1] for row in rows), sum(row[2] for row in rows))


def by_pass(store: Store, projects: Sequence[str] | None, since: float) -> list[Spend]:
    sql = (
        "SELECT pass AS name, count(*) AS calls, sum(tokens) AS tokens, sum(usd) AS usd FROM calls"
        f" WHERE {IN_PROJECTS} AND at >= ?2 GROUP BY pass ORDER BY usd DESC"
    )
    return store.db.rows(Spend, sql, to_json(projects), since)


def between(
    store: Store, projects: Sequence[str] | None, since: float, until: float
) -> list[tuple[float, float]]:
    """Each call's time and its cost in dollars."""
    sql = f"SELECT at, usd FROM calls WHERE {IN_PROJECTS} AND at BETWEEN ?2 AND ?3"
    return store.db.run(sql, to_json(projects), since, until).fetchall()


def calls_today(store: Store) -> int:
    return int(store.db.value(f"SELECT count(*) FROM calls WHERE {_TODAY}", *_today(store)))


def runs_today(store: Store, name: str, project: str) -> int:
    sql = f"SELECT count(DISTINCT run) FROM calls WHERE {_TODAY} AND pass = ?3 AND project = ?4"
    return int(store.db.value(sql, *_today(store), name, project))


def calls_in_five_hours(store: Store, backend: str) -> int:
    sql = "SELECT count(*) FROM calls WHERE backend = ? AND at > ? AND at < ?"
    return int(store.db.value(sql, backend, store.clock() - 5 * HOUR, store.clock() + DAY))


def last_call(store: Store, name: str, project: str) -> float | None:
    sql = "SELECT coalesce(ended_at, at) FROM calls WHERE pass = ? AND project = ? ORDER BY id DESC"
    last: float | None = store.db.value(f"{sql} LIMIT 1", name, project)
    return last


def reserve(
    store: Store, run: str, name: str, project: str, backend: str, model: str, most: Cost
) -> int:
    now = store.clock()
    row = (run, now, local_day(now), name, project, backend, model, *most)
    with store.db.transaction(durable=True):
        sql = "INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)"
        return store.db.run(sql, *row).lastrowid or 0


def settle(store: Store, call: int, actual: Cost) -> None:
    sql = "UPDATE calls SET tokens = ?, usd = ?, ended_at = ? WHERE id = ?"
    store.db.run(sql, *actual, store.clock(), call)


def served_by(store: Store, name: str) -> str:
    return (SERVED_BY.get(store.db) or {}).get(name, name)


def note_served_by(store: Store, name: str, model: str) -> None:
    SERVED_BY.put(store.db, (SERVED_BY.get(store.db) or {}) | {name: model})


def _today(store: Store) -> tuple[float, str]:
    return local_midnight(store.clock()), local_day(store.clock())
