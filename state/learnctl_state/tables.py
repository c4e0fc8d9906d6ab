"""How a subject declares what it stores, and what becomes of that.

Each subject's `tables.py` lists its tables and keys in `STORED`, and `catalogue.py` lists those.
Forgetting, merging projects, excluding a folder, ageing, moving the store and rescuing it all work
from these declarations.
"""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Generic, Literal, TypeVar

import msgspec

from learnctl_state.database import Database, Row, to_json
from learnctl_state.sieve import Sieve

T = TypeVar("T")

Rule = Callable[[Sieve, Row], Row | None]
"""What `forget` makes of a row: the row, the row with less in it, or None to delete it."""


@dataclass(frozen=True)
class Table:
    name: str
    _: KW_ONLY
    forget: Rule | None = Sieve.row
    """None if it holds no words of anyone's, or follows from the files."""
    only_grows: bool = False
    """A row never changes, and a new one has a higher id than any before."""
    with_project: Literal["goes", "moves", "stays"] = "stays"
    """`goes`: deleted with its `project`, and follows a merge. `moves`: only follows a merge."""
    with_folder: Literal["goes", "goes_last", "stays"] = "stays"
    """When a folder is excluded. `goes`: deleted for each `session` that worked there.
    `goes_last`: only if that session has no turn left anywhere else."""
    ages: bool = False
    """A row is purged `retention.stored_days` after its `at`."""
    rescued: bool = False
    """It cannot be made again from the library and the transcripts, so a spare copy is kept."""
    stamp: str = ""
    """A query for one value, which changes when that copy is worth renewing."""
    paths: Sequence[str] = ()
    """The columns that hold paths in the library, which change when the store is moved."""
    json_paths: Sequence[str] = ()
    """The same, for those that hold them in JSON."""


@dataclass(frozen=True)
class Key(Generic[T]):
    """A single value that needs no table of its own. It is a row of `meta`."""

    name: str
    kind: type[T]
    _: KW_ONLY
    per: Literal["store", "project", "path"] = "store"
    """There is one for each. A project's goes with it, and a path's follows a moved store."""
    holds_words: bool = False
    """`forget` deletes it if it has what is forgotten, so it must be safe to lose."""
    rescued: bool = False

    def get(self, db: Database, of: str = "") -> T | None:
        data = db.value("SELECT value FROM meta WHERE key = ?", self._row(of))
        return None if data is None else msgspec.json.decode(data, type=self.kind)

    def put(self, db: Database, value: T | None, of: str = "") -> None:
        """None removes it."""
        if value is None:
            db.run("DELETE FROM meta WHERE key = ?", self._row(of))
        else:
            db.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", self._row(of), to_json(value))

    def _row(self, of: str) -> str:
        return self.name if self.per == "store" else f"{self.name} {of}"


Declared = Sequence[Table | Key[Any]]
