"""How many corrections and repeat mistakes each session had.

A repeat is a failure that an earlier session had too, or a correction that an earlier
session had been given too. Each counts once in a session.
"""

from collections import Counter, defaultdict
from typing import Literal, NamedTuple

from learnctl_learning.outcomes.verdicts import same_subject, subject
from learnctl_state.mistakes import mistakes
from learnctl_state.settings import Settings
from learnctl_state.signals import sightings
from learnctl_state.store import Store
from learnctl_state.transcripts import turns

# A count never falls, as it would once the signals behind it are purged.
_SAVE = """
    INSERT INTO mistakes VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET
        step = ?3, corrections = max(corrections, ?4), repeats = max(repeats, ?5)
"""


class Repeated(NamedTuple):
    kind: Literal["correction", "failure"]
    text: str
    first: str
    """The session that had it first."""
    again: dict[str, float]
    """The later sessions that had it, and when."""
    id: str = ""
    """A mistake's. One of the machine has the same in every project."""


def find(store: Store, settings: Settings, project: str) -> list[Repeated]:
    found: list[Repeated] = []
    given: dict[str, list[tuple[set[str], Repeated]]] = defaultdict(list)
    for signal in sorted(sightings.corrections(store, project), key=lambda signal: signal.at):
        about = subject(signal.summary)
        near = (each for term in sorted(about) for each in given[term])
        known = next((earlier for other, earlier in near if same_subject(about, other)), None)
        if known is None:
            found.append(Repeated("correction", signal.summary, signal.session, {}))
            for term in about:
                given[term].append((about, found[-1]))
        elif known.first != signal.session:
            known.again.setdefault(signal.session, signal.at)
    here = {each.session for each in turns.sessions_of(store, project)}
    for mistake in mistakes.listed(store, settings, project):
        if mistake.is_established:
            first = mistake.failures[0].session
            later = (each for each in mistake.failures[::-1] if each.session in here)
            again = {each.session: each.at for each in later if each.session != first}
            found.append(Repeated("failure", mistake.text, first, again, mistake.id))
    return found


def are_counted(store: Store, project: str) -> bool:
    counted = store.db.run("SELECT session, step FROM mistakes WHERE project = ?", project)
    return turns.last_steps(store, project).items() <= dict(counted).items()


def save(store: Store, project: str, found: list[Repeated]) -> None:
    repeats = Counter(session for each in found for session in each.again)
    corrections = sightings.count_corrections(store, project)
    rows = [
        (project, session, step, corrections.get(session, 0), repeats[session])
        for session, step in turns.last_steps(store, project).items()
    ]
    with store.transaction():
        store.db.run_many(_SAVE, rows)
