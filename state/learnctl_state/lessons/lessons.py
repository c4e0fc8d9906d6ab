"""Lessons in the library: finding them, and staging changes to their files.

The files are the truth. Queries read the index that `lesson_index` keeps of them.
"""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from learnctl_learning.items import ItemId
from learnctl_learning.lessons import lesson_file
from learnctl_learning.lessons.briefing import Note
from learnctl_learning.lessons.confidence import THRESHOLD, Standing
from learnctl_learning.lessons.lesson import RETIRED, Lesson, LessonKind, id_from, is_valid_id
from learnctl_learning.redaction import REDACTED
from learnctl_learning.text import fingerprint
from learnctl_protocol.errors import Refusal
from learnctl_state.database import IN_PROJECTS, having, to_json
from learnctl_state.history.changes import Changes
from learnctl_state.store import Store

FOLDERS: dict[LessonKind, str] = {"fact": "facts", "instinct": "instincts"}
_FILED = re.compile(r"/(?:global|projects/[^/]+)/(archive/)?(facts|instincts)/(.+)", re.DOTALL)
UNHIDDEN = """(lessons.project = ?1 OR NOT EXISTS (
    SELECT 1 FROM lessons AS own
    WHERE own.project = ?1 AND own.id = lessons.id AND (own.status = 'superseded'
        OR own.status = 'active' AND (own.kind = 'instinct' OR own.line = lessons.line))))"""
"""In project ?1, a global lesson is hidden by a superseded copy, or by an active one with its id.

A fact must say the same, since its id is only its first few words.
"""
_LIVE_FIRST = "status != 'active', status != 'pending', path"
"""Of several files for one id, such as one that was copied from the archive."""
_SAID = "json_extract(standing, '$.said')"
_EVOLVABLE = (
    f"project IN (?1, 'global') AND kind = 'instinct' AND delivered AND {UNHIDDEN} AND"
    f" (json_extract(lesson, '$.stated') OR json_extract(standing, '$.confidence') >= {THRESHOLD})"
)
_lesson, _standing = msgspec.json.Decoder(Lesson), msgspec.json.Decoder(Standing)


class Filing(NamedTuple):
    kind: LessonKind
    id: str
    archived: bool


class Stored(NamedTuple):
    project: str
    lesson: Lesson
    standing: Standing
    file: str

    @property
    def path(self) -> Path:
        return Path(self.file)

    @property
    def item(self) -> ItemId:
        return ItemId(self.project, self.lesson.id)


def _select(store: Store, where: str, *params: object) -> list[Stored]:
    rows = store.db.run(
        f"SELECT project, lesson, standing, path FROM lessons WHERE {where}", *params
    )
    return [_stored(*row) for row in rows]


def _stored(project: str, lesson: str, standing: str, path: str) -> Stored:
    return Stored(project, _whole(lesson, path), _standing.decode(standing), path)


def get(store: Store, project: str, lesson_id: str) -> Stored | None:
    found = _select(store, f"project = ? AND id = ? ORDER BY {_LIVE_FIRST}", project, lesson_id)
    return found[0] if found else None


def named(store: Store, project: str, name: str) -> Stored | None:
    """The lesson with this id in any letter case."""
    where = f"project = ?1 AND id = ?2 COLLATE NOCASE ORDER BY id != ?2, {_LIVE_FIRST}"
    return next(iter(_select(store, where, project, name)), None)


def ids_by_lower_case(store: Store, project: str) -> dict[str, str]:
    sql = f"SELECT id FROM lessons WHERE project = ? ORDER BY {_LIVE_FIRST}"
    return {name.lower(): name for name in reversed(store.db.column(sql, project))}


def saying(store: Store, project: str, line: str) -> list[Stored]:
    return _select(store, f"project = ? AND line = ? ORDER BY {_LIVE_FIRST}", project, line)


