from msgspec import Struct, field

from learnctl_protocol.messages.common import Scope
from learnctl_protocol.wire import Request


class CauseView(Struct):
    """A line of an instruction or a skill that names what fails."""

    path: str
    line: int
    text: str


class MistakeView(Struct):
    id: str
    project: str
    project_name: str
    state: str
    sessions: int
    last_seen: float
    error: str
    failed: str
    worked: str
    """Empty if nothing is known to get past it."""
    sandbox_off: bool
    risk: str
    text: str
    """The mistake and its cure in one sentence."""
    wasted_calls: int
    everywhere: bool
    """It belongs to the machine, and is told in every project."""
    causes: list[CauseView]


class MistakeList(Struct):
    mistakes: list[MistakeView] = field(name="fixes")


class ListMistakes(Request[MistakeList]):
    scope: Scope


class SignalView(Struct):
    kind: str
    project: str
    project_name: str
    sessions: int
    summary: str
    uuids: list[str]
    last_seen: float
    quotes: list[str]
    after: str
    """What the agent had just done (correction), or the skill that usually ran (request)."""
    clear: bool
    """False for a correction that rests on weak cues, and a preference that a lock file shows."""
    mistake: MistakeView | None = field(name="fix")


class ScannedProject(Struct):
    id: str
    name: str
    root: str
    sessions: int
    human_turns: int


class StatedRule(Struct):
    """A rule that the person plainly laid down, in their own words."""

    project: str
    text: str
    sessions: int


class Scan(Struct):
    """What `scan` prints. No request goes with it, as it needs no daemon."""

    human_turns: int
    signals: list[SignalView]
    projects: list[ScannedProject]
    warnings: list[str]
    rules: list[StatedRule]
