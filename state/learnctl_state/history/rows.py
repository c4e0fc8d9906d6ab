"""The before and after of each row that an operation's effects changed, and going back to it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from msgspec import msgpack

from learnctl_state.database import Database, Row
from learnctl_state.store import Store

_EVENTS = {"INSERT": ("new",), "DELETE": ("old",), "UPDATE": ("old", "new")}


class RowChange(NamedTuple):
    """Of a row that was updated, only the key and the columns that changed are kept."""

    table: str
    before: Row | None
    after: Row | None


@contextmanager
def recording(db: Database, tables: Sequence[str]) -> Iterator[list[RowChange]]:
    """Gives a list that fills with the changes to these tables. Use it inside a transaction."""
    found: list[RowChange] = []
    columns = {table: db.columns(table) for table in tables}
    keys = {table: db.key_of(table) or columns[table] for table in tables}

    def note(table: str, event: str, *values: object) -> None:
        names = columns[table]
        first = dict(zip(names, values[: len(names)], strict=True))
        last = dict(zip(names, values[-len(names) :], strict=True))
        if event == "UPDATE":
            kept = [name for name in names if name in keys[table] or first[name] != last[name]]
            first, last = ({name: row[name] for name in kept} for row in (first, last))
        before, after = None if event == "INSERT" else first, None if event == "DELETE" else last
        found.append(RowChange(table, before, after))

    triggers = [(table, event) for table in columns for event in _EVENTS]
    if triggers:
        db.connection.create_function("note_row", -1, note)
        db.run("PRAGMA recursive_triggers = ON")  # or what a REPLACE deletes goes unseen
    try:
        for table, event in triggers:
            values = ", ".join(f"{row}.{name}" for row in _EVENTS[event] for name in columns[table])
            db.run(
                f"CREATE TEMP TRIGGER note_{event}_{table} AFTER {event} ON {table}"
                f" BEGIN SELECT note_row('{table}', '{event}', {values}); END"
            )
        yield found
    finally:
        for table, event in triggers:
            db.run(f"DROP TRIGGER IF EXISTS note_{event}_{table}")
        if triggers:
            db.connection.create_function("note_row", -1, None)
            db.run("PRAGMA recursive_triggers = OFF")


def save(store: Store, operation: int, changes: Iterable[RowChange]) -> None:
    store.db.run_many(
        "INSERT INTO row_snapshots VALUES (?, ?, ?, ?, ?)",
        (
            (operation, table, _dated(store, before or after), encode(before), encode(after))
            for table, before, after in changes
        ),
    )


def load(store: Store, operation: int) -> list[RowChange]:
    sql = "SELECT name, before, after FROM row_snapshots WHERE operation = ? ORDER BY rowid"
    found = store.db.run(sql, operation)
    return [RowChange(table, decode(before), decode(after)) for table, before, after in found]


def encode(row: Row | None) -> bytes | None:
    return None if row is None else msgpack.encode(row)


def decode(data: bytes | None) -> Row | None:
    return None if data is None else msgpack.decode(data, type=Row)


def revert(store: Store, changes: Sequence[RowChange]) -> None:
    """A row that has been changed or added again since is left as it now is."""
    db = store.db
    for table, before, after in reversed(changes):
        where = " AND ".join(f"{name} IS ?" for name in after or ())
        if before and after:
            settings = ", ".join(f"{name} = ?" for name in before)
            sql = f"UPDATE OR IGNORE {table} SET {settings} WHERE {where}"
            db.run(sql, *before.values(), *after.values())
        elif after:
            db.run(f"DELETE FROM {table} WHERE {where}", *after.values())
        elif before:
            names, marks = ", ".join(before), ", ".join("?" * len(before))
            db.run(f"INSERT OR IGNORE INTO {table} ({names}) VALUES ({marks})", *before.values())


def _dated(store: Store, row: Row | None) -> float:
    """The time by which the row would be purged, so that its copy is purged no later."""
    return float((row or {}).get("stored_at") or (row or {}).get("at") or store.clock())
