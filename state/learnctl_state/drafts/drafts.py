"""Drafts in the library, at `drafts/ID.md` in a project's part. The files are the truth."""

import re
from pathlib import Path

from learnctl_learning import frontmatter
from learnctl_learning import text as texts
from learnctl_learning.drafts import draft_file
from learnctl_learning.drafts.draft_file import FILE_LIMIT, Draft, Status
from learnctl_learning.lessons.lesson import is_valid_id
from learnctl_learning.text import slug
from learnctl_state.files import read_text
from learnctl_state.history.changes import Changes
from learnctl_state.store import Store


def path_of(store: Store, project: str, draft_id: str) -> Path:
    return store.folder(project) / "drafts" / f"{draft_id}.md"


def id_for(name: str, draft: Draft) -> str:
    """The id is made from the lesson, so the same draft is never added twice."""
    words = re.sub(r"^[\d-]+", "", slug(name, 64)) or draft.title
    return f"{slug(words, 32) or 'draft'}-{draft.fingerprint[:6]}"


def ids(store: Store, project: str) -> list[str]:
    return sorted(path.stem for path in (store.folder(project) / "drafts").glob("*.md"))


def named(store: Store, project: str, name: str) -> str | None:
    """The draft that a person means by its id, or by the words of it if only one has them."""
    known = ids(store, project)
    alike = [name] if name in known else [each for each in known if each[:-7] == name]
    return alike[0] if len(alike) == 1 else None


def is_known(changes: Changes, project: str, draft: Draft) -> bool:
    """Whether the same lesson was ruled out or drafted before, under any name."""
    store, mark = changes.store, f"-{draft.fingerprint[:6]}.md"
    files = changes.tree(store.folder(project) / "drafts")
    drafted = any(path.name.endswith(mark) for path in files)
    return drafted or store.ruled_out.has("item", draft.fingerprint)


def sessions(store: Store, project: str) -> set[str]:
    """Those that have a draft."""
    openings = (_opening(path_of(store, project, name)) for name in ids(store, project))
    return {draft_file.header_of(text).get("session", "") for text in openings}


def status(store: Store, project: str, draft_id: str) -> Status | None:
    """None if there is no such draft."""
    path = path_of(store, project, draft_id)
    exists = is_valid_id(draft_id) and path.is_file()
    return draft_file.status_of(_opening(path)) if exists else None


def read(changes: Changes, project: str, draft_id: str) -> Draft | None:
    path = path_of(changes.store, project, draft_id)
    data = changes.read(path) if is_valid_id(draft_id) and not path.is_dir() else None
    if data is None:
        return None
    try:
        return draft_file.parse(decode(data))
    except ValueError as error:
        return Draft("", draft_id, status=draft_file.status_of(_opening(path)), problem=str(error))


def listed(changes: Changes, project: str) -> dict[str, Draft]:
    """All of a project's, by id."""
    names = ids(changes.store, project)
    return {name: draft for name in names if (draft := read(changes, project, name))}


def decode(data: bytes) -> str:
    """Raises ValueError with the reason."""
    if len(data) > FILE_LIMIT:
        raise ValueError(f"it is over the limit of {FILE_LIMIT // 1024} KiB")
    return draft_file.cleaned(texts.decode(data))


def set_status(changes: Changes, project: str, draft_id: str, new: Status) -> None:
    """Every other byte stays, even in a file that cannot be read."""
    path = path_of(changes.store, project, draft_id)
    text = (changes.read(path) or b"").decode(errors="surrogateescape")
    text = frontmatter.set_key(text, "status", new)
    changes.write(path, text.encode(errors="surrogateescape"))


def _opening(path: Path) -> str:
    return draft_file.cleaned(read_text(path, 4096))
