"""The handle that every function in this package takes."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from learnctl_protocol.paths import Paths, make_private
from learnctl_state import moved
from learnctl_state.clock import Clock
from learnctl_state.database import Database, is_corruption
from learnctl_state.files import LINK, FileState, write_state
from learnctl_state.hosts.choice import host_at
from learnctl_state.ruled_out import RuledOut

# What cannot be rebuilt from the library and the transcripts, and is worth trying to rescue.
_RESCUED = ("calls", "evidence", "deliveries", "projects", "folders", "checkouts")


class Store:
    def __init__(self, paths: Paths, clock: Clock) -> None:
        make_private(paths.data)
        make_private(paths.library)
        self.paths = paths
        self.clock = clock
        self.library = paths.library.resolve()
        self._plain_library = plain = paths.plain_library
        if plain.resolve() != self.library:
            write_state(plain, FileState(bytes(self.library), LINK))
        self.host = host_at(paths)
        self.ruled_out = RuledOut(paths.ruled_out)
        self.db = _open(paths.database) or self._rebuild()
        moved.follow(self.db, self.library)
        self.listeners: list[Callable[[Sequence[Path]], None]] = []
        """Told after every commit of changes, with the files that it wrote."""

    def folder(self, project: str) -> Path:
        """A project's part of the library."""
        return self.library / ("global" if project == "global" else f"projects/{project}")

    def plainly(self, path: Path) -> Path:
        """A path in the library, as it is written where a shell may read it."""
        return self._plain_library / path.relative_to(self.library)

    def project_of(self, path: Path) -> str | None:
        """The project whose part of the library holds a path."""
        parts = path.relative_to(self.library).parts if path.is_relative_to(self.library) else ()
        if parts[:1] == ("global",):
            return "global"
        return parts[1] if len(parts) > 1 and parts[0] == "projects" else None

    def changed(self, paths: Sequence[Path]) -> None:
        for listener in self.listeners:
            listener(paths)

    def _rebuild(self) -> Database:
        """Set a corrupt database aside. The daemon fills the new one as on a first start."""
        path = self.paths.database
        kept = path.with_name(f"{path.name}.corrupt-{self.clock():.0f}")
        for suffix in ("-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                Path(f"{path}{suffix}").rename(f"{kept}{suffix}")
        db = Database(path)
        old = sqlite3.connect(f"{kept.as_uri()}?mode=ro", uri=True)
        for table in _RESCUED:
            with db.transaction(), suppress(sqlite3.Error):
                for row in old.execute(f"SELECT * FROM {table}"):
                    db.run(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", *row)
        old.close()
        db.put("rebuilt_from", str(kept))
        return db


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
