"""The stored before and after of each file in an operation or a proposal."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from learnctl_state.files import FileState
from learnctl_state.history.changes import FileChange
from learnctl_state.store import Store

Owner = Literal["operation", "proposal"]


def save(store: Store, owner: Owner, owner_id: int, files: Iterable[FileChange]) -> None:
    drop(store, owner, owner_id)
    store.db.run_many(
        f"INSERT INTO snapshots ({owner}, path, before, before_mode, after, after_mode)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        (
            (owner_id, str(path), *(before or (None, None)), *(after or (None, None)))
            for path, before, after in files
        ),
    )


def load(store: Store, owner: Owner, owner_id: int) -> list[FileChange]:
    rows = store.db.run(
        "SELECT path, before, before_mode, after, after_mode FROM snapshots"
        f" WHERE {owner} = ? ORDER BY rowid",
        owner_id,
    )
    return [FileChange(Path(row[0]), _state(*row[1:3]), _state(*row[3:])) for row in rows]


def paths(store: Store, owner: Owner, owner_id: int) -> list[str]:
    return store.db.column(f"SELECT path FROM snapshots WHERE {owner} = ? ORDER BY rowid", owner_id)


def last_left(store: Store, path: Path) -> FileState | None:
    """A file as the latest operation on it left it. None if that removed it, or there was none."""
    sql = (
        "SELECT after, after_mode FROM snapshots WHERE path = ? AND operation"
        " ORDER BY operation DESC LIMIT 1"
    )
    row = store.db.run(sql, str(path)).fetchone()
    return _state(*row) if row else None


def drop(store: Store, owner: Owner, owner_id: int) -> None:
    store.db.run(f"DELETE FROM snapshots WHERE {owner} = ?", owner_id)


def _state(data: bytes | None, mode: int) -> FileState | None:
    return None if data is None else FileState(data, mode)
