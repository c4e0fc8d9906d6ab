"""SQLite: opening, migrating, and the few calls that everything else uses.

The schema of version N is reached by running the scripts in `schema/1/` to `schema/N/` in name
order. A released folder never changes.

One connection writes. The event loop's tasks share it, so nothing may `await` inside a
transaction. Any other thread gets a read-only connection of its own, for reads that take long,
or asks for one that writes with `writing`. As such a connection works, it calls `pause`.
"""

import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakSet

import msgspec

from learnctl_protocol.errors import Refusal

SCHEMA = Path(__file__).with_name("schema")
VERSION = 3
OLDEST_SQLITE = (3, 35)  # for RETURNING

_BUSY_SECONDS = 10
_PAUSE_INSTRUCTIONS = 200
_READER_CACHE_KIB = 128  # any write empties it, and it lasts for as long as its thread
_CHECKPOINT_ROWS = 3000

T = TypeVar("T")
Row = dict[str, Any]

IN_PROJECTS = "(?1 = 'null' OR project IN (SELECT value FROM json_each(?1)))"
"""For a first parameter that is `to_json` of some projects' ids, or of None for all."""


class _Reader(sqlite3.Connection):
    """A thread's connection, which ends with the thread."""

    def __del__(self) -> None:
        self.close()