def count_by_kind(store: Store, project: str) -> dict[LessonKind, int]:
    """Counts the active and the pending lessons."""
    where = "project = ? AND status IN ('active', 'pending')"
    return dict(
        store.db.run(f"SELECT kind, count(*) FROM lessons WHERE {where} GROUP BY kind", project)
    )


def count_active(store: Store, projects: Sequence[str] | None) -> int:
    sql = f"SELECT count(*) FROM lessons WHERE {IN_PROJECTS} AND status = 'active'"
    return int(store.db.value(sql, to_json(projects)))


def citing(store: Store, project: str, records: Sequence[str]) -> list[Stored]:
    """The active and pending lessons whose evidence comes from one of these records."""
    where = (
        "project = ?1 AND status IN ('active', 'pending') AND id IN ("
        "SELECT item FROM evidence WHERE project = ?1 AND NOT against"
        " AND uuid IN (SELECT value FROM json_each(?2)))"
    )
    return _select(store, where, project, to_json(records))


def laid_down(store: Store, project: str) -> list[Stored]:
    """The briefed lessons that were stated outright, or that say how to behave."""
    where = "project = ? AND briefed AND (kind = 'instinct' OR json_extract(lesson, '$.stated'))"
    return _select(store, f"{where} ORDER BY mtime", project)


def most_said(store: Store, projects: Sequence[str] | None) -> list[Stored]:
    """The active and pending lessons that the person has said, the most said first."""
    where = f"{IN_PROJECTS} AND status IN ('active', 'pending') AND {_SAID} > 0"
    return _select(store, f"{where} ORDER BY {_SAID} DESC, id", to_json(projects))


def archived(store: Store, project: str) -> list[Stored]:
    where = "project IN (?, 'global') AND status = 'archived' ORDER BY id"
    return _select(store, where, project)


def superseded_by(store: Store, project: str, lesson_id: str) -> list[str]:
    sql = "SELECT id FROM lessons WHERE project = ? AND json_extract(lesson, '$.superseded_by') = ?"
    return store.db.column(sql, project, lesson_id)


def seen_in(store: Store, session: str) -> list[Stored]:
    where = "(project, id) IN (SELECT project, item FROM evidence WHERE session = ?)"
    return _select(store, where, session)


def delivered_instincts(store: Store, project: str, limit: int) -> list[Stored]:
    """The best ranked of those that reach the agent in a project, and are sure."""
    return _select(store, f"{_EVOLVABLE} ORDER BY rank DESC, id LIMIT ?2", project, limit)


def count_delivered_instincts(store: Store, project: str) -> int:
    return int(store.db.value(f"SELECT count(*) FROM lessons WHERE {_EVOLVABLE}", project))


def instincts_in_several_projects(store: Store) -> list[Stored]:
    """The delivered ones that have no global copy, by id and then the best ranked first."""
    where = (
        "kind = 'instinct' AND delivered AND id IN (SELECT id FROM lessons WHERE status = 'active'"
        " GROUP BY id HAVING count(DISTINCT project) > 1 AND NOT max(project = 'global'))"
        " ORDER BY id, rank DESC, project"
    )
    return _select(store, where)


def delivered_among(store: Store, paths: Sequence[str]) -> list[Stored]:
    """The lessons in these files that reach the agent, the best first."""
    where = "path IN (SELECT value FROM json_each(?)) AND delivered ORDER BY rank DESC, id"
    return _select(store, where, to_json(paths))


def listed(
    store: Store,
    projects: Sequence[str] | None,
    kind: LessonKind | None = None,
    *,
    retired: bool = False,
) -> list[Stored]:
    """Active and pending lessons, and on request the retired too. The best come first."""
    where = (
        f"{IN_PROJECTS} AND kind = coalesce(?2, kind)"
        " AND (?3 OR status IN ('active', 'pending')) ORDER BY delivered DESC, rank DESC, id"
    )
    return _select(store, where, to_json(projects), kind, retired)


def in_force(store: Store, project: str) -> list[Stored]:
    """The active and pending lessons that apply in a project: the global ones, then its own."""
    where = (
        f"project IN (?1, 'global') AND status IN ('active', 'pending') AND {UNHIDDEN}"
        " ORDER BY project = ?1, delivered DESC, rank DESC, id"
    )
    return _select(store, where, project)


