"""Where a skill lies in the library, and the record that says where it came from.

A project's part of the library, and the global part, hold:

    skills/NAME/  commands/NAME.md  agents/NAME.md   learned, hand-written, or a fork
    provenance/NAME/record.json                      what is hand-written needs none
    provenance/NAME/base/                            a fork's original, as it was last merged
    additions/NAME.md                                this project's additions to a global skill
    archive/N/                                       the same again, for the Nth time NAME went
"""

from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec import Struct

from learnctl_learning.skills.authoring import Kind
from learnctl_learning.skills.files import MAIN
from learnctl_learning.skills.relocation import Rewrites
from learnctl_protocol.errors import Refusal
from learnctl_state.changes import Changes
from learnctl_state.skills.originals import Origin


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


class Record(Struct, omit_defaults=True):
    learned_at: float | None = None
    pinned: bool = False
    fork: Fork | None = None


@dataclass(frozen=True)
class Place:
    root: Path
    name: str
    kind: Kind = "skill"

    @property
    def path(self) -> Path:
        return self.root / f"{self.kind}s" / (self.name + ("" if self.kind == "skill" else ".md"))

    @property
    def main(self) -> Path:
        return self.path / MAIN if self.kind == "skill" else self.path

    @property
    def provenance(self) -> Path:
        return self.root / "provenance" / self.name

    @property
    def record(self) -> Path:
        return self.provenance / "record.json"

    @property
    def base(self) -> Path:
        return self.provenance / "base"

    @property
    def additions(self) -> Path:
        return self.root / "additions" / f"{self.name}.md"

    def archived(self, generation: int) -> "Place":
        return Place(self.root / "archive" / str(generation), self.name, self.kind)


def decode(place: Place, data: bytes | None) -> Record:
    try:
        return msgspec.json.decode((data or b"{}").decode("utf-8-sig"), type=Record)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Refusal(
            f"{place.record} cannot be read: {error}.",
            f"Repair it, or start again with `learnctl skills archive {place.name}`.",
        ) from error


def read(changes: Changes, place: Place) -> Record:
    return decode(place, changes.read(place.record))


def stage(changes: Changes, place: Place, record: Record) -> None:
    if record == Record():
        changes.remove(place.record)
    else:
        changes.write(place.record, msgspec.json.format(msgspec.json.encode(record)) + b"\n")
