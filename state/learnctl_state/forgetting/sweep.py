"""Forgetting in the database, a table at a time, by the rule that each declares.

`find` only reads, and takes long. `clear` writes, and judges each row again as it is by then.
A record is ruled out before its row is deleted, so after a crash nothing is read in again.
"""

from collections.abc import Iterator, Sequence

from learnctl_state.database import Row
from learnctl_state.history import snapshots
from learnctl_state.sieve import Sieve
from learnctl_state.store import Store
from learnctl_state.tables import Table

RowKey = tuple[object, ...]


def find(sieve: Sieve, table: Table) -> list[RowKey]:
    """The rows that its rule changes."""
    keys = _keys(sieve.store, table)
    after: tuple[int, ...] = ()
    if table.only_grows:
        after = (sieve.reached.get(table.name, 0),)
        sieve.reached[table.name] = (
            sieve.store.db.value(f"SELECT max(rowid) FROM {table.name}") or 0
        )
    return [
        tuple(row[key] for key in keys)
        for row in _rows(sieve.store, table, keys, "rowid > ?" if after else "1", *after)
        if table.forget and table.forget(sieve, row) != row
    ]


def clear(sieve: Sieve, table: Table, found: Sequence[RowKey]) -> None:
    db, keys = sieve.store.db, _keys(sieve.store, table)
    where = " AND ".join(f"{key} = ?" for key in keys)
    rows = [row for key in found for row in _rows(sieve.store, table, keys, where, *key)]
    changed = [
        (row, new) for row in rows if table.forget and (new := table.forget(sieve, row)) != row
    ]
    sieve.store.ruled_out.add("record", {row["uuid"] for row, _ in changed if "uuid" in row})
    with db.transaction():
        for row, new in changed:
            update(sieve.store, table, tuple(row[name] for name in keys), row, new)
        for operation in sieve.final:
            snapshots.drop(sieve.store, "operation", operation)
        for proposal in sieve.proposals:
            snapshots.drop(sieve.store, "proposal", proposal)


def keyed_rows(store: Store, table: Table) -> Iterator[tuple[RowKey, Row]]:
    keys = _keys(store, table)
    return ((tuple(row[key] for key in keys), row) for row in _rows(store, table, keys, "1"))


def update(store: Store, table: Table, key: RowKey, row: Row, new: Row | None) -> None:
    """None deletes the row."""
    where = " AND ".join(f"{name} = ?" for name in _keys(store, table))
    if new is None:
        store.db.run(f"DELETE FROM {table.name} WHERE {where}", *key)
    elif changed := {name: value for name, value in new.items() if value != row[name]}:
        settings = ", ".join(f"{name} = ?" for name in changed)
        sql = f"UPDATE OR REPLACE {table.name} SET {settings} WHERE {where}"
        store.db.run(sql, *changed.values(), *key)


def compact(store: Store) -> bool:
    """Rebuild the file with no free pages, and empty the WAL. False if a reader prevented that."""
    store.db.run("VACUUM")
    return not store.db.value("PRAGMA wal_checkpoint(TRUNCATE)")


def _keys(store: Store, table: Table) -> list[str]:
    return store.db.key_of(table.name) or ["rowid"]


def _rows(
    store: Store, table: Table, keys: list[str], where: str, *params: object
) -> Iterator[Row]:
    sql = f"SELECT {', '.join(keys)}, * FROM {table.name} WHERE {where}"
    cursor = store.db.run(sql, *params)
    names = [*keys, *(column[0] for column in cursor.description[len(keys) :])]
    return (dict(zip(names, row, strict=True)) for row in cursor)