def best(store: Store, project: str, limit: int) -> list[tuple[Note, Stored]]:
    """The top of what may be briefed."""
    sql = (
        "SELECT project, id, kind, line, rank, lesson, standing, path FROM lessons"
        f" WHERE project = ?2 AND delivered = 1 AND briefed AND {UNHIDDEN}"
        " ORDER BY rank DESC LIMIT ?3"
    )
    found = []
    for scope in dict.fromkeys((project, "global")):
        for _, name, kind, line, rank, *rest in store.db.run(sql, project, scope, limit):
            stored = _stored(scope, *rest)
            narrow, unasked = stored.standing.narrow, stored.standing.unasked
            found.append((Note(scope, name, kind, line, rank, narrow, unasked), stored))
    return found


def outlines(store: Store, project: str) -> list[tuple[str, LessonKind, str, str]]:
    """Of each active or pending lesson, the best first: its id, kind, line and `why_not`."""
    sql = (
        "SELECT id, kind, line, json_extract(standing, '$.why_not') FROM lessons WHERE project = ?"
        " AND status IN ('active', 'pending') ORDER BY delivered DESC, rank DESC, id"
    )
    return store.db.run(sql, project).fetchall()


def sifted(
    store: Store, projects: Sequence[str] | None, terms: Sequence[Sequence[str]]
) -> list[Stored]:
    """The active and pending lessons that may have half of these terms, in some spelling."""
    tests, values = having(terms, "lesson")
    sift = f"2 * ({' + '.join(tests)}) >= {len(tests)}"
    where = f"{IN_PROJECTS} AND status IN ('active', 'pending') AND {sift}"
    return _select(store, where, to_json(projects), *values)


def rival_of(store: Store, stored: Stored) -> Stored | None:
    """The earlier lesson that it may contradict, until the person has settled that."""
    project, lesson = stored.project, stored.lesson
    if not lesson.differs_from or stored.standing.why_not:
        return None
    rival = get(store, project, lesson.differs_from) or get(store, "global", lesson.differs_from)
    settled = store.ruled_out.has("item", both_hold(project, lesson.id, lesson.differs_from))
    return None if rival is None or rival.standing.why_not or settled else rival


def both_hold(project: str, new: str, old: str) -> str:
    return fingerprint("rivals", project, new, old)


def new_id(changes: Changes, project: str, lesson: Lesson) -> str:
    """A free id by which a new lesson neither hides one with other words nor is hidden by it."""
    sql = "SELECT id FROM lessons WHERE 'global' IN (project, ?) AND instr(id, ?) = 1 AND line != ?"
    taken = changes.store.db.column(sql, project, lesson.id, lesson.line)
    return free_id(changes, project, lesson.id, taken)


def free_id(changes: Changes, project: str, wanted: str, taken: Sequence[str] = ()) -> str:
    """An id that no lesson of the project has or had, since evidence is kept by id."""
    name, number = wanted, 1
    cited = "SELECT 1 FROM evidence WHERE project = ? AND item = ?"
    while (
        name in taken
        or changes.store.db.value(cited, project, name)
        or any(changes.state(path) for path in paths_of(changes.store, project, name))
    ):
        number += 1
        name = f"{wanted}-{number}"
    return name


def vacate(changes: Changes, project: str, others: Iterable[Stored]) -> None:
    """Give a new id to each lesson of the project that only shares one with these global lessons.

    The project names a global lesson by its id when it supersedes or doubts it.
    """
    for other in others:
        own = read(changes, project, other.lesson.id)
        if own and other.project != project and own.fingerprint != other.lesson.fingerprint:
            name, merged = new_id(changes, project, own), (*own.merged, own.id)
            for path in filter(changes.state, paths_of(changes.store, project, own.id)):
                changes.remove(path)
            stage(changes, project, msgspec.structs.replace(own, id=name, merged=merged))


