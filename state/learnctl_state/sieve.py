"""Telling which rows of the database hold what is forgotten."""

from collections.abc import Callable, Iterator
from pathlib import Path

from learnctl_state.database import Row
from learnctl_state.store import Store
from learnctl_state.target import Target

_LABELS = frozenset(
    {"project", "session", "uuid", "kind", "state", "speaker", "channel", "outcome", "pass"}
)


class Sieve:
    """The tables' rules share one, and leave in it what the later tables have to know."""

    def __init__(
        self, store: Store, target: Target, clean_file: Callable[[Path, bytes], bytes]
    ) -> None:
        self.store, self.target = store, target
        self.clean_file = clean_file
        """Gives a library file's content without what is forgotten."""
        self.words = target.words | target.quotes
        self.echoes = self.words | target.echoes
        self.sessions: set[str] = set()
        """Those that lost a step."""
        self.proposals: set[int] = set()
        """Those that go."""
        self.operations: set[int] = set()
        """Those whose snapshots lost something."""
        self.final: set[int] = set()
        """Those of them that can no longer be undone at all."""
        self.reached: dict[str, int] = {}
        """Of each table that only grows, the last row that was looked at."""

    def row(self, row: Row) -> Row | None:
        """The usual rule. A row goes if its `session`, its `item` or any text is the target's."""
        target, item = self.target, (row.get("project"), row.get("item"))
        if (
            (target.session and row.get("session") == target.session)
            or item in target.items
            or ("step" in row and row.get("uuid") in target.records)
        ):
            return None
        if target.session and "session" in row:  # another session may well mention this one
            return row
        if item in target.spared or not target.reaches(row.get("project", "global")):
            return row
        texts = [value for value in row.values() if type(value) is str]
        if bytes not in map(type, row.values()) and not self.words.may_be_in("\0".join(texts)):
            return row
        return None if any(map(self.words.within, self._texts(row))) else row

    def relative(self, text: str) -> str:
        """Where the library lies is no part of what it holds."""
        return text.replace(str(self.store.library), "")

    def _texts(self, row: Row) -> Iterator[str | bytes]:
        for name, value in row.items():
            if value and isinstance(value, str | bytes) and name not in _LABELS:
                yield self.relative(value) if isinstance(value, str) else value
