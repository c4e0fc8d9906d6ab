"""Forgetting in files. Nothing here is an operation, since a snapshot would be a copy.

Lessons, guards, drafts, cases and approvals go whole. Other files lose just the words. A fork whose
original has them goes whole too, since the next merge would bring them back.
When a lesson is forgotten by its id, less is removed, since its words may be common ones.
Links are never followed.
"""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from learnctl_learning.drafts import draft_file
from learnctl_learning.items import ItemId
from learnctl_learning.lessons import lesson_file
from learnctl_learning.lessons.lesson import Lesson
from learnctl_learning.skills.authoring import valid_name
from learnctl_learning.team.item import Flaw
from learnctl_learning.team.item import parse as parse_shared
from learnctl_learning.text import slug
from learnctl_learning.words import GONE, Words
from learnctl_state.files import (
    FILE_LIMIT,
    LINK,
    FileState,
    read_state,
    write_all,
)
from learnctl_state.forgetting import aiming
from learnctl_state.guards import guards
from learnctl_state.lessons import lessons
from learnctl_state.lessons.lessons import Stored
from learnctl_state.listing import files_below
from learnctl_state.skills import suites
from learnctl_state.store import Store
from learnctl_state.target import Target
from learnctl_state.team import approvals

Edits = dict[Path, FileState | None]

_SKILL_FOLDERS = ("skills", "provenance")


def widen(store: Store, target: Target) -> None:
    """Add to the target each lesson, draft and skill that has to go whole."""
    words = target.words
    for stored in _suspects(store, target):
        if words.within(aiming.text_of(stored.lesson)):
            spare_or_take = aiming.spare if aiming.is_unrelated(target, stored) else aiming.take
            spare_or_take(target, store, stored)
    if target.lesson:
        _keep_unrelated(store, target)
    for guard in guards.listed(store, None):
        has_words = target.words.within(f"{guard.guard.what}\0{guard.guard.message}")
        made_of_it = ItemId(guard.project, guard.guard.lesson) in target.items
        if made_of_it or (has_words and not target.lesson):
            target.paths.add(guard.path)
            target.named.append(f"the guard {guard.id}")
        elif has_words:
            target.kept.add(guard.path)
    either = target.words | target.quotes
    skill_names = {(project, valid_name(slug(item))) for project, item in target.items}
    for path in list(files_below(store.library, target.clear)):
        state, (part, name) = read_state(path), _place(store, path)
        if state is None or path in target.paths or target.keeps(path):
            continue
        kind, in_name = name.parts[0], target.words.within(name.stem)
        if kind in _SKILL_FOLDERS and len(name.parts) > 2:
            skill = name.parts[1]
            holds = target.words.within(state.data)
            from_original = kind == "provenance" and holds
            promoted = holds and (store.project_of(path), skill) in skill_names
            if from_original or promoted or target.words.within("/".join(name.parts[1:-1])):
                target.paths.update(
                    *(files_below(part / folder / skill) for folder in _SKILL_FOLDERS)
                )
                target.named.append(f"the {'fork' if from_original else 'skill'} {skill}, whole")
                continue
        if kind == suites.FOLDER and len(name.parts) > 3:
            of_session = target.session and f"session-{target.session}".encode() in state.data
            if of_session or either.within(state.data):
                target.paths.update(files_below(part.joinpath(*name.parts[:3])))
                target.named.append(f"the case {name.parts[2]} of {name.parts[1]}")
                continue
        if kind in ("drafts", "fixes") and (in_name or either.within(state.data)):
            project = store.project_of(path) or ""
            draft = draft_file.parse(state.data.decode("utf-8-sig", "replace"))
            target.paths.add(path)
            target.items.add(ItemId.of("draft", project, path.stem))
            target.fingerprints.add(draft.fingerprint)
            target.echoes |= Words([path.stem, draft.title])
            target.named.append(f"{path.stem}: {draft.title}")
        elif kind == "team" and _is_shared_copy(target, state.data):
            target.paths.add(path)
            target.fingerprints.add(approvals.mark(store.project_of(path) or "", path.stem))
            target.named.append("your approval of an item that the team shares")
        elif in_name and path.name != "SKILL.md":
            target.paths.add(path)
            target.named.append(str(path))


def _is_shared_copy(target: Target, data: bytes) -> bool:
    """Whether this is an accepted team item that has what is forgotten.

    For a mistake, its words are added to the target, so that `forget` names the repository's file.
    """
    with suppress(Flaw):
        if target.failure and (shared := parse_shared(data)).failure == target.failure:
            target.quotes |= Words([shared.text])
            return True
    return target.words.within(data)


