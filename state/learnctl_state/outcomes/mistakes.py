"""How many corrections and repeat mistakes each session had.

A repeat is a failure that an earlier session had found a fix for, or a correction that an earlier
session had been given too. Each counts once in a session.
"""

from collections import Counter, defaultdict
from typing import NamedTuple

from learnctl_learning.mistakes.fixes import FixKey, as_code, quoted
from learnctl_learning.outcomes.verdicts import same_subject, subject
from learnctl_learning.signals.signal import Signal
from learnctl_state.signals import sightings
from learnctl_state.store import Store

_UNCOUNTED = """
    SELECT 1 FROM sessions AS s LEFT JOIN mistakes AS m USING (project, session)
    WHERE project = ? AND m.step IS NOT s.last_step LIMIT 1
"""
# A count never falls, as it would once the signals behind it are purged.
_SAVE = """
    INSERT INTO mistakes VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET
        step = ?3, corrections = max(corrections, ?4), repeats = max(repeats, ?5)
"""


class Mistake(NamedTuple):
    first: Signal
    """The correction as it was first given, or the fix as it was first found."""
    again: dict[str, float]
    """The later sessions that had it, and when."""

    @property
    def text(self) -> str:
        if commands := self.first.commands:
            return f"{as_code(quoted(commands.failed))}: {commands.error}"
        return self.first.summary


def find(store: Store, project: str) -> list[Mistake]:
    found: list[Mistake] = []
    where = "project = ? AND kind IN ('correction', 'fix', 'failure')"
    fixed: dict[tuple[str, str], Mistake] = {}
    given: dict[str, list[tuple[set[str], Mistake]]] = defaultdict(list)
    for signal in sorted(sightings.select(store, where, project), key=lambda signal: signal.at):
        known = None
        if signal.kind == "fix":
            fixed.setdefault(FixKey.parse(signal.key)[:2], Mistake(signal, {}))
        elif signal.kind == "failure":
            known = fixed.get((signal.key, signal.summary)) or fixed.get((signal.key, ""))
        else:
            about = subject(signal.summary)
            near = (each for term in sorted(about) for each in given[term])
            known = next((mistake for other, mistake in near if same_subject(about, other)), None)
            if known is None:
                found.append(Mistake(signal, {}))
                for term in about:
                    given[term].append((about, found[-1]))
        if known and known.first.session != signal.session:
            known.again.setdefault(signal.session, signal.at)
    return [*found, *fixed.values()]


def are_counted(store: Store, project: str) -> bool:
    return not store.db.value(_UNCOUNTED, project)


def save(store: Store, project: str, found: list[Mistake]) -> None:
    db = store.db
    repeats = Counter(session for mistake in found for session in mistake.again)
    sql = "SELECT session FROM signals WHERE project = ? AND kind = 'correction'"
    corrections = Counter(db.column(sql, project))
    sessions = db.run("SELECT session, last_step FROM sessions WHERE project = ?", project)
    rows = [(project, s, step, corrections[s], repeats[s]) for s, step in sessions]
    with db.transaction():
        db.run_many(_SAVE, rows)
