from msgspec import Struct

from learnctl_protocol.messages.common import Scope
from learnctl_protocol.wire import Request


class Hit(Struct):
    kind: str
    """`lesson`, `fix` (a mistake), `guard`, `draft`, `skill` or `turn`."""
    id: str
    """An item's id, or a turn's session."""
    project: str
    project_name: str
    label: str
    """Who spoke or what ran, or the state of a lesson, mistake or skill."""
    text: str
    at: float | None = None
    then: list[str] = []
    """What came next in a turn's session."""
    score: float = 0.0


class Hits(Struct):
    hits: list[Hit]


class Search(Request[Hits]):
    scope: Scope
    text: str
    limit: int = 10