def _suspects(store: Store, target: Target) -> list[Stored]:
    """The lessons that may have the words, or cite others. The rest are noted as `clear`."""
    found = []
    for stored in lessons.listed(store, None, retired=True):
        lesson = stored.lesson
        store.db.pause()
        try:
            with open(stored.file, "rb", buffering=0) as file:
                whole = file.read().decode(errors="replace")
            text = f"{lesson.id} {os.path.basename(stored.file)} {whole}"
        except OSError:
            text = aiming.text_of(lesson)
        cites = lesson.merged or lesson.superseded_by
        if (
            cites
            or stored.item in target.items
            or target.words.may_be_in(f"{text} {lesson.trigger}: {lesson.text}")
        ):
            found.append(stored)
        else:
            target.clear.add(stored.file)
    return found


def _keep_unrelated(store: Store, target: Target) -> None:
    """Spare other projects' files, and forks whose originals have the words anyway."""
    for path in list(files_below(store.library, target.clear)):
        project, (part, name) = store.project_of(path), _place(store, path)
        if project and not target.reaches(project):
            target.kept.add(store.folder(project))
        elif name.parts[0] == "provenance" and name.parts[2:3] == ("base",):
            state = read_state(path)
            if state and target.words.within(state.data):
                target.kept.update(part / folder / name.parts[1] for folder in _SKILL_FOLDERS)


def kept(store: Store, target: Target) -> list[Path]:
    """The library files that stay as they are, without the forks' bases, which nobody opens."""
    found = filter(target.keeps, files_below(store.library, target.clear)) if target.kept else ()
    return [path for path in found if _place(store, path)[1].parts[0] != "provenance"]


def edits(store: Store, target: Target) -> Edits:
    """What becomes of each library file that changes."""
    found: Edits = {}
    for path in files_below(store.library, target.clear - {*map(str, target.paths)}):
        if path in target.paths:
            found[path] = None
        elif state := read_state(path):
            data = cleaned(store, target, path, state.data)
            loses_words = not (target.keeps(path) or _lesson_in(store, path, data))
            if loses_words and target.words.within(state.data if state.mode == LINK else data):
                found[path] = None  # they cannot be taken out
            elif data != state.data:
                found[path] = state._replace(data=data)
    return found


def cleaned(store: Store, target: Target, path: Path, data: bytes) -> bytes:
    """A library file's content without the words. A lesson only loses the ids of those that go."""
    if not (lesson_file.may_cite(data) or target.words.within(data)):
        return data
    if old := _lesson_in(store, path, data):
        if not (gone := target.cited_by(store.project_of(path) or "", old)):
            return data
        merged = tuple(name for name in old.merged if name not in gone)
        successor = "" if old.superseded_by in gone else old.superseded_by
        return lesson_file.render(replace(old, merged=merged, superseded_by=successor)).encode()
    if target.keeps(path) or not target.words.within(data):
        return data
    text = target.words.removed_from(data.decode(errors="surrogateescape"))
    return text.encode(errors="surrogateescape")


def _lesson_in(store: Store, path: Path, data: bytes) -> Lesson | None:
    with suppress(ValueError):
        if store.project_of(path) and lessons.filing(path):
            return lessons.parse(data, path)
    return None


def write(store: Store, found: Edits) -> None:
    write_all(found, store.library)
    store.changed(list(found))


def clean_logs(store: Store, target: Target, dry_run: bool) -> int:
    """Returns how many lines had the words. A file is rewritten in place, as it may be open."""
    words, changed = target.words | target.quotes | target.echoes, 0
    for path in filter(Path.is_file, [*files_below(store.paths.logs), store.paths.start_log]):
        lines = path.read_bytes().splitlines(keepends=True)
        cleaned = [_entry(line, words) if words.within(line) else line for line in lines]
        if cleaned != lines and not dry_run:
            path.write_bytes(b"".join(cleaned))
        changed += sum(old != new for old, new in zip(lines, cleaned, strict=True))
    return changed


def holding(paths: Iterable[Path], words: Words) -> list[str]:
    """Those of these files that hold the words. They are only named, and never changed."""
    found = []
    for path in dict.fromkeys(paths):
        with suppress(OSError):
            searchable = path.is_file() and path.stat().st_size <= FILE_LIMIT
            if searchable and words.within(path.read_bytes()):
                found.append(str(path))
    return found


def corrupt_databases(store: Store) -> list[Path]:
    """These can be neither searched nor edited with certainty, so they always go."""
    return sorted(store.paths.data.glob(f"{store.paths.database.name}.corrupt-*"))


def _entry(line: bytes, words: Words) -> bytes:
    """A log line without the words. It keeps its time and its event."""
    with suppress(ValueError, AttributeError):
        fields = {
            key: GONE if key not in ("at", "event", "level") and words.within(str(value)) else value
            for key, value in json.loads(line).items()
        }
        return json.dumps(fields, ensure_ascii=False).encode() + b"\n"
    return b""


def _place(store: Store, path: Path) -> tuple[Path, Path]:
    """The part of the library, or of its archive, that holds a file, and its path within that."""
    project = store.project_of(path)
    part = store.folder(project) if project else store.library
    first = path.relative_to(part).parts[:2]
    if len(first) == 2 and first[0] == "archive" and first[1].isdecimal():
        part = part.joinpath(*first)
    part = part.parent if part == path else part
    return part, path.relative_to(part)
