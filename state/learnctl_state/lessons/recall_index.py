"""Finding the lessons that match a prompt, in a time that does not grow with the library.

The index only nominates: the prompt's rarest words pick a few lessons for `relevance` to judge.
"""

import zlib

import msgspec

from learnctl_learning.lessons import relevance
from learnctl_learning.lessons.briefing import Note
from learnctl_learning.lessons.lesson import Lesson
from learnctl_state.database import to_json
from learnctl_state.lessons import lessons
from learnctl_state.lessons.lessons import UNHIDDEN, Stored
from learnctl_state.store import Store

_COMMON = 200  # a word that more lessons have than this tells none of them apart
_ENTRIES = 1000
_CANDIDATES = 8
_UNHEEDED = "json_extract(standing, '$.unheeded')"
_PREFACE = f"""
    CASE WHEN {_UNHEEDED} THEN '(the user keeps having to say this) '
    WHEN briefed THEN '' ELSE '(tentative: the user said this once) ' END
"""

_FREQUENCIES = """
    SELECT (SELECT count(*) FROM (SELECT 1 FROM cues WHERE cue = value LIMIT ?2)), value
    FROM json_each(?1) ORDER BY 1
"""
_NOMINEES = f"""
    SELECT project, id, kind, {_PREFACE} || line, rank, lessons.lesson FROM (
        SELECT lesson, sum(share) AS held FROM cues WHERE cue IN (SELECT value FROM json_each(?2))
        GROUP BY lesson HAVING count(*) > 1 OR held > 0.25
    ) AS found CROSS JOIN lessons ON number = found.lesson
    WHERE delivered AND project IN (?1, 'global') AND {UNHIDDEN} AND NOT EXISTS (
        SELECT 1 FROM deliveries AS d
        WHERE session = ?3 AND d.project = lessons.project AND item = lessons.id
            AND NOT (channel = 'briefing' AND {_UNHEEDED}))
    ORDER BY held DESC, rank DESC LIMIT ?4
"""
_ALIKE = f"""
    SELECT project, id FROM (
        SELECT lesson, sum(share) * count(*) AS held FROM cues
        WHERE cue IN (SELECT value FROM json_each(?2)) GROUP BY lesson ORDER BY held DESC LIMIT 20
    ) AS found CROSS JOIN lessons ON number = found.lesson
    WHERE delivered AND project IN (?1, 'global') AND {UNHIDDEN} ORDER BY held DESC
"""
_lesson = msgspec.json.Decoder(Lesson)


def index(store: Store, project: str, number: int, lesson: Lesson) -> None:
    store.db.run("DELETE FROM cues WHERE lesson = ?", number)
    if lesson.status == "active":
        shares = relevance.profile(lesson).shares
        rows = ((_checksum(project, cue), number, share) for cue, share in shares.items())
        store.db.run_many("INSERT OR IGNORE INTO cues VALUES (?, ?, ?)", rows)


def has(store: Store, number: int) -> bool:
    return bool(store.db.value("SELECT 1 FROM cues WHERE lesson = ? LIMIT 1", number))


def matching(store: Store, project: str, session: str, prompt: str, limit: int) -> list[Note]:
    """The best lessons for a prompt, among those that the session has not been told.

    A briefed rule that the person keeps having to repeat is given once more.
    """
    sentences = relevance.sentences(prompt)
    words = {cue for sentence in sentences for cue in sentence.cues}
    asked = [_checksum(scope, word) for scope in (project, "global") for word in words]
    rarest, room = [], _ENTRIES
    for holders, cue in store.db.run(_FREQUENCIES, to_json(asked), _COMMON + 1):
        room -= holders
        if 0 < holders <= _COMMON and room >= 0:
            rarest.append(cue)
    rows = store.db.run(_NOMINEES, project, to_json(rarest), session, max(_CANDIDATES, limit))
    judged = [
        (relevance.relevance(relevance.profile(_lesson.decode(lesson)), sentences), Note(*item))
        for *item, lesson in rows
    ]
    judged.sort(key=lambda pair: (-pair[0], -pair[1].rank))
    return [item for score, item in judged[:limit] if score]


def alike(store: Store, project: str, lesson: Lesson) -> list[Stored]:
    """The lessons in force that have the most words in common with one."""
    cues = relevance.profile(lesson).shares
    asked = [_checksum(scope, cue) for scope in (project, "global") for cue in cues]
    rows = store.db.run(_ALIKE, project, to_json(asked)).fetchall()
    return [found for row in rows if (found := lessons.get(store, *row))]


def _checksum(project: str, cue: str) -> int:
    return zlib.crc32(f"{project} {cue}".encode())