def read(changes: Changes, project: str, lesson_id: str) -> Lesson | None:
    """A lesson as its file stands with these changes. Use it to change one: the index may lag.

    A file that cannot be read holds none. `status` names it, and `free_id` keeps it from harm.
    """
    for path in paths_of(changes.store, project, lesson_id):
        if (data := changes.read(path)) is not None:
            with suppress(ValueError):
                return parse(data, path)
    return None


def read_in_force(changes: Changes, project: str, lesson_id: str) -> tuple[str, Lesson | None]:
    """Whose it is, and the project's own lesson or, if that is gone or retired, the global one."""
    own = read(changes, project, lesson_id)
    if (own is None or own.status in RETIRED) and (shared := read(changes, "global", lesson_id)):
        return "global", shared
    return project, own


def mark_in(project: str, lesson: Lesson) -> str:
    """What rules a lesson out in one project. Its fingerprint does so in all."""
    return lesson.fingerprint if project == "global" else fingerprint(project, lesson.fingerprint)


def is_ruled_out(store: Store, project: str, lesson: Lesson) -> bool:
    marks = (lesson.fingerprint, mark_in(project, lesson))
    return any(store.ruled_out.has("item", mark) for mark in marks)


def pending(store: Store, project: str) -> list[str]:
    """The ids of those that wait for review, the oldest first."""
    sql = "SELECT id FROM lessons WHERE project = ? AND status = 'pending' ORDER BY mtime, id"
    return store.db.column(sql, project)


def stage(changes: Changes, project: str, lesson: Lesson) -> None:
    """Write a lesson's file. A retired lesson moves to the archive, and a restored one back."""
    if not is_valid_id(lesson.id):
        raise Refusal(f"{lesson.id!r} cannot be a lesson's id.")
    archive = "archive" if lesson.status in RETIRED else ""
    target = changes.store.folder(project) / archive / FOLDERS[lesson.kind] / f"{lesson.id}.md"
    present = [path for path in paths_of(changes.store, project, lesson.id) if changes.state(path)]
    for path in present:
        if path.suffix.lower() not in (".yaml", ".yml") and filing(path) == filing(target):
            target = path  # it keeps the name that a person gave it
            break
    for path in present:
        if path != target:
            changes.remove(path)
    changes.write(target, lesson_file.render(lesson))


def paths_of(store: Store, project: str, lesson_id: str) -> list[Path]:
    """Every place where the lesson's file could be, or could have been."""
    usual = (
        store.folder(project) / archive / folder / f"{lesson_id}.md"
        for archive in ("", "archive")
        for folder in FOLDERS.values()
    )
    sql = "SELECT path FROM lessons WHERE project = ? AND id = ?"
    return list(dict.fromkeys([*usual, *map(Path, store.db.column(sql, project, lesson_id))]))


def filing(path: Path) -> Filing | None:
    """What its place says of a file in `facts/` or `instincts/`, at any depth."""
    found = _FILED.search(str(path))
    if found is None:
        return None
    kind: LessonKind = "fact" if found[2] == FOLDERS["fact"] else "instinct"
    return Filing(kind, id_from(os.path.splitext(found[3])[0]), archived=bool(found[1]))


def parse(data: bytes, path: Path) -> Lesson:
    """Raises ValueError. Moving a file into the archive by hand archives the lesson."""
    if (filed := filing(path)) is None or path.suffix.lower() not in lesson_file.SUFFIXES:
        raise ValueError("its name does not end in .md")
    lesson = lesson_file.parse(data, filed.kind, filed.id)
    if filed.archived and lesson.status not in RETIRED:
        return msgspec.structs.replace(lesson, status="archived")
    return lesson


def _whole(indexed: str, path: str) -> Lesson:
    """The index leaves out a secret that was typed into the file."""
    if REDACTED in indexed:
        with suppress(OSError, ValueError):
            return parse(Path(path).read_bytes(), Path(path))
    return _lesson.decode(indexed)
