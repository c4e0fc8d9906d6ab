"""The one write path: staged changes become an operation, which can be undone.

An operation is applied in three steps, and a crash after any of them is safe:

1. Its row and snapshots are committed, marked as not applied.
2. Its files are written, each atomically.
3. One transaction marks it applied and runs its effects, such as moving a pass's offset.

`recover` puts the files of an operation that never reached step 3 back as they were. No offset
moved, so the work is simply done again.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from learnctl_protocol.errors import Refusal
from learnctl_state.database import to_json
from learnctl_state.files import read_state, sync_folders, temporary, write_state
from learnctl_state.history import snapshots
from learnctl_state.history.changes import Changes, FileChange
from learnctl_state.store import Store

USER = "user"


class Conflict(Refusal):
    """A file is no longer as it was when the change was worked out."""


class Operation(msgspec.Struct):
    id: int
    at: float
    actor: str
    """`user`, or the name of a pass."""
    project: str
    summary: str
    report: list[str]
    fingerprints: list[str]
    folders: list[str]
    undoes: int | None
    undone_by: int | None


def apply(
    changes: Changes, actor: str, project: str, summary: str, *, undoes: Operation | None = None
) -> int | None:
    """Returns the operation's id, or None if there were effects but no file to change."""
    store = changes.store
    files = [change for change in changes.files if read_state(change.path) != change.after]
    if not files:
        with store.db.transaction():
            for effect in changes.effects:
                effect()
        return None
    refuse_if_changed(files, "Nothing was written.")
    created = {str(f) for c in files if c.after for f in c.path.parents if not f.exists()}
    with store.db.transaction(durable=True):
        operation = store.db.insert(
            "operations",
            at=store.clock(),
            actor=actor,
            project=project,
            summary=summary,
            report=to_json(changes.report),
            fingerprints=to_json(changes.fingerprints),
            folders=to_json(sorted(created)),
            applied=False,
            undoes=undoes.id if undoes else None,
        )
        snapshots.save(store, "operation", operation, files)
    try:
        _write(store, files, undoes.folders if undoes else ())
        with store.db.transaction(durable=True):
            store.db.run("UPDATE operations SET applied = 1 WHERE id = ?", operation)
            for effect in changes.effects:
                effect()
    except Exception:
        recover(store)
        raise
    store.changed([change.path for change in files])
    return operation


def undo(store: Store, operation: Operation) -> int | None:
    """Restore the bytes, as a new operation. Undoing that one is a redo."""
    if operation.undone_by:
        raise Refusal(
            f"Operation {operation.id} is already undone.",
            f"`learnctl undo {operation.undone_by}` applies it again.",
        )
    files = [_reversed(c) for c in snapshots.load(store, "operation", operation.id)]
    if not files:
        raise Refusal(f"What operation {operation.id} changed was forgotten, which is final.")
    refuse_if_changed(files, "Undo the later change first, or edit the file yourself.")
    if all(read_state(change.path) == change.after for change in files):
        raise Refusal(f"The files are already as they were before operation {operation.id}.")
    chain = [operation]
    while chain[-1].undoes:
        chain.append(get(store, chain[-1].undoes))
    first, redo = chain[-1], len(chain) % 2 == 0

    def mark() -> None:
        latest = store.db.value("SELECT max(id) FROM operations")
        for depth, link in enumerate(chain):
            undone_by = None if depth % 2 else latest
            store.db.run("UPDATE operations SET undone_by = ? WHERE id = ?", undone_by, link.id)
        (store.ruled_out.remove if redo else store.ruled_out.add)("item", first.fingerprints)

    changes = Changes(store)
    changes.restore(files)
    changes.then(mark)
    summary = f"{'Redo' if redo else 'Undo'} {first.id}: {first.summary}"
    return apply(changes, USER, operation.project, summary, undoes=operation)


def recover(store: Store) -> int:
    """Roll back what was cut short. Returns how many operations that were."""
    unfinished = _select(store, "NOT applied ORDER BY id DESC")
    for operation in unfinished:
        files = snapshots.load(store, "operation", operation.id)
        for change in files:
            with suppress(OSError):
                temporary(change.path).unlink()
        written = [_reversed(c) for c in files if read_state(c.path) == c.after]
        _write(store, written, operation.folders)
        with store.db.transaction(durable=True):
            snapshots.drop(store, "operation", operation.id)
            store.db.run("DELETE FROM operations WHERE id = ?", operation.id)
    return len(unfinished)


def refuse_if_changed(files: Iterable[FileChange], hint: str) -> None:
    """A file that is already as it should become is no conflict."""
    now = ((c, read_state(c.path)) for c in files)
    if changed := [c._replace(after=state) for c, state in now if state not in (c.before, c.after)]:
        names = ", ".join(str(change.path) for change in changed[:3])
        raise Conflict(f"{names} has changed since.", hint, "".join(c.diff() for c in changed))


def get(store: Store, operation_id: int) -> Operation:
    if found := _select(store, "applied AND id = ?", operation_id):
        return found[0]
    raise Refusal(f"There is no operation {operation_id}.", "`learnctl history --all` lists them.")


def history(store: Store, projects: Sequence[str] | None, limit: int) -> list[Operation]:
    """The newest first."""
    return _select(store, f"{_IN_PROJECTS} ORDER BY id DESC LIMIT ?2", to_json(projects), limit)


def last_undoable(store: Store, projects: Sequence[str] | None) -> Operation | None:
    """Undos are passed over, so that repeating `undo` walks back through the history."""
    where = f"{_IN_PROJECTS} AND undoes IS NULL AND undone_by IS NULL"
    kept = "EXISTS (SELECT 1 FROM snapshots WHERE operation = operations.id)"
    found = _select(store, f"{where} AND {kept} ORDER BY id DESC LIMIT 1", to_json(projects))
    return found[0] if found else None


def touching(store: Store, paths: Iterable[Path]) -> list[Operation]:
    """Every operation that changed one of these files, the oldest first."""
    changed = "SELECT operation FROM snapshots WHERE path IN (SELECT value FROM json_each(?))"
    return _select(store, f"applied AND id IN ({changed}) ORDER BY id", to_json([*map(str, paths)]))


_IN_PROJECTS = "applied AND (?1 = 'null' OR project IN (SELECT value FROM json_each(?1)))"


def _select(store: Store, where: str, *params: object) -> list[Operation]:
    row = (
        "json_object('id', id, 'at', at, 'actor', actor, 'project', project, 'summary', summary,"
        " 'report', json(report), 'fingerprints', json(fingerprints), 'folders', json(folders),"
        " 'undoes', undoes, 'undone_by', undone_by)"
    )
    rows = store.db.column(f"SELECT {row} FROM operations WHERE {where}", *params)
    return [msgspec.json.decode(data, type=Operation) for data in rows]


def _reversed(change: FileChange) -> FileChange:
    return FileChange(change.path, change.after, change.before)


def _write(store: Store, files: Sequence[FileChange], spare_folders: Iterable[str]) -> None:
    """Removals go first, with the folders they empty, so that a file can take a folder's place."""
    emptied = set(map(Path, spare_folders))
    for path in (change.path for change in files if change.after is None):
        write_state(path, None)
        emptied.update(f for f in path.parents if store.library in f.parents)
    for folder in sorted(emptied, reverse=True):
        with suppress(OSError):
            folder.rmdir()
    for change in files:
        if change.after is not None:
            write_state(change.path, change.after)
    sync_folders(change.path for change in files)
