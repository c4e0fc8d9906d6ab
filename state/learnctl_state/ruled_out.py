"""What the person forgot, rejected or undid. It is a file, so that it outlives the database.

Each line is `+ KIND NAME`, or `- KIND NAME` to take that back. A name is an id or a fingerprint,
never the text itself.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from learnctl_state.files import sync

Kind = Literal[
    "item",  # the fingerprint of a lesson, mistake or suggestion: it does not come back
    "session",  # a session id: none of it is read
    "record",  # a transcript record's uuid: it is not read
]


class RuledOut:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._names: set[str] = set()
        if path.exists():
            for line in path.read_text("utf-8-sig", "replace").splitlines():
                if line.startswith("+"):
                    self._names.add(line[2:].strip())
                else:
                    self._names.discard(line[2:].strip())

    def has(self, kind: Kind, name: str) -> bool:
        return f"{kind} {name}" in self._names

    def add(self, kind: Kind, names: Iterable[str]) -> None:
        self._names |= self._append("+", {f"{kind} {name}" for name in names} - self._names)

    def remove(self, kind: Kind, names: Iterable[str]) -> None:
        self._names -= self._append("-", {f"{kind} {name}" for name in names} & self._names)

    def _append(self, sign: str, entries: set[str]) -> set[str]:
        if entries:
            with self._path.open("a", encoding="utf-8") as file:
                # Each entry opens its own line, so one that a crash cut short spoils no other.
                file.write("".join(f"\n{sign} {entry}" for entry in sorted(entries)))
                file.flush()
                sync(file.fileno())
        return entries
