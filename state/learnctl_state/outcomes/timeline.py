"""Sessions, mistakes and spend by local day, week or month."""

from collections.abc import Sequence
from datetime import date, timedelta

from learnctl_protocol.messages.report import Period, Unit
from learnctl_state.clock import DAY
from learnctl_state.database import IN_PROJECTS, to_json
from learnctl_state.store import Store

_WITHIN = f"{IN_PROJECTS} AND at >= ?2"

_LONGEST = 3 * 365 * DAY  # so that one record with a wild date cannot flatten the chart
_SESSIONS = f"""
    SELECT min(at), sum(corrections), sum(repeats)
    FROM (SELECT *, first_at AS at FROM sessions JOIN mistakes USING (project, session))
    WHERE {_WITHIN} AND at <= ?3 GROUP BY session
"""


def periods(
    store: Store, projects: Sequence[str] | None, since: float
) -> tuple[Unit, list[Period]]:
    """Every period from the first with any activity to the last, empty ones included."""
    now = store.clock()
    within = (to_json(projects), max(since, now - _LONGEST), now + DAY)
    sessions = store.db.run(_SESSIONS, *within).fetchall()
    calls = store.db.run(
        f"SELECT at, usd FROM calls WHERE {_WITHIN} AND at <= ?3", *within
    ).fetchall()
    times = [row[0] for row in (*sessions, *calls)]
    if not times:
        return "day", []
    first = date.fromtimestamp(min(times))
    days = (date.fromtimestamp(max(times)) - first).days
    unit: Unit = "day" if days < 14 else "week" if days < 26 * 7 else "month"
    starts = (_start(first + timedelta(day), unit) for day in range(days + 1))
    found = {start: Period(start.isoformat()) for start in starts}
    for at, corrections, repeats in sessions:
        period = found[_start(date.fromtimestamp(at), unit)]
        period.sessions += 1
        period.corrections += corrections
        period.repeats += repeats
    for at, usd in calls:
        found[_start(date.fromtimestamp(at), unit)].usd += usd
    return unit, list(found.values())


def _start(day: date, unit: Unit) -> date:
    return {"day": day, "week": day - timedelta(day.weekday()), "month": day.replace(day=1)}[unit]
