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
    store, after = sieve.store, sieve.reached.get(table.name, 0)
    if table.only_grows:
        sieve.reached[table.name] = store.db.value(f"SELECT max(rowid) FROM {table.name}") or 0
    rows = keyed_rows(store, table, f"rowid > {after}" if after else "1")
    return [key for key, row in rows if table.forget and table.forget(sieve, row) != row]


def clear(sieve: Sieve, table: Table, found: Sequence[RowKey]) -> None:
    store, where = sieve.store, _by_key(sieve.store, table)
    changed = [
        (key, row, new)
        for wanted in found
        for key, row in list(keyed_rows(store, table, where, *wanted))
        if table.forget and (new := table.forget(sieve, row)) != row
    ]
    store.ruled_out.add("record", {row["uuid"] for _, row, _ in changed if "uuid" in row})
    with store.transaction():
        for change in changed:
            update(store, table, *change)
        for operation in sieve.final:
            snapshots.drop(store, "operation", operation)
        for proposal in sieve.proposals:
            snapshots.drop(store, "proposal", proposal)


def keyed_rows(
    store: Store, table: Table, where: str = "1", *params: object
) -> Iterator[tuple[RowKey, Row]]:
    keys = _keys(store, table)
    cursor = store.db.run(f"SELECT {', '.join(keys)}, * FROM {table.name} WHERE {where}", *params)
    names = [*keys, *(column[0] for column in cursor.description[len(keys) :])]
    return ((row[: len(keys)], dict(zip(names, row, strict=True))) for row in cursor)


def update(store: Store, table: Table, key: RowKey, row: Row, new: Row | None) -> None:
    """None deletes the row."""
    where = _by_key(store, table)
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


def _by_key(store: Store, table: Table) -> str:
    return " AND ".join(f"{name} = ?" for name in _keys(store, table))
