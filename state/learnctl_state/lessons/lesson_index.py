"""Keeping the index true to the lesson files, whoever changed them, and rating each lesson."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from learnctl_learning.lessons import confidence
from learnctl_learning.lessons.lesson_file import FILE_LIMIT
from learnctl_learning.redaction import redact
from learnctl_state.clock import local_day
from learnctl_state.database import to_json
from learnctl_state.lessons import lessons, recall_index, sayings
from learnctl_state.lessons.tables import RATED_ON
from learnctl_state.listing import is_utf8
from learnctl_state.store import Store
from learnctl_state.transcripts import turns

_BACKUPS = ("~", ".bak", ".orig", ".tmp")
_UPSERT = """
    INSERT INTO lessons VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)
    ON CONFLICT (path) DO UPDATE SET
        status = ?5, mtime = ?6, lesson = ?7, standing = ?8, line = ?9, delivered = ?10, rank = ?11,
        briefed = ?12
    RETURNING number
"""

Weeks = dict[str, list[int]]
"""By project, those in which it had a session."""


def _on_disk(library: Path) -> dict[str, int]:
    """Each lesson file and when it changed."""
    found: dict[str, int] = {}
    for folder in lessons.FOLDERS.values():
        for scope in ("global", "global/archive", "projects/*", "projects/*/archive"):
            for parent in library.glob(f"{scope}/{folder}/"):
                found.update(_files_in(str(parent)))
    return found


def _files_in(folder: str) -> Iterator[tuple[str, int]]:
    """What is removed meanwhile is left out."""
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in filter(lambda entry: _is_wanted_name(entry.name), entries):
            if entry.is_dir(follow_symlinks=False):
                yield from _files_in(entry.path)
            elif entry.is_file():
                with suppress(FileNotFoundError):
                    yield entry.path, entry.stat().st_mtime_ns


def outdated(store: Store) -> list[str]:
    """The files that are not as the index has them, the unreadable included."""
    sql = "SELECT path, mtime FROM lessons UNION ALL SELECT path, NULL FROM unreadable"
    indexed, files = dict(store.db.run(sql)), _on_disk(store.library)
    return [path for path in indexed | files if indexed.get(path) != files.get(path, 0)]


def unreadable(store: Store) -> list[tuple[str, str]]:
    """The files that could not be indexed, with the reasons."""
    return store.db.run("SELECT path, reason FROM unreadable").fetchall()


def unrated_today(store: Store) -> list[str]:
    if RATED_ON.get(store.db) == local_day(store.clock()):
        return []
    return store.db.column("SELECT path FROM lessons WHERE status = 'active'")


def mark_rated(store: Store) -> None:
    RATED_ON.put(store.db, local_day(store.clock()))


def refresh(store: Store, paths: Iterable[Path], weeks: Weeks | None = None) -> None:
    """Index these files again. Those that are no lesson's are passed over.

    The batches of one series share their `weeks`, which take all of the sessions to work out.
    """
    weeks = {} if weeks is None else weeks
    with store.db.transaction():
        for path in paths:
            project = store.project_of(path)
            if project and _is_lesson_file(store, project, path):
                if project not in weeks:
                    weeks[project] = turns.active_periods(store, project, confidence.WEEK)
                _index(store, project, path, weeks[project])


def follow(store: Store, written: Iterable[Path]) -> None:
    """After a change: index its files, and rate the lessons whose evidence it changed."""
    marked = store.db.column("SELECT path FROM lessons WHERE mtime = 0")
    if paths := dict.fromkeys([*written, *map(Path, marked)]):
        refresh(store, paths)


def rate(store: Store, project: str, lesson_id: str) -> None:
    """Work out a lesson's standing again, from its evidence and its lift."""
    refresh(store, lessons.paths_of(store, project, lesson_id))


def set_lift(store: Store, project: str, item: str, lift: float) -> None:
    store.db.run("INSERT OR REPLACE INTO lifts VALUES (?, ?, ?)", project, item, lift)
    rate(store, project, item)


def lift_of(store: Store, project: str, item: str) -> float:
    sql = "SELECT lift FROM lifts WHERE project = ? AND item = ?"
    return float(store.db.value(sql, project, item) or 0)


def _index(store: Store, project: str, path: Path, weeks: list[int]) -> None:
    store.db.run("DELETE FROM unreadable WHERE path = ?", str(path))
    try:
        found = path.stat()
        if found.st_size > FILE_LIMIT:
            raise ValueError(f"it is over the limit of {FILE_LIMIT // 1024} KiB")
        lesson = lessons.parse(path.read_bytes(), path).without_secrets()
        _refuse_namesake(store, project, path, lesson.id)
    except (OSError, ValueError) as error:
        store.db.run("DELETE FROM lessons WHERE path = ?", str(path))
        if not isinstance(error, FileNotFoundError):
            store.db.run("INSERT INTO unreadable VALUES (?, ?)", str(path), redact(str(error)))
        return
    now = store.clock()
    standing = confidence.standing(
        lesson,
        sayings.record_of(store, project, lesson),
        active_weeks=weeks,
        written_at=min(found.st_mtime, now),
        now=now,
    )
    before = store.db.value("SELECT lesson FROM lessons WHERE path = ?", str(path))
    number = store.db.value(
        _UPSERT,
        str(path),
        project,
        lesson.id,
        lesson.kind,
        lesson.status,
        found.st_mtime_ns,
        to_json(lesson),
        to_json(standing),
        lesson.line,
        not standing.why_not,
        standing.rank + lift_of(store, project, lesson.id),
        standing.briefed,
    )
    if before != to_json(lesson) or not recall_index.has(store, number):
        recall_index.index(store, project, number, lesson)


def _is_lesson_file(store: Store, project: str, path: Path) -> bool:
    parts = path.relative_to(store.folder(project)).parts
    top, *below = (parts[1:] if parts[:1] == ("archive",) else parts) or ("",)
    return top in lessons.FOLDERS.values() and bool(below) and all(map(_is_wanted_name, below))


def _is_wanted_name(name: str) -> bool:
    """False for the backups and hidden files that editors and file managers leave."""
    return is_utf8(name) and not name.startswith((".", "#")) and not name.endswith(_BACKUPS)


def _refuse_namesake(store: Store, project: str, path: Path, lesson_id: str) -> None:
    """Two names can come to one id, and a change to that lesson would remove the other file."""
    for other in lessons.paths_of(store, project, lesson_id):
        alike = other != path and other.is_file() and lessons.filing(other) == lessons.filing(path)
        if alike and not other.samefile(path) and path.name != f"{lesson_id}.md":
            raise ValueError(f"its name gives the id {lesson_id}, which {other.name} has")
