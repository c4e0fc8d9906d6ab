"""Stored stumbles, the failures that are still being followed, and what has worked."""

import zlib
from collections.abc import Iterable, Sequence

import msgspec
from msgspec.structs import replace

from learnctl_learning.mistakes.mistake import is_of_machine
from learnctl_learning.mistakes.pursuit import Found, Open, follow
from learnctl_learning.mistakes.stumble import Stumble
from learnctl_learning.projects.place import Place
from learnctl_learning.transcripts.steps import Step
from learnctl_state.database import to_json
from learnctl_state.projects import tables as projects
from learnctl_state.store import Store

_SAVE = """
    INSERT INTO stumbles VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
    ON CONFLICT DO UPDATE SET machine = ?6, stumble = ?7
"""
_FORMER = "uuid = ? AND json_extract(stumble, '$.mark') IS NOT NULL"
_open = msgspec.json.Decoder(list[Open])
_stumble = msgspec.json.Decoder(Stumble)


def record(store: Store, project: str, steps: Sequence[Step], place: Place) -> Found:
    """Follow the next steps of one agent in one session."""
    db, last = store.db, steps[-1]
    whose, key = "project = ? AND session = ? AND agent = ?", (project, last.session, last.agent)
    stored = db.value(f"SELECT failures FROM pursuits WHERE {whose}", *key)
    waiting = _open.decode(stored) if stored else []
    found = follow(waiting, steps, place)
    if waiting:
        sql = "INSERT OR REPLACE INTO pursuits VALUES (?, ?, ?, ?, ?)"
        db.run(sql, *key, last.at, msgspec.json.encode(waiting))
    elif stored:
        db.run(f"DELETE FROM pursuits WHERE {whose}", *key)
    save(store, project, found.stumbles.values())
    note_successes(store, project, last.session, found.successes.items())
    return found


def save(store: Store, project: str, stumbles: Iterable[Stumble]) -> None:
    for each in stumbles:
        if stored := store.db.value(f"SELECT stumble FROM stumbles WHERE {_FORMER}", each.uuid):
            each = _renewed(store, project, _stumble.decode(stored), each)
            store.db.run(f"DELETE FROM stumbles WHERE {_FORMER}", each.uuid)
        each.read_at = store.clock()
        row = (each.session, each.uuid, each.key, each.at, is_of_machine(each), to_json(each))
        store.db.run(_SAVE, project, *row)


def _renewed(store: Store, project: str, old: Stumble, new: Stumble) -> Stumble:
    """One from format 1, read again. It stays as it is if an approval may be for its words."""
    approval = store.folder(project) / f"fixes/fix-{old.mark[:8]}.md"
    if old.risk or new.risk or approval.exists():
        return old
    remedy = replace(new.remedy, sure=True) if new.remedy else old.remedy
    return replace(new, mark=old.mark, remedy=remedy, passed=False)


def note_successes(
    store: Store, project: str, session: str, successes: Iterable[tuple[tuple[str, str], float]]
) -> None:
    store.db.run_many(
        "INSERT INTO successes VALUES (?1, ?2, ?3, ?4, ?5)"
        " ON CONFLICT DO UPDATE SET at = max(at, ?5)",
        [(project, program, _checksum(form), session, at) for (program, form), at in successes],
    )


def of(store: Store, project: str) -> list[Stumble]:
    sql = "SELECT stumble FROM stumbles WHERE project = ?"
    return list(map(_stumble.decode, store.db.column(sql, project)))


def of_machine(store: Store, besides: str) -> list[Stumble]:
    sql = "SELECT stumble FROM stumbles WHERE machine AND project != ?"
    return list(map(_stumble.decode, store.db.column(sql, besides)))


def projects_with_hidden(store: Store) -> list[str]:
    """Those in which a remedy was found for a failure that counted as a success."""
    return store.db.column(
        "SELECT DISTINCT project FROM stumbles WHERE json_extract(stumble, '$.hidden')"
        " AND json_extract(stumble, '$.remedy') IS NOT NULL"
    )


def worked(store: Store, project: str, program: str, form: str) -> dict[str, float]:
    """When it last did in each session of a project or, for `global`, of any."""
    where = f"project IN ({projects.IDS})" if project == "global" else "project = ?3"
    sql = f"SELECT session, at FROM successes WHERE program = ?1 AND form = ?2 AND {where}"
    return dict(store.db.run(sql, program, _checksum(form), *[project] * (project != "global")))


def sessions_by_program(store: Store, project: str) -> list[tuple[str, str]]:
    """Each program that was run, whether or not it worked, with each session that ran it."""
    sql = (
        "SELECT program, session FROM successes WHERE project = ?1 AND program != '' UNION"
        " SELECT json_extract(stumble, '$.program'), session FROM stumbles WHERE project = ?1"
        " AND json_extract(stumble, '$.program') IS NOT NULL"
    )
    return store.db.run(sql, project).fetchall()


def delete(store: Store, stumbles: Sequence[Stumble]) -> None:
    store.db.run_many("DELETE FROM stumbles WHERE uuid = ?", [[each.uuid] for each in stumbles])
    store.db.run_many("DELETE FROM pursuits WHERE session = ?", [[s.session] for s in stumbles])


def _checksum(form: str) -> int:
    return zlib.crc32(form.encode(errors="replace"))