class Database:
    def __init__(self, path: Path, upto: int = VERSION) -> None:
        """`upto` is the format that it is migrated to."""
        check_sqlite()
        self._path, self._thread = path, threading.local()
        self._readers: WeakSet[_Reader] = WeakSet()
        self.pause: Callable[[], None] = lambda: None
        """It may hold a thread up, to leave the interpreter to the event loop."""
        self._checkpointed = 0
        self._writer = self._connect()
        self._thread.connection = self._writer
        try:
            found = self.value("PRAGMA user_version")
            if found > VERSION:
                raise Refusal(
                    f"{path} was written by a newer learnctl (format {found}; this one reads up "
                    f"to {VERSION}). It was left untouched.",
                    "Upgrade learnctl.",
                )
            self._set_up()
            for version in range(found + 1, upto + 1):
                scripts = sorted((SCHEMA / str(version)).glob("*.sql"))
                sql = "\n".join(script.read_text("utf-8") for script in scripts)
                self.connection.executescript(f"BEGIN;{sql}\nPRAGMA user_version={version};COMMIT")
        except BaseException:
            self.close()
            raise

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(
            self._path, _BUSY_SECONDS, isolation_level=None, cached_statements=256
        )

    def _set_up(self) -> None:
        self.run("PRAGMA journal_mode = WAL")
        self.run("PRAGMA synchronous = NORMAL")
        self.run("PRAGMA fullfsync = ON")  # or on macOS a sync stops at the drive's cache
        self.run("PRAGMA secure_delete = ON")
        self.run("PRAGMA wal_autocheckpoint = 25000")  # a backstop: see `checkpoint`
        self.run("PRAGMA journal_size_limit = 64000000")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Let this thread write for a while. The loop's own writes wait for its transactions."""
        reader = self.connection
        with closing(self._connect()) as self._thread.connection:
            try:
                self._set_up()
                self.connection.set_progress_handler(self.pause, _PAUSE_INSTRUCTIONS)
                yield
                if self.connection.total_changes >= _CHECKPOINT_ROWS:
                    checkpoint(self._path)  # or a hook's write could be the one that has to
            finally:
                self._thread.connection = reader

    @property
    def connection(self) -> sqlite3.Connection:
        if not hasattr(self._thread, "connection"):
            uri = f"{self._path.absolute().as_uri()}?mode=ro"
            reader = _Reader(uri, uri=True, isolation_level=None, check_same_thread=False)
            reader.execute(f"PRAGMA cache_size = -{_READER_CACHE_KIB}")
            reader.set_progress_handler(self.pause, _PAUSE_INSTRUCTIONS)
            self._readers.add(reader)
            self._thread.connection = reader
        connection: sqlite3.Connection = self._thread.connection
        return connection

    def checkpoint_is_due(self) -> bool:
        """True once for every few thousand rows that the loop has changed.

        The log must stay well short of the size at which SQLite checkpoints by itself, as hooks
        would then wait for the disk.
        """
        if due := self._writer.total_changes - self._checkpointed >= _CHECKPOINT_ROWS:
            self._checkpointed = self._writer.total_changes
        return due

    def close(self) -> None:
        """Close all connections.

        The writer is last, as the last one moves the log into the file.
        """
        for reader in list(self._readers):
            reader.close()
        self._writer.close()

    def run(self, sql: str, *params: object) -> sqlite3.Cursor:
        return self.connection.execute(sql, params)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self.connection.executemany(sql, rows)

    def value(self, sql: str, *params: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.run(sql, *params).fetchall()
        return rows[0][0] if rows else None

    def column(self, sql: str, *params: object) -> list[Any]:
        return [row[0] for row in self.run(sql, *params)]

    def rows(self, kind: type[T], sql: str, *params: object) -> list[T]:
        """Rows as Structs, matched by column name."""
        cursor = self.run(sql, *params)
        columns = [description[0] for description in cursor.description]
        return [
            msgspec.convert(dict(zip(columns, row, strict=True)), kind, strict=False)
            for row in cursor
        ]

    def one(self, kind: type[T], sql: str, *params: object) -> T | None:
        return next(iter(self.rows(kind, sql, *params)), None)

    def columns(self, table: str) -> list[str]:
        return self.column("SELECT name FROM pragma_table_info(?)", table)

    def key_of(self, table: str) -> list[str]:
        """The columns of its primary key, if it has one."""
        return self.column("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", table)

    def insert(
        self,
        table: str,
        row: msgspec.Struct | None = None,
        *,
        replace: bool = False,
        **more: object,
    ) -> int:
        """Insert a Struct's fields and any further columns. Returns the row's id."""
        values = (msgspec.structs.asdict(row) if row else {}) | more
        verb = "INSERT OR REPLACE" if replace else "INSERT"
        sql = f"{verb} INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
        return self.run(sql, *values.values()).lastrowid or 0

    @contextmanager
    def transaction(self, *, durable: bool = False) -> Iterator[None]:
        """All or nothing. One inside another joins it. `durable` also outlasts a power cut."""
        if self.connection.in_transaction:
            yield
            return
        if durable:
            self.run("PRAGMA synchronous = FULL")
        try:
            self.run("BEGIN IMMEDIATE")
            yield
            self.run("COMMIT")
        finally:
            self.connection.rollback()  # does nothing after a commit
            if durable:
                self.run("PRAGMA synchronous = NORMAL")


def check_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        have, need = (".".join(map(str, v)) for v in (sqlite3.sqlite_version_info, OLDEST_SQLITE))
        raise Refusal(
            f"This Python has SQLite {have}, and learnctl needs {need} or later.",
            "Install learnctl with a Python that has a newer one, such as uv's or conda's.",
        )


def checkpoint(path: Path) -> None:
    """Move the write-ahead log into the file. It waits for the disk, so call it in a thread.

    The log starts over only once all of it has been moved, and hooks add to it meanwhile.
    """
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA fullfsync = ON")
        moved = None
        for _ in range(10):
            before, moved = moved, connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
            if moved == before:
                return


def remove_side_files(path: Path) -> None:
    """Remove a database's log, which SQLite would apply to a file that replaces it."""
    for suffix in ("-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def remove_database(path: Path) -> None:
    remove_side_files(path)
    path.unlink(missing_ok=True)


def to_json(value: object) -> str:
    """For a JSON column, or for a list to match with `IN (SELECT value FROM json_each(?))`."""
    return msgspec.json.encode(value).decode()


def having(terms: Sequence[Sequence[str]], *columns: str) -> tuple[list[str], list[str]]:
    """For each term, SQL that is true if a column has one of its spellings; and the parameters,
    from the second on."""
    tests: list[str] = []
    values: list[str] = []
    for spellings in terms:
        first = len(values) + 2
        values += [f"%{each}%" for each in spellings]  # its own % or _ only lets more through
        likes = (f"{c} LIKE ?{n}" for n in range(first, len(values) + 2) for c in columns)
        tests.append(f"({' OR '.join(likes)})")
    return tests, values


def is_corruption(error: BaseException) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
