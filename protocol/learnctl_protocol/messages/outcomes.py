from typing import Literal

from msgspec import Struct, field

from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.trials import TrialView
from learnctl_protocol.wire import Request

Verdict = Literal[
    "helps",
    "recurs",
    "worse",
    "contradicted",
    "unclear",
    "too_early",
    "not_given",
    "nothing_to_count",
]
"""In the order in which a report lists them."""


class Count(Struct):
    """Of sessions."""

    came_back: int = 0
    could_have: int = 0


class Outcome(Struct):
    verdict: Verdict
    before: Count
    after: Count
    among: str
    """Which sessions were counted, in words."""


class Quote(Struct):
    quote: str
    speaker: str
    session: str
    at: float
    branch: str = ""
    against: bool = False


class Change(Struct):
    operation: int
    at: float
    actor: str
    summary: str
    undone_by: int | None
    effect: str
    """What it did to this lesson, as one operation may change many."""


class Deliveries(Struct):
    channel: str
    sessions: int
    first_at: float
    last_at: float


class Explanation(Struct):
    id: str
    kind: str
    project: str
    project_name: str
    text: str
    why_not: str
    """Why it is not delivered; empty if it is."""
    reasoning: list[str]
    evidence: list[Quote]
    changes: list[Change]
    deliveries: list[Deliveries]
    confidence: float | None = None
    outcome: Outcome = field(
        default_factory=lambda: Outcome("nothing_to_count", Count(), Count(), "")
    )
    stated: bool = False
    path: str = ""
    edited_by_hand: bool = False
    """Its file is not as the last change left it."""
    trials: list[TrialView] = []


class Why(Request[Explanation]):
    scope: Scope
    id: str
