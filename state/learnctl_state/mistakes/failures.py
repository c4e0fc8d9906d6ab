"""Stored failures, what a model made of them, and which commands have worked."""

import zlib
from collections.abc import Iterable, Sequence

import msgspec

from learnctl_learning.mistakes.failure import Failure
from learnctl_learning.mistakes.following import Found, follow
from learnctl_learning.mistakes.mistake import SESSIONS_JUDGED, Diagnosis, mark_of
from learnctl_learning.repositories.place import Place
from learnctl_learning.steps.steps import Step
from learnctl_state.database import to_json
from learnctl_state.store import Store

_NEWEST_SEARCHED = 1000
_NEWEST_OF_A_KEY = 40
_SUCCESSES_READ = 200
_failure = msgspec.json.Decoder(Failure)


def record(store: Store, project: str, steps: Sequence[Step], place: Place) -> Found:
    """Follow the next steps of one agent in one session."""
    session, agent = steps[-1].session, steps[-1].agent
    where = "session = ? AND followed_in = ? AND +project = ? ORDER BY at"
    found = follow(_select(store, where, session, agent, project), steps, place)
    for failure in found.failures.values():
        save(store, project, failure, agent)
    store.db.run_many(
        "INSERT INTO successes VALUES (?1, ?2, ?3, ?4, ?5)"
        " ON CONFLICT DO UPDATE SET at = max(at, ?5)",
        [(project, *_stored_as(*form), session, at) for form, at in found.successes.items()],
    )
    return found


def save(store: Store, project: str, failure: Failure, agent: str = "") -> None:
    """A new failure takes over the marks of its group, and of any earlier reading of its call.

    So the person's decisions stay with a mistake while its old failures are purged, its project is
    merged into another, or an upgrade groups its failures anew.
    """
    failure.read_at = store.clock()
    if not failure.marks:
        earlier = _select(store, "project = ? AND key = ? LIMIT 1", project, failure.key)
        for old in _select(store, "uuid = ?", failure.uuid):
            if old.call == failure.call or not old.output:
                earlier.insert(0, old)
                store.db.run("DELETE FROM failures WHERE uuid = ? AND key = ?", old.uuid, old.key)
        marks = [mark for each in earlier for mark in each.marks]
        failure.marks = list(dict.fromkeys([*marks, mark_of(project, failure.key)]))
    store.db.run(
        "INSERT OR REPLACE INTO failures VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        *(project, failure.session, failure.uuid, failure.key, failure.at, failure.of_machine),
        agent if failure.calls_left else None,
        to_json(failure),
    )


def of(store: Store, project: str) -> list[Failure]:
    return _select(store, "project = ?", project)


def of_machine(store: Store, besides: str) -> list[Failure]:
    return _select(store, "machine AND project != ?", besides)


def commonest_keys(store: Store, project: str, since: float, limit: int) -> list[str]:
    """The errors that recur in a project or on the machine, and were met since that time."""
    sql = (
        f"SELECT key FROM ({_newest('key, session, at', 'true', _NEWEST_SEARCHED)})"
        " GROUP BY key HAVING min(session) != max(session) AND max(at) >= ?2"
        " ORDER BY count(*) DESC, max(at) DESC LIMIT ?3"
    )
    return store.db.column(sql, project, since, limit)


def latest(store: Store, project: str, key: str) -> list[Failure]:
    """Those with this key that a mistake is judged by, however many more are stored."""
    sql = _newest("at, session, failure", "key = ?2", _NEWEST_OF_A_KEY)
    rows = sorted(store.db.run(sql, project, key), reverse=True)
    sessions = list(dict.fromkeys(session for _, session, _ in rows))[:SESSIONS_JUDGED]
    return [_failure.decode(data) for _, session, data in rows if session in sessions]


def _newest(columns: str, where: str, limit: int) -> str:
    """A query for the failures that hold in project `?1`. Its time does not grow with the table."""
    return " UNION ALL ".join(
        f"SELECT * FROM (SELECT {columns} FROM failures WHERE {whose} AND {where}"
        f" ORDER BY at DESC LIMIT {limit})"
        for whose in ("project = ?1", "machine AND project != ?1")
    )


def has_any(store: Store, project: str, key: str) -> bool:
    sql = "SELECT 1 FROM failures WHERE project = ? AND key = ? LIMIT 1"
    return bool(store.db.value(sql, project, key))


def worked(store: Store, project: str, program: str, word: str) -> dict[str, float]:
    """When a program last worked with this word, in each of a project's latest such sessions."""
    where = "project = ? AND program = ? AND form = ?"
    sql = (
        f"SELECT session, at FROM successes WHERE {where} ORDER BY at DESC LIMIT {_SUCCESSES_READ}"
    )
    return dict(store.db.run(sql, project, *_stored_as(program, word)))


def sessions_by_program(store: Store, project: str) -> list[tuple[str, str]]:
    """Each program that was run, whether or not it worked, with each session that ran it."""
    sql = (
        "SELECT program, session FROM successes WHERE project = ?1 AND program != '' UNION"
        " SELECT json_extract(failure, '$.command[0]') AS program, session FROM failures"
        " WHERE project = ?1 AND program IS NOT NULL"
    )
    return store.db.run(sql, project).fetchall()


def diagnosis(store: Store, project: str, key: str) -> Diagnosis | None:
    sql = "SELECT * FROM diagnoses WHERE project = ? AND key = ?"
    return store.db.one(Diagnosis, sql, project, key)


def save_diagnosis(store: Store, project: str, example: Failure, found: Diagnosis) -> None:
    about = {"project": project, "key": example.key, "session": example.session}
    store.db.insert("diagnoses", found, replace=True, **about)


def delete(store: Store, failures: Iterable[Failure]) -> None:
    for each in failures:
        store.db.run("DELETE FROM failures WHERE uuid = ? AND key = ?", each.uuid, each.key)
        store.db.run("DELETE FROM diagnoses WHERE session = ? AND key = ?", each.session, each.key)


def _select(store: Store, where: str, *params: object) -> list[Failure]:
    rows = store.db.column(f"SELECT failure FROM failures WHERE {where}", *params)
    return list(map(_failure.decode, rows))


def _stored_as(program: str, word: str) -> tuple[str, int]:
    """Only the program's own name is kept as text, so that `forget` has nothing else to find."""
    folder, _, name = program.rpartition("/")
    return name, zlib.crc32(f"{folder}{word}".encode(errors="replace"))
