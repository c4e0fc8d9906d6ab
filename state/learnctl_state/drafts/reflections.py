"""Which sessions are due for reflection. Each has one, in either mode: the mark is its offset."""

from learnctl_learning.transcripts.steps import Step
from learnctl_state.runs import chunks
from learnctl_state.runs.chunks import Chunk, Span
from learnctl_state.settings import Settings
from learnctl_state.store import Store
from learnctl_state.transcripts import turns
from learnctl_state.transcripts.turns import Session

NAME = "reflect"
LAST_STEPS = 3000

_DUE = f"""
    project = ?1 AND (tool_calls >= ?2 OR session IN (
        SELECT session FROM signals WHERE project = ?1 AND kind = 'correction'))
    AND session NOT IN (SELECT session FROM offsets WHERE pass = '{NAME}' AND step > 0)
"""


def due(store: Store, settings: Settings, project: str) -> list[Session]:
    """The newest first, as far back as model passes reach."""
    where = f"{_DUE} AND last_at >= ?3 ORDER BY last_at DESC"
    since = chunks.horizon(store, settings)
    return turns.sessions(store, where, project, settings.reflect_tool_calls, since)


def claim(store: Store, settings: Settings, project: str, session: str) -> bool:
    """Mark a session as reflected on, if it is due. It is on disk before anyone is asked."""
    where = f"{_DUE} AND session = ?3"
    found = turns.sessions(store, where, project, settings.reflect_tool_calls, session)
    if found:
        span = Span(session, 0, found[0].last_step)
        with store.db.transaction(durable=True):
            chunks.advance(store, Chunk(NAME, project, [span], [], more=False, history=False))
    return bool(found)


def steps_of(store: Store, project: str, session: str) -> list[Step]:
    where = "project = ? AND session = ? ORDER BY id DESC LIMIT ?"
    return turns.select(store, where, project, session, LAST_STEPS)[::-1]
