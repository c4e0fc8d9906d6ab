"""The guards in the library. Their files are the truth, and nothing indexes them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from learnctl_learning.guards import guard as guard_file
from learnctl_learning.guards.guard import FILE_LIMIT, Guard
from learnctl_learning.lessons.lesson import id_from
from learnctl_learning.team.item import of_guard
from learnctl_learning.text import decode, fingerprint
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import lessons
from learnctl_state.store import Store

FOLDER = "guards"
_parse = lru_cache(maxsize=2048)(guard_file.parse)


class Kept(NamedTuple):
    project: str
    id: str
    guard: Guard
    path: Path

    @property
    def id_as_shared(self) -> str:
        """The id under which a team's guard acts until git has been asked for its file's name."""
        return of_guard(self.guard).id


def read(path: Path) -> Guard:
    """Raises ValueError with the reason."""
    try:
        if path.suffix.lower() != ".md":
            raise ValueError("its name does not end in .md")
        if not path.is_file() or path.stat().st_size > FILE_LIMIT:
            raise ValueError(f"it is no file of at most {FILE_LIMIT:,} bytes")
        return _parse(decode(path.read_bytes()))
    except OSError as error:
        raise ValueError(f"it cannot be read ({error.strerror})") from None


def listed(store: Store, projects: Sequence[str] | None) -> list[Kept]:
    return [found for found in _all(store, projects) if isinstance(found, Kept)]


def survey(store: Store) -> tuple[list[Kept], list[tuple[Path, str]]]:
    """All the guards, and the files that cannot be read, each with the reason."""
    found = list(_all(store, None))
    kept = [each for each in found if isinstance(each, Kept)]
    return kept, [each for each in found if not isinstance(each, Kept)]


def reword(changes: Changes, kept: Kept, message: str) -> str:
    """Stage a new message, and return it. Raises ValueError.

    The guard is then the person's own, and no longer follows a lesson.
    """
    checked = guard_file.made({"message": message, "path": "**"}).message
    guard = replace(kept.guard, message=checked, lesson="", lesson_version="")
    changes.write(kept.path, guard_file.render(guard))
    return guard.line


def archive(changes: Changes, kept: Kept) -> None:
    """Remove it so that `undo` brings it back, and so that it is not learned again."""
    changes.remove(kept.path)
    changes.rules_out.append(mark(kept.project, kept.guard))


def stage(changes: Changes, project: str, guard: Guard) -> Kept:
    """Write a guard's file. It replaces any guard that matches the same calls."""
    path = changes.store.folder(project) / FOLDER / f"{guard.name}.md"
    if twin := for_same_calls(changes.store, [project], guard):
        path = twin.path
    elif changes.state(path) is not None:
        path = path.with_stem(f"{guard.name}-{guard.fingerprint[:8]}")
    changes.write(path, guard_file.render(guard))
    return Kept(project, id_from(path.stem), guard, path)


def for_same_calls(store: Store, projects: Sequence[str], guard: Guard) -> Kept | None:
    found = listed(store, projects)
    return next((each for each in found if each.guard.fingerprint == guard.fingerprint), None)


def mark(project: str, guard: Guard) -> str:
    """The fingerprint that, once ruled out, keeps a guard from being learned in a project."""
    return fingerprint(project, guard.fingerprint)


def why_not(store: Store, kept: Kept, project: str) -> str:
    """Why a guard is not in force, or "". A learned one is only in force while its lesson is.

    A lesson that was only merged, or moved to another home, still counts.
    """
    name = kept.guard.lesson
    if not name:
        return ""
    stored = lessons.get(store, project, name) or lessons.get(store, kept.project, name)
    if stored is None or lessons.is_ruled_out(store, project, stored.lesson):
        return "its lesson is gone"
    if stored.lesson.status == "superseded":
        return "its lesson was superseded"
    if stored.lesson.status != "archived" and stored.standing.why_not:
        return f"its lesson is not delivered: {stored.standing.why_not}"
    changed = kept.guard.lesson_version not in ("", stored.lesson.fingerprint)
    return "its lesson has changed" if changed else ""


def folders(store: Store, projects: Sequence[str] | None) -> list[Path]:
    if projects is None:
        return [
            store.folder("global") / FOLDER,
            *sorted(store.library.glob(f"projects/*/{FOLDER}")),
        ]
    return [store.folder(project) / FOLDER for project in dict.fromkeys(projects)]


def _all(store: Store, projects: Sequence[str] | None) -> Iterator[Kept | tuple[Path, str]]:
    for folder in folders(store, projects):
        project = store.project_of(folder / "any") or ""
        for path in sorted(folder.glob("[!.#]*[!~]")):  # without what editors leave
            try:
                yield Kept(project, id_from(path.stem), read(path), path)
            except ValueError as error:
                yield path, str(error)
