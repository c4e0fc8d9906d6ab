"""Reading a transcript line by line, whichever host wrote it."""

from datetime import datetime
from typing import Literal, Protocol

from msgspec import Struct

from learnctl_learning.steps.steps import Call, Step

_LAST_TIME = 2**33  # in the year 2242. Far enough past it, a time cannot be shown as a date


class OpenCall(Struct, array_like=True):
    id: str
    tool: str
    line: str
    call: Call


class Thread(Struct, omit_defaults=True):
    """What a Codex rollout says once, where a Claude Code transcript says it on every line."""

    session: str
    chain: str
    """Stands for the turn, and for what the person has said in it so far."""
    id: str = ""
    branch: str = ""
    subagent: bool = False
    automated: bool = False
    forked: bool = False
    inherited: bool = False
    """This turn is a copy of the parent's, or of another agent's."""
    reviewing: bool = False
    turn: Literal["", "begun", "asked"] = ""
    running: dict[str, str] = {}
    """The calls whose commands have not ended, by process."""


class Carry(Struct):
    """What one line leaves for the next."""

    calls: list[OpenCall] = []
    skill: str = ""
    prompt_parent: str | None = None
    cwd: str = ""
    start: str = ""
    at: float = 0.0
    thread: Thread | None = None
    remote: str = ""
    commit: str = ""
    """With `remote`, what git said of `start`, if the host records that."""
    queue: list[str] | None = None
    """The messages that wait for the agent, oldest first, with "" for one that is not kept.

    It is None where the host writes a record of its own for each.
    """


class Wanted(Struct, frozen=True):
    """What to take from a transcript."""

    automated: bool = False
    """Also the sessions that no person attends."""
    skim: bool = False
    """The steps are only counted and not stored, so little of the agent's prose is needed."""


USUAL = Wanted()


class LineParser(Protocol):
    broken: int
    """How many lines could not be read."""
    unknown: int
    """How many records were of a kind that it does not know."""

    def feed(self, line: bytes) -> list[Step]:
        """The redacted steps of one whole line. It updates the `Carry` that it was made with."""


def seconds(timestamp: str | None) -> float:
    """A timestamp in seconds, or 0 if it is invalid. Callers then use the previous step's time."""
    try:  # this runs for every step, and `suppress` is slow
        at = datetime.fromisoformat(timestamp).timestamp() if timestamp else 0
    except (ValueError, OverflowError):
        return 0
    return at if 0 < at < _LAST_TIME else 0
