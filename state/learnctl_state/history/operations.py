"""The one write path: staged changes become an operation, which can be undone.

An operation is applied in three steps, and a crash after any of them is safe:

1. Its row and snapshots are committed, marked as not applied.
2. Its files are written, each atomically.
3. One transaction marks it applied and applies its effects, such as moving a pass's offset.

`recover` puts the files of an operation that never reached step 3 back as they were. No offset
moved, so the work is simply done again.
"""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from math import inf
from pathlib import Path

import msgspec

from learnctl_protocol.errors import Refusal
from learnctl_state.database import IN_PROJECTS, Database, to_json
from learnctl_state.files import read_state, temporary, write_all
from learnctl_state.history import rows, snapshots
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
    rules_out: list[str]
    folders: list[str]
    undoes: int | None
    undone_by: int | None


def apply(
    changes: Changes, actor: str, project: str, summary: str, *, undoes: Operation | None = None
) -> int | None:
    """Returns the operation's id, or None if no file changed and no effect stands alone."""
    store = changes.store
    files = [change for change in changes.files if read_state(change.path) != change.after]
    if not (files or undoes or any(effect.stands_alone for effect in changes.effects)):
        with store.db.transaction():
            for effect in changes.effects:
                effect.apply(store)
            _update_ruled_out(changes)
        store.changed([])
        return None
    if store.db.value("PRAGMA query_only"):  # or it would wait for the lock
        raise Refusal("A long command is writing.", "Try again when it has ended.")
    with store.applying:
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
                rules_out=to_json(changes.rules_out),
                folders=to_json(sorted(created)),
                applied=False,
                undoes=undoes.id if undoes else None,
            )
            snapshots.save(store, "operation", operation, files)
        try:
            write_all(
                {c.path: c.after for c in files}, store.library, undoes.folders if undoes else ()
            )
            _complete(changes, operation, undoes)
        except Exception:
            recover(store)
            raise
        store.changed([change.path for change in files])
    return operation


def _complete(changes: Changes, operation: int, undoes: Operation | None) -> None:
    store = changes.store
    with store.db.transaction(durable=True):
        store.db.run("UPDATE operations SET applied = 1 WHERE id = ?", operation)
        for effect in changes.effects:
            with rows.recording(store.db, effect.tables(store)) as changed:
                effect.apply(store)
            rows.save(store, operation, changed)
        for depth, link in enumerate(_chain(store, undoes)):
            sql = "UPDATE operations SET undone_by = ? WHERE id = ?"
            store.db.run(sql, None if depth % 2 else operation, link.id)
        _update_ruled_out(changes)


def undo(store: Store, operation: Operation, made: Sequence[FileChange] = ()) -> int | None:
    """Put its files and rows back, as a new operation. Undoing that one is a redo.

    A file that the person has deleted since stays deleted, and later edits to other lines stay.
    `made` stands in for its files, where only a part of what it wrote is to go.
    """
    if operation.undone_by:
        raise Refusal(
            f"Operation {operation.id} is already undone.",
            f"`learnctl undo {operation.undone_by}` applies it again.",
        )
    made = made or snapshots.load(store, "operation", operation.id)
    files = [FileChange(path, after, before) for path, before, after in made]
    changed_rows = rows.load(store, operation.id)
    if not (files or changed_rows):
        raise Refusal(
            f"What operation {operation.id} changed was forgotten, deleted by hand or has aged"
            " out, which is final."
        )
    gone = [change for change in files if change.before and not read_state(change.path)]
    deleted = [change for change in gone if snapshots.last_left(store, change.path)]
    staying = {change.path for change in deleted}
    files = [_beside_later_edits(store, c) for c in files if c.path not in staying]
    hint = "Undo the later change first, or edit the file yourself."
    if earlier := last_undoable(store, [operation.project], before=operation.id):
        hint += f" `learnctl undo {earlier.id}` undoes the operation before it."
    refuse_if_changed(files, hint)
    if gone != deleted and all(read_state(change.path) == change.after for change in files):
        raise Conflict(f"A later operation removed what operation {operation.id} wrote.", hint)
    changes = Changes(store)
    changes.restore(files)
    changes.on_commit(rows.revert, changed_rows, undoable=sorted({r.table for r in changed_rows}))
    changes.report = [f"{change.path} was deleted by hand, and stays so." for change in deleted]
    chain = _chain(store, operation)
    first, verb = chain[-1], "Undo" if len(chain) % 2 else "Redo"
    if verb == "Redo":
        changes.fingerprints, changes.rules_out = first.fingerprints, first.rules_out
    else:
        changes.fingerprints, changes.rules_out = first.rules_out, first.fingerprints
    summary = f"{verb} {first.id}: {first.summary}"
    return apply(changes, USER, operation.project, summary, undoes=operation)


