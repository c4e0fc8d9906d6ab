from typing import Literal

from msgspec import Struct, field

from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.guards import GuardRow
from learnctl_protocol.messages.outcomes import Outcome
from learnctl_protocol.messages.trials import TrialView
from learnctl_protocol.wire import Request

Unit = Literal["day", "week", "month"]


class Period(Struct):
    start: str
    """A local date."""
    sessions: int = 0
    corrections: int = 0
    repeats: int = 0
    usd: float = 0.0


class Repeat(Struct):
    kind: Literal["correction", "failure"]
    text: str
    sessions: int
    project_name: str


class RepeatedRule(Struct):
    id: str
    text: str
    project_name: str
    said_in: int
    said_again_in: int


class RepeatedRules(Struct):
    messages: int = 0
    """All that the person typed, as far as they are still stored."""
    repeating: int = 0
    """Those that said a rule which an earlier session had been given, or a file already said."""
    after_told: int = 0
    rules: list[RepeatedRule] = []


class ItemRow(Struct):
    id: str
    kind: str
    project_name: str
    text: str
    why_not: str
    delivered_to: int
    """Sessions."""
    outcome: Outcome


class SkillRow(Struct):
    name: str
    sessions: int
    corrected: int
    updated_at: float | None = None
    outcome: Outcome | None = None
    """Of that update."""


class Waiting(Struct):
    id: int
    at: float
    title: str


class Spend(Struct):
    name: str
    """A pass."""
    calls: int
    tokens: int
    usd: float


class ReportView(Struct):
    title: str
    at: float
    days: int | None
    unit: Unit
    periods: list[Period]
    sessions: int
    corrections: int
    repeats: int
    repeated: list[Repeat]
    lessons: list[ItemRow]
    """With the mistakes. Those that have a verdict come first."""
    guards: list[GuardRow]
    skills: list[SkillRow]
    queue: list[Waiting]
    spend: list[Spend]
    usd: float
    next_steps: list[str]
    trials: list[TrialView] = []
    repeated_rules: RepeatedRules = field(default_factory=RepeatedRules)


class Report(Request[ReportView]):
    scope: Scope
    days: int | None = None
