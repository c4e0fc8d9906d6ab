from msgspec import Struct

from learnctl_protocol.messages.common import Scope
from learnctl_protocol.wire import Request


class Promotion(Struct):
    id: str
    text: str
    confidence: float
    projects: list[str]
    """The names of those that it comes from."""


class Promotions(Struct):
    promoted: list[Promotion]
    dry_run: bool
    operation: int | None = None


class IsLesson(Request[bool]):
    scope: Scope
    id: str


class PromoteGlobal(Request[Promotions]):
    scope: Scope
    id: str | None
    """None for every instinct that several projects are sure of."""
    dry_run: bool
