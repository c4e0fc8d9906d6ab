"""The handle that every function in this package takes. `opening.py` makes one."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache
from pathlib import Path
from threading import RLock, local

from learnctl_protocol.paths import Paths
from learnctl_state.clock import Clock
from learnctl_state.database import Database
from learnctl_state.hosts.installed import Hosts
from learnctl_state.ruled_out import RuledOut

SKILL_FOLDERS = frozenset({"skills", "commands", "agents", "provenance", "additions"})
"""Those in a project's part of the library that hold skills, or what belongs to them."""


class Store:
    def __init__(self, paths: Paths, clock: Clock, db: Database) -> None:
        self.paths = paths
        self.clock = clock
        self.library = paths.library.resolve()
        self._plain_library = paths.plain_library
        self.host = Hosts(paths)
        self.ruled_out = RuledOut(paths.ruled_out)
        self.db = db
        self._thread = local()
        self.applying = RLock()
        """Held while an operation is under way."""
        self.postponed: deque[Callable[[], object]] = deque()
        self.listeners: list[Callable[[Sequence[Path]], None]] = []
        """Told after every commit of changes, with the files that it wrote."""

    def folder(self, project: str) -> Path:
        """A project's part of the library."""
        return _folder(self.library, project)

    def plainly(self, path: Path) -> Path:
        """A path in the library, as it is written where a shell may read it."""
        return self._plain_library / path.relative_to(self.library)

    def project_of(self, path: Path) -> str | None:
        """The project whose part of the library holds a path."""
        below = str(path).removeprefix(f"{self.library}/")
        parts = () if below == str(path) else tuple(below.split("/", 2))
        if parts[:1] == ("global",):
            return "global"
        return parts[1] if len(parts) > 1 and parts[0] == "projects" else None

    def transaction(self) -> AbstractContextManager[None]:
        """Nothing may `await` or start a program inside one."""
        return self.db.transaction()

    @property
    def in_transaction(self) -> bool:
        return self.db.connection.in_transaction

    def pause_threads_with(self, pause: Callable[[], None]) -> None:
        self.db.pause = pause

    def checkpoint_is_due(self) -> bool:
        return self.db.checkpoint_is_due()

    def drop_cache(self) -> None:
        self.db.run("PRAGMA shrink_memory")

    def soon(self, write: Callable[[], object]) -> None:
        """For a hook's bookkeeping. It follows the answer, and any thread that is writing."""
        self.postponed.append(write)

    @contextmanager
    def db_closed_to_writes(self) -> Iterator[None]:
        """While another thread writes, a write from this one raises instead of waiting for it."""
        self.db.run("PRAGMA query_only = ON")
        try:
            yield
        finally:
            self.db.run("PRAGMA query_only = OFF")

    @contextmanager
    def writing_aside(self, written: list[Path]) -> Iterator[None]:
        """In a thread. The files that change are added to `written`, and no listener is told."""
        self._thread.written = written
        try:
            with self.db.writing():
                yield
        finally:
            del self._thread.written

    def changed(self, paths: Sequence[Path]) -> None:
        if hasattr(self._thread, "written"):
            self._thread.written += paths
            return
        for listener in self.listeners:
            listener(paths)


@lru_cache(maxsize=64)
def _folder(library: Path, project: str) -> Path:
    return library / ("global" if project == "global" else f"projects/{project}")
