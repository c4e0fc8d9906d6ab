"""Opening and closing the store, whatever has happened to it.

- A corrupt database is set aside. What cannot be made again is rescued from it or, if that cannot
  all be read, from the spare copy. The daemon fills in the rest as on a first start.
- A database that is missing starts from the spare copy too.
- One that is deleted while it is open is written out again as it is closed.
- A store that was moved or copied has its history point at its own library.
"""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from learnctl_protocol.paths import Paths, make_private
from learnctl_state import catalogue, spare
from learnctl_state.clock import Clock
from learnctl_state.database import Database, is_corruption, remove_database, to_json
from learnctl_state.files import temporary
from learnctl_state.store import Store


def open_store(paths: Paths, clock: Clock) -> Store:
    make_private(paths.data)
    make_private(paths.library)
    if not paths.database.exists():
        spare.restore(paths)
    store = Store(paths, clock, _open(paths.database) or _rebuild(paths, clock()))
    _follow_move(store.db, store.library)
    return store


def close_store(store: Store) -> None:
    """If the library is gone too, the person has removed the whole store, and it stays so."""
    path = store.paths.database
    if path.exists() or not store.library.is_dir():
        store.db.close()
        return
    written = temporary(path)
    remove_database(written)
    with closing(sqlite3.connect(written)) as copy:
        store.db.connection.backup(copy)
    store.db.close()
    remove_database(path)
    written.replace(path)


def rebuilt_from(store: Store) -> str:
    """The corrupt database that was set aside, for as long as it is there."""
    kept = catalogue.REBUILT_FROM.get(store.db)
    return kept if kept and os.path.exists(kept) else ""


def _open(path: Path) -> Database | None:
    """None if the file is corrupt."""
    db = None
    try:
        db = Database(path)
        if db.value("PRAGMA quick_check(1)") == "ok":
            return db
    except sqlite3.DatabaseError as error:
        if not is_corruption(error):
            raise
    if db:
        db.close()
    return None


def _rebuild(paths: Paths, now: float) -> Database:
    path = paths.database
    kept = path.with_name(f"{path.name}.corrupt-{now:.0f}")
    for suffix in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            Path(f"{path}{suffix}").rename(f"{kept}{suffix}")
    if not spare.copy(kept, path):
        spare.restore(paths)
    db = Database(path)
    catalogue.REBUILT_FROM.put(db, str(kept))
    return db


def _follow_move(db: Database, library: Path) -> None:
    """Without this, `undo` in a copy would write to the library that it was copied from."""
    before = catalogue.LIBRARY.get(db)
    if before == str(library):
        return
    with db.transaction(durable=True):
        if before is not None:
            _rewrite(db, f"{before}/", f"{library}/")
        catalogue.LIBRARY.put(db, str(library))


def _rewrite(db: Database, old: str, new: str) -> None:
    old_json, new_json = to_json(old)[1:-1], to_json(new)[1:-1]
    for table in catalogue.TABLES:
        sql = f"UPDATE {table.name} SET {{0}} = replace({{0}}, ?, ?)"
        for column in table.paths:
            db.run(sql.format(column), old, new)
        for column in table.json_paths:
            db.run(sql.format(column), old_json, new_json)
    for key in (key for key in catalogue.KEYS if key.per == "path"):
        sql = "UPDATE OR REPLACE meta SET key = replace(key, ?, ?)"
        db.run(sql, f"{key.name} {old}", f"{key.name} {new}")
