"""The edits that a model may ask for.

There is no edit that deletes. A unit stays, moves, or merges into a survivor. Only the resolution
of a contradiction takes one away, and a person decides that.
"""

from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from learnctl_learning.cleanup.units import Document, Unit
from learnctl_learning.inert import inert_line
from learnctl_learning.text import clip, count, fingerprint


class Invalid(Exception):
    """A reply that would lose or invent something. The message says what."""


class Merge(Struct):
    survivor: int
    absorbs: list[int]
    text: str


class Move(Struct):
    units: list[int]
    to: int
    heading: str


class Contradiction(Struct):
    keep: int
    drop: int
    text: str
    reason: str


class EditsReply(Struct):
    merges: list[Merge]
    moves: list[Move]
    contradictions: list[Contradiction]


@dataclass(frozen=True, eq=False)
class Edit:
    kind: Literal["merge", "move", "resolve"]
    units: tuple[Unit, ...]
    """Those that are absorbed, moved or overruled."""
    target: Unit
    """The survivor, the destination, or the unit that prevails."""
    text: str = ""
    """The survivor's new wording, a new heading, or what is left of the overruled unit."""
    doubt: str = ""
    """Why a person has to decide, if one does."""

    @property
    def changed(self) -> tuple[Unit, ...]:
        return (*self.units, self.target) if self.kind == "merge" and self.text else self.units

    @property
    def documents(self) -> list[Document]:
        return list(dict.fromkeys(unit.document for unit in (*self.units, self.target)))

    @property
    def fingerprints(self) -> list[str]:
        """One for each unit, so that an undone edit does not come back in another grouping."""
        if self.kind == "resolve":
            return [fingerprint(self.kind, *sorted((self.units[0].key, self.target.key)))]
        members = (*self.units, self.target) if self.kind == "merge" else self.units
        return [fingerprint(self.kind, unit.key) for unit in members]

    @property
    def title(self) -> str:
        home = self.target.document
        names = ", ".join(
            unit.label + ("" if unit.document is home else f" of {unit.document.name}")
            for unit in self.units
        )
        if self.kind == "resolve":
            return f"Contradiction in {home.name}: keep {self.target.label} over {names}"
        if self.kind == "move":
            place = f'the new heading "{self.text}"' if self.text else self.target.label
            return f"Move {names} to {place} in {home.name}"
        if self.units and not self.text and {u.key for u in self.units} == {self.target.key}:
            return (
                f"Remove {count(len(self.units), 'repeat')} of {self.target.label} in {home.name}"
            )
        verb = f"Merge {names} into" if names else "Shorten"
        wording = f', now "{clip(inert_line(self.text), 100)}"' if self.text else ""
        return f"{verb} {self.target.label} in {home.name}{wording}"
