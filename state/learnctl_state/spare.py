"""The spare copy of what cannot be made again from the library and the transcripts.

It is a database of its own, in which only the tables that are declared as `rescued` have rows.
"""

import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from learnctl_protocol.paths import Paths
from learnctl_state import catalogue
from learnctl_state.database import VERSION, Database, remove_database, remove_side_files
from learnctl_state.files import sync_folders, temporary
from learnctl_state.history import operations
from learnctl_state.store import Store

_RESCUED = tuple(each.name for each in catalogue.TABLES if each.rescued)


def stamp(store: Store) -> object:
    """A value that changes when the spare copy is worth renewing."""
    return [store.db.value(each.stamp) for each in catalogue.TABLES if each.stamp]


def renew(paths: Paths) -> None:
    """Make the spare copy. It takes long, and uses a connection of its own."""
    if paths.database.exists():
        copy(paths.database, paths.spare_database)


def remove(paths: Paths) -> None:
    for path in (paths.spare_database, temporary(paths.spare_database)):
        remove_database(path)


def restore(paths: Paths) -> None:
    if paths.spare_database.exists() and copy(paths.spare_database, paths.database):
        with closing(Database(paths.database)) as db:
            # One that was under way as the copy was made must not be rolled back so long after.
            operations.take_as_applied(db)


def copy(source: Path, target: Path) -> bool:
    """Put the rescued rows in the place of `target`, and say whether all could be read.

    A part of them is better than nothing, and worse than any `target` that is already there.
    """
    written = temporary(target)
    remove_database(written)
    whole, uri = False, f"{source.absolute().as_uri()}?mode=ro"
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(uri, uri=True)) as old:
        old.execute("BEGIN")  # so that all tables are read as of one moment
        (version,) = old.execute("PRAGMA user_version").fetchone()
        with closing(Database(written, upto=min(version, VERSION))) as new:
            with new.transaction(durable=True):
                copied = [_copy_table(old, new, name) for name in _RESCUED]
            whole = all(copied)
    if written.exists() and (whole or not target.exists()):
        remove_side_files(target)
        written.replace(target)
        sync_folders([target])
    remove_database(written)
    return whole


def _copy_table(old: sqlite3.Connection, new: Database, table: str) -> bool:
    if not (columns := new.columns(table)):  # an earlier format did not have it
        return True
    where = f"name IN {_RESCUED}" if table == "row_snapshots" else "1"
    try:
        rows: Iterable[tuple[Any, ...]] = old.execute(f"SELECT * FROM {table} WHERE {where}")
        if table == "meta":
            rows = (row for row in rows if (key := catalogue.key_of(row[0])) and key.rescued)
        new.run_many(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", rows)
    except sqlite3.DatabaseError:
        return False
    return True
