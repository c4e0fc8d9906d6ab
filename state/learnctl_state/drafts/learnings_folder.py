"""Copying drafts from a `.learnings/` folder into the library, where they outlive a worktree.

The folder is the user's, and other tools use it too, so no draft in it is changed or removed.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from learnctl_learning import frontmatter
from learnctl_learning.drafts import draft_file
from learnctl_learning.drafts.draft_file import FILE_LIMIT, Draft
from learnctl_learning.excerpts.evidence import Witness
from learnctl_learning.items import ItemId
from learnctl_learning.redaction import redact
from learnctl_learning.text import fingerprint
from learnctl_state.clock import local_day
from learnctl_state.drafts import drafts, reflections
from learnctl_state.files import FileState, read_state, write_state
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.lessons.evidence import Cite
from learnctl_state.repositories.resolver import Project, repository_around
from learnctl_state.store import Store

FOLDER = ".learnings"


def ignore_in_git(folder: Path) -> None:
    """List the folder in `info/exclude`, which all worktrees share and nobody commits."""
    if checkout := repository_around(folder):
        path = (checkout.git_dir / "info/exclude").resolve()
        old, line = read_state(path) or FileState(b""), f"{FOLDER}/".encode()
        if line not in old.data.splitlines():
            gap = b"\n" if old.data and not old.data.endswith(b"\n") else b""
            write_state(path, old._replace(data=old.data + gap + line + b"\n"))


def leave_instructions(top: Path, session: str, text: str) -> Path:
    """Put the request to reflect where the agent can read it without asking for permission."""
    write_state(file := _instructions(top, session), FileState(text.encode()))
    return file


def take_instructions(top: Path, session: str) -> None:
    with suppress(OSError):  # there are none, or the folder holds drafts
        (file := _instructions(top, session)).unlink()
        file.parent.rmdir()


def _instructions(top: Path, session: str) -> Path:
    return top / FOLDER / f".request-{fingerprint(session)[:8]}.md"


def changed(store: Store, top: Path) -> Iterator[tuple[Path, str]]:
    """The files that are new or different, with their stamps. No link is followed."""
    folder, found = top / FOLDER, []
    if not folder.is_symlink():
        with suppress(OSError), os.scandir(folder) as entries:
            found = [(Path(e.path), e.stat()) for e in entries if _is_draft(e)]
    for path, status in sorted(found):
        stamp = f"{status.st_mtime_ns} {status.st_size}"
        if store.db.value("SELECT stamp FROM picked_up WHERE path = ?", str(path)) != stamp:
            yield path, stamp


def pick_up(store: Store, project: Project, path: Path, stamp: str) -> None:
    """A file that was rewritten replaces its earlier copy, if that still waits."""
    changes, name, problem = Changes(store), "", ""
    earlier = store.db.value("SELECT draft FROM picked_up WHERE path = ?", str(path))
    try:
        with path.open("rb") as file:
            text = redact(drafts.decode(file.read(FILE_LIMIT + 1)))
    except (OSError, ValueError) as error:
        name, problem = earlier or "", getattr(error, "strerror", None) or str(error)
    else:
        draft = draft_file.parse(text)
        name = drafts.id_for(path.stem, draft)
        old = drafts.read(changes, project.id, earlier or "")
        if old and old.status == "draft" and text.strip() and (earlier != name or old.problem):
            changes.remove(drafts.path_of(store, project.id, earlier))
        if text.strip() and not drafts.is_known(changes, project.id, draft):
            _copy(changes, project, name, draft, text)
    sql = "INSERT OR REPLACE INTO picked_up VALUES (?, ?, ?, ?, ?)"
    changes.on_commit(lambda store: store.db.run(sql, str(path), project.id, stamp, name, problem))
    operations.apply(changes, "reflect", project.id, f"Picked up {FOLDER}/{path.name}")


def seen(store: Store) -> list[Path]:
    return [Path(path) for path in store.db.column("SELECT path FROM picked_up")]


def unreadable(store: Store) -> list[tuple[str, str]]:
    """The files that could not be copied and are still there, with the reasons."""
    rows = store.db.run("SELECT path, problem FROM picked_up WHERE problem != ''")
    return [(path, problem) for path, problem in rows if os.path.exists(path)]


def _is_draft(entry: os.DirEntry[str]) -> bool:
    name = entry.name.lower()
    named = name.endswith(".md") and not name.startswith((".", "readme.")) and name.isprintable()
    return named and entry.is_file(follow_symlinks=False)


def _copy(changes: Changes, project: Project, name: str, draft: Draft, text: str) -> None:
    """Copy a draft, filling in its header. What it quotes from its session becomes its evidence."""
    store, quotes = changes.store, draft_file.quotes_in(draft)
    witness = Witness(reflections.steps_of(store, project.id, draft.session) if quotes else [])
    found = witness.verify(quotes)
    usual = {"date": local_day(store.clock()), "project": project.name, "status": "draft"}
    if found and (doubt := witness.doubt(draft.lesson, found)):
        usual["doubt"] = doubt
    present = draft_file.header_of(text)
    for key, value in usual.items():
        if not (draft.problem or present.get(key)):
            text = frontmatter.set_key(text, key, value)
    changes.write(drafts.path_of(store, project.id, name), text)
    changes.fingerprints.append(draft.fingerprint)
    changes.effects.append(Cite(ItemId.of("draft", project.id, name), found))