def recover(store: Store) -> int:
    """Roll back what was cut short. Returns how many operations that were."""
    unfinished = _select(store, "NOT applied ORDER BY id DESC")
    for operation in unfinished:
        files = snapshots.load(store, "operation", operation.id)
        for change in files:
            with suppress(OSError):
                temporary(change.path).unlink()
        written = {c.path: c.before for c in files if read_state(c.path) == c.after}
        write_all(written, store.library, operation.folders)
        with store.db.transaction(durable=True):
            snapshots.drop(store, "operation", operation.id)
            store.db.run("DELETE FROM operations WHERE id = ?", operation.id)
    return len(unfinished)


def take_as_applied(db: Database) -> None:
    """Mark every operation as applied, so that `recover` rolls none of them back."""
    db.run("UPDATE operations SET applied = 1")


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


def last_undoable(
    store: Store, projects: Sequence[str] | None, *, before: float = inf
) -> Operation | None:
    """Undos are passed over, so that repeating `undo` walks back through the history."""
    where = f"""
        {_IN_PROJECTS} AND id < ?2 AND undoes IS NULL AND undone_by IS NULL AND (
            EXISTS (SELECT 1 FROM snapshots WHERE operation = operations.id)
            OR EXISTS (SELECT 1 FROM row_snapshots WHERE operation = operations.id))
        ORDER BY id DESC LIMIT 1
    """
    return next(iter(_select(store, where, to_json(projects), before)), None)


def touching(store: Store, paths: Iterable[Path]) -> list[Operation]:
    """Every operation that changed one of these files, the oldest first."""
    changed = "SELECT operation FROM snapshots WHERE path IN (SELECT value FROM json_each(?))"
    return _select(store, f"applied AND id IN ({changed}) ORDER BY id", to_json([*map(str, paths)]))


_IN_PROJECTS = f"applied AND {IN_PROJECTS}"


def made_by_passes(store: Store, project: str, after: int) -> dict[str, int]:
    """The files that were created after an operation, each with the last one that did."""
    # CROSS JOIN makes SQLite start from the few operations, and not scan every snapshot.
    sql = (
        "SELECT s.path, max(o.id) FROM operations AS o CROSS JOIN snapshots AS s"
        " WHERE s.operation = o.id AND o.id > ? AND o.project = ? AND o.actor != ?"
        " AND s.before IS NULL GROUP BY s.path"
    )
    return dict(store.db.run(sql, after, project, USER))


def _select(store: Store, where: str, *params: object) -> list[Operation]:
    row = (
        "json_object('id', id, 'at', at, 'actor', actor, 'project', project, 'summary', summary,"
        " 'report', json(report), 'fingerprints', json(fingerprints), 'folders', json(folders),"
        " 'rules_out', json(rules_out), 'undoes', undoes, 'undone_by', undone_by)"
    )
    found = store.db.column(f"SELECT {row} FROM operations WHERE {where}", *params)
    return [msgspec.json.decode(data, type=Operation) for data in found]


def _chain(store: Store, operation: Operation | None) -> list[Operation]:
    """An operation, the one that it undoes, and so on back to the first."""
    chain = [operation] if operation else []
    while chain and chain[-1].undoes:
        chain.append(get(store, chain[-1].undoes))
    return chain


def _update_ruled_out(changes: Changes) -> None:
    changes.store.ruled_out.remove("item", set(changes.fingerprints) - set(changes.rules_out))
    changes.store.ruled_out.add("item", changes.rules_out)


def _beside_later_edits(store: Store, back: FileChange) -> FileChange:
    """A file of the person's that was created, and added to since, keeps what was added."""
    if back.before and not back.after and not back.path.is_relative_to(store.library):
        emptied = back._replace(after=back.before._replace(data=b""))
        return back if (rest := emptied.rebased()) is emptied else rest
    return back.rebased()


def purge(store: Store, projects: Collection[str], sessions: Collection[str]) -> None:
    """Delete the summaries and undo data of these projects' operations.

    The operations stay listed. Other operations lose their copies of these sessions' rows.
    """
    db, theirs = store.db, "project IN (SELECT value FROM json_each(?1)) AND applied"
    for table in ("snapshots", "row_snapshots"):
        sql = f"DELETE FROM {table} WHERE operation IN (SELECT id FROM operations WHERE {theirs})"
        db.run(sql, to_json([*projects]))
    sql = f"UPDATE operations SET summary = ?2, report = '[]' WHERE {theirs} AND summary != ?2"
    db.run(sql, to_json([*projects]), "Changed a project that has since been excluded")
    copies = db.run("SELECT rowid, coalesce(before, after) FROM row_snapshots") if sessions else ()
    going = [[key] for key, row in copies if (rows.decode(row) or {}).get("session") in sessions]
    db.run_many("DELETE FROM row_snapshots WHERE rowid = ?", going)
