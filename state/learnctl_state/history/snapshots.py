"""The stored before and after of each file in an operation or a proposal.

A line of the person's own file that holds forgotten words is stored only as a short checksum. When
the snapshot is loaded, the line is taken from the file again, or left out if it is no longer there.
A lesson's line with a secret is stored the same way, and comes back redacted if it is gone.
"""

import re
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

from learnctl_learning.redaction import redact
from learnctl_state.files import FileState, read_state
from learnctl_state.history.changes import FileChange
from learnctl_state.store import Store

_LINE = re.compile(rb"[^\r\n]+")
_MASK = re.compile(rb"\0forgotten ([0-9a-f]{8})([^\r\n]*)(\r?\n)?")

_LESSON = re.compile(r"/(?:facts|instincts)/")

Owner = Literal["operation", "proposal"]


def save(store: Store, owner: Owner, owner_id: int, files: Iterable[FileChange]) -> None:
    drop(store, owner, owner_id)
    store.db.run_many(
        f"INSERT INTO snapshots ({owner}, path, before, before_mode, after, after_mode)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        (
            (owner_id, str(path), *_kept(store, path, before), *_kept(store, path, after))
            for path, before, after in files
        ),
    )


def load(store: Store, owner: Owner, owner_id: int) -> list[FileChange]:
    rows = store.db.run(
        "SELECT path, before, before_mode, after, after_mode FROM snapshots"
        f" WHERE {owner} = ? ORDER BY rowid",
        owner_id,
    )
    found = [FileChange(Path(row[0]), _state(*row[1:3]), _state(*row[3:])) for row in rows]
    return _unmasked(found)


def paths(store: Store, owner: Owner, owner_id: int) -> list[str]:
    return store.db.column(f"SELECT path FROM snapshots WHERE {owner} = ? ORDER BY rowid", owner_id)


def last_left(store: Store, path: Path) -> FileState | None:
    """A file as the latest operation on it left it. None if that removed it, or there was none."""
    sql = (
        "SELECT after, after_mode FROM snapshots WHERE path = ? AND operation"
        " ORDER BY operation DESC LIMIT 1"
    )
    row = store.db.run(sql, str(path)).fetchone()
    return _unmasked([FileChange(path, None, _state(*row))])[0].after if row else None


def all_paths(store: Store) -> list[Path]:
    return [Path(path) for path in store.db.column("SELECT DISTINCT path FROM snapshots")]


def drop(store: Store, owner: Owner, owner_id: int) -> None:
    store.db.run(f"DELETE FROM snapshots WHERE {owner} = ?", owner_id)


def _kept(store: Store, path: Path, state: FileState | None) -> tuple[bytes | None, int | None]:
    if state and _LESSON.search(str(path)) and store.project_of(path):
        return masked(state.data, redact), state.mode
    return state or (None, None)


def masked(data: bytes, hide: Callable[[str], str]) -> bytes:
    """Mask each line that `hide` changes. One that is masked already keeps its checksum."""

    def mask(line: re.Match[bytes]) -> bytes:
        old = _MASK.match(line[0])
        checksum, text = old.group(1, 2) if old else (_checksum(line[0]), line[0])
        hidden = hide(shown := text.decode(errors="replace"))
        return line[0] if hidden == shown else b"\0forgotten " + checksum + hidden.encode()

    return _LINE.sub(mask, data)


def _unmasked(files: list[FileChange]) -> list[FileChange]:
    """Put the masked lines back. A line may have moved, so it is looked for in all the files."""
    states = (state for change in files for state in (change.before, change.after) if state)
    if not any(_MASK.search(state.data) for state in states):
        return files
    now = filter(None, (read_state(change.path) for change in files))
    lines = {_checksum(line): line for state in now for line in _LINE.findall(state.data)}

    def line_of(mask: re.Match[bytes]) -> bytes:
        line = lines.get(mask[1]) or mask[2]
        return line and line + (mask[3] or b"")

    def unmasked(state: FileState | None) -> FileState | None:
        return state and state._replace(data=_MASK.sub(line_of, state.data))

    return [FileChange(path, unmasked(before), unmasked(after)) for path, before, after in files]


def _checksum(line: bytes) -> bytes:
    return b"%08x" % zlib.crc32(line)


def _state(data: bytes | None, mode: int) -> FileState | None:
    return None if data is None else FileState(data, mode)
