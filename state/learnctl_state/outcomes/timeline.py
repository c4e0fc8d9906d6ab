"""Sessions, mistakes and spend by local day, week or month."""

from collections.abc import Sequence
from datetime import date, timedelta

from learnctl_protocol.messages.report import Period, Unit
from learnctl_state.clock import DAY
from learnctl_state.database import IN_PROJECTS, to_json
from learnctl_state.runs import ledger
from learnctl_state.store import Store
from learnctl_state.transcripts import turns

_LONGEST = 3 * 365 * DAY  # so that one record with a wild date cannot flatten the chart


def periods(
    store: Store, projects: Sequence[str] | None, since: float
) -> tuple[Unit, list[Period]]:
    """Every period from the first with any activity to the last, empty ones included."""
    now = store.clock()
    since, until = max(since, now - _LONGEST), now + DAY
    sessions = _sessions(store, projects, since, until)
    calls = ledger.between(store, projects, since, until)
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


def _sessions(
    store: Store, projects: Sequence[str] | None, since: float, until: float
) -> list[tuple[float, int, int]]:
    """When each counted session began, its corrections and its repeats, across its projects."""
    sql = f"SELECT project, session, corrections, repeats FROM mistakes WHERE {IN_PROJECTS}"
    counts = {row[:2]: row[2:] for row in store.db.run(sql, to_json(projects))}
    found: dict[str, tuple[float, int, int]] = {}
    for project, session, at in turns.beginnings(store, projects, since, until):
        if here := counts.get((project, session)):
            first, corrections, repeats = found.get(session, (at, 0, 0))
            found[session] = min(first, at), corrections + here[0], repeats + here[1]
    return list(found.values())


def _start(day: date, unit: Unit) -> date:
    return {"day": day, "week": day - timedelta(day.weekday()), "month": day.replace(day=1)}[unit]
