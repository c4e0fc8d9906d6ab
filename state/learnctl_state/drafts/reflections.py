"""Which sessions are due for reflection. Each is reflected on once, as its offset records."""

from learnctl_learning.steps.steps import Step
from learnctl_state.runs import chunks
from learnctl_state.runs.chunks import Chunk, Span
from learnctl_state.settings import Settings
from learnctl_state.signals import sightings
from learnctl_state.store import Store
from learnctl_state.transcripts import turns
from learnctl_state.transcripts.turns import Session

NAME = "reflect"
LAST_STEPS = 3000


def due(store: Store, settings: Settings, project: str, since: float) -> list[Session]:
    """Of the sessions that were active after `since`. The newest first."""
    done, corrected = chunks.begun(store, NAME), sightings.count_corrections(store, project)
    return [
        each
        for each in turns.sessions_of(store, project, since=since)
        if each.session not in done
        and (each.tool_calls >= settings.reflect_tool_calls or each.session in corrected)
    ]


def claim(store: Store, settings: Settings, project: str, session: str) -> bool:
    """Mark a session as reflected on, if it is due. It is on disk before anyone is asked."""
    found = [each for each in due(store, settings, project, 0) if each.session == session]
    if found:
        span = Span(session, 0, found[0].last_step)
        with store.db.transaction(durable=True):
            chunks.advance(store, Chunk(NAME, project, [span], [], more=False, history=False))
    return bool(found)


def steps_of(store: Store, project: str, session: str) -> list[Step]:
    return turns.last_of_session(store, project, session, LAST_STEPS)
