"""Reading a transcript line by line, whichever host wrote it."""

from typing import Protocol

from msgspec import Struct

from learnctl_learning.transcripts.steps import Call, Step


class OpenCall(Struct, array_like=True):
    id: str
    tool: str
    line: str
    call: Call


class Carry(Struct):
    """What one line leaves for the next."""

    calls: list[OpenCall] = []
    skill: str = ""
    prompt_parent: str | None = None
    cwd: str = ""
    start: str = ""
    at: float = 0.0


class LineParser(Protocol):
    broken: int
    """How many lines could not be read."""
    unknown: int
    """How many records were of a kind that it does not know."""

    def feed(self, line: bytes) -> list[Step]:
        """The redacted steps of one whole line. It updates the `Carry` that it was made with."""
