"""The stored steps that a chunk needs beside it for its signals to make sense."""

from collections.abc import Iterator, Sequence

from learnctl_learning.signals.signal import HABITS, Signal, grouped
from learnctl_learning.transcripts.steps import Step, by_session
from learnctl_state.lessons import remembered
from learnctl_state.runs import chunks
from learnctl_state.runs.chunks import Chunk
from learnctl_state.settings import Settings
from learnctl_state.signals import sightings
from learnctl_state.store import Store
from learnctl_state.transcripts import turns

_LEAD_IN = 4
_HABITS = 5
_EARLIER_SESSIONS = 3


def around(store: Store, settings: Settings, chunk: Chunk, marked: Sequence[Signal]) -> list[Step]:
    """The chunk, what the agent did just before it, and its habits as other sessions show them.

    Each session's steps stay together, and the oldest session comes first.
    """
    since = chunks.horizon(store, settings)
    openings = {step.session: step for step in reversed(chunk.steps)}
    more = [
        step
        for opening in openings.values()
        for step in turns.before(store, chunk.project, opening, _LEAD_IN)
        if step.by_agent
    ]
    for signal in _elsewhere(store, chunk.project, marked, since):
        more += filter(None, [turns.get(store, signal.step)])
    more = remembered.masked(store, [step for step in more if step.at >= since])
    return by_session([*more, *chunk.steps])


def _elsewhere(
    store: Store, project: str, marked: Sequence[Signal], since: float
) -> Iterator[Signal]:
    for group in grouped(signal for signal in marked if signal.kind in HABITS)[:_HABITS]:
        seen = sightings.like(store, project, group.latest, since)
        by_session = {each.session: each for each in seen if each.session not in group.sessions}
        yield from list(by_session.values())[-_EARLIER_SESSIONS:]
