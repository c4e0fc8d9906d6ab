"""When a lesson was seen or said, and whether the agent had been told by then."""

from math import inf
from typing import NamedTuple

from learnctl_learning.lessons.confidence import Record
from learnctl_learning.lessons.lesson import Lesson
from learnctl_state.database import to_json
from learnctl_state.lessons import evidence
from learnctl_state.store import Store

# One sighting per session. The agent doing what it was just told to is no sighting.
_SIGHTINGS = """
    SELECT against, session, max(at) FROM evidence AS e
    WHERE project = ? AND item = ? AND (speaker = 'user' OR NOT EXISTS (
        SELECT 1 FROM deliveries AS d
        WHERE d.session = e.session AND d.project = e.project AND d.item = e.item))
    GROUP BY against, session
"""
_SAID = """
    SELECT DISTINCT session, uuid, at FROM evidence
    WHERE project = ? AND item = ? AND speaker = 'user' AND NOT against
"""
# A lesson that is recalled by the very message that repeats it came too late for that message.
_TOLD = """
    SELECT session, min(at + iif(channel = 'briefing', 0, 10)) FROM deliveries
    WHERE project = ? AND item = ? AND session IN (SELECT value FROM json_each(?)) GROUP BY session
"""


class Saying(NamedTuple):
    """One message in which the person said a lesson."""

    at: float
    session: str
    uuid: str
    unheeded: bool
    """The session had been told the lesson, or an instruction file already said it."""


def of(store: Store, project: str, lesson: Lesson) -> list[Saying]:
    """The oldest first."""
    owners = evidence.owners(project, lesson)
    said = {row for owner in owners for row in store.db.run(_SAID, *owner)}
    if not said:
        return []
    sessions = to_json([session for session, _, _ in said])
    told = [row for owner in owners for row in store.db.run(_TOLD, *owner, sessions)]
    told_at = dict(sorted(told, key=lambda row: -row[1]))
    sql = "SELECT since FROM written WHERE project = ? AND item = ?"
    written_at = store.db.value(sql, project, lesson.id) or inf
    return sorted(
        Saying(
            at, session, uuid, bool(session) and at >= min(written_at, told_at.get(session, inf))
        )
        for session, uuid, at in said
    )


def record_of(store: Store, project: str, lesson: Lesson) -> Record:
    seen: dict[bool, dict[str, float]] = {False: {}, True: {}}  # by whether it speaks against
    for owner in evidence.owners(project, lesson):
        for against, session, at in store.db.run(_SIGHTINGS, *owner):
            seen[against][session] = max(at, seen[against].get(session, 0))
    said = of(store, project, lesson)
    return Record(
        sightings=list(seen[False].values()),
        contradictions=list(seen[True].values()),
        said=len({each.session for each in said}),
        unheeded=len({each.session for each in said if each.unheeded}),
        remembered=lesson.source == "remember"
        or any(each.uuid.startswith(evidence.NO_RECORD) for each in said),
    )
