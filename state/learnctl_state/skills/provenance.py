"""Where a skill lies in the library, and the record that says where it came from.

A project's part of the library, and the global part, hold:

    skills/NAME/  commands/NAME.md  agents/NAME.md   learned, hand-written, or a fork
    provenance/NAME/record.json                      what is hand-written needs none
    provenance/NAME/base/                            a fork's original, as it was last merged
    additions/NAME.md                                this project's additions to a global skill
    cases/NAME/                                      what a trial runs
    archive/N/                                       the same again, for the Nth time NAME went
"""

import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import Struct

from learnctl_learning.skills.authoring import Kind
from learnctl_learning.skills.files import MAIN
from learnctl_learning.skills.relocation import Rewrites
from learnctl_protocol.errors import Refusal
from learnctl_state import listing
from learnctl_state.files import read_text
from learnctl_state.history.changes import Changes
from learnctl_state.hosts.originals import Origin
from learnctl_state.store import Store


class Fork(Struct):
    """The fork as it was made or last merged, without anybody's changes."""

    origin: Origin
    source: str
    original: dict[str, str]
    """Fingerprints by file."""
    copy: dict[str, str]
    """The same after the rewrites."""
    sizes: dict[str, int]
    headings: list[str]
    rewrites: Rewrites
    shadow: bool = False
    """It replaces its original, and is no overlay."""


class Record(Struct, omit_defaults=True):
    learned_at: float | None = None
    pinned: bool = False
    fork: Fork | None = None


@dataclass(frozen=True)
class Place:
    root: Path
    name: str
    kind: Kind = "skill"

    @cached_property
    def path(self) -> Path:
        return self.root / f"{self.kind}s" / (self.name + ("" if self.kind == "skill" else ".md"))

    @cached_property
    def main(self) -> Path:
        return self.path / MAIN if self.kind == "skill" else self.path

    @cached_property
    def provenance(self) -> Path:
        return self.root / "provenance" / self.name

    @cached_property
    def record(self) -> Path:
        return self.provenance / "record.json"

    @cached_property
    def base(self) -> Path:
        return self.provenance / "base"

    @cached_property
    def additions(self) -> Path:
        return self.root / "additions" / f"{self.name}.md"

    @cached_property
    def cases(self) -> Path:
        return self.root / "cases" / self.name

    def archived(self, generation: int) -> "Place":
        return Place(self.root / "archive" / str(generation), self.name, self.kind)

    def is_fork(self) -> bool:
        return self.kind == "skill" and os.path.isdir(self.base)

    def command(self, verb: str, *options: str) -> str:
        """For a hint, as it can be pasted into a shell."""
        return f"`{shlex.join(['learnctl', 'skills', verb, self.name, *options])}`"


def names(root: Path) -> set[str]:
    """All that `places` could find there, at no more cost than listing the folders."""
    folders = (name for part in ("skills", "provenance") for name in listing.names_in(root / part))
    files = (name for part in ("commands", "agents") for name in listing.names_in(root / part))
    return {*folders, *(name.removesuffix(".md") for name in files)}


def places(root: Path, wanted: listing.Wanted = None) -> Iterator[Place]:
    """What one part of the library holds. A fork counts even if its whole folder was deleted."""
    kinds: tuple[Kind, ...] = ("agent", "command")
    for kind in kinds:
        for name, _ in listing.commands_in(root / f"{kind}s", wanted, depth=0):
            yield Place(root, name, kind)
    for name in sorted(names(root) if wanted is None else names(root).intersection(wanted)):
        if os.path.isfile((place := Place(root, name)).main) or place.is_fork():
            yield place


def in_projects(store: Store, scope: str, name: str) -> list[Place]:
    """Where projects would keep their additions to a skill. Only a global one can have those."""
    roots = listing.entries(store.library / "projects") if scope == "global" else []
    return [Place(root, name) for root in roots]


def damaged(place: Place, message: str) -> Refusal:
    return Refusal(
        message, f"Put it back as it was, or start again with {place.command('archive')}."
    )


def load(place: Place) -> Record:
    return _decode(place, read_text(place.record).encode())


def _decode(place: Place, data: bytes | None) -> Record:
    try:
        return msgspec.json.decode((data or b"{}").decode("utf-8-sig"), type=Record)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise damaged(place, f"{place.record} cannot be read: {error}.") from error


def read(changes: Changes, place: Place) -> Record:
    return _decode(place, changes.read(place.record))


def stage(changes: Changes, place: Place, record: Record) -> None:
    if record == Record():
        changes.remove(place.record)
    else:
        changes.write(place.record, msgspec.json.format(msgspec.json.encode(record)) + b"\n")
