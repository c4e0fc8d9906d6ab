from msgspec import Struct

from learnctl_protocol.messages.common import Scope
from learnctl_protocol.wire import Request


class Candidate(Struct):
    id: str
    kind: str
    text: str


class SharedRow(Struct):
    id: str
    kind: str
    text: str
    path: str
    state: str
    conflict: str
    digest: str


class Fault(Struct):
    path: str
    """From the top of the checkout."""
    line: int
    reason: str


class TeamView(Struct):
    candidates: list[Candidate]
    shared: list[SharedRow]
    problems: list[Fault]


class Checked(Struct):
    ok: bool
    items: int
    problems: list[Fault]


class Shared(Struct):
    message: str
    operation: int | None
    items: list[SharedRow]


class ShowTeam(Request[TeamView]):
    scope: Scope


class Share(Request[Shared]):
    scope: Scope
    ids: list[str]


class Unshare(Request[Shared]):
    scope: Scope
    ids: list[str]
    """Each names a shared item, or the person's own item from which it was made."""


class DecideShared(Request[Shared]):
    scope: Scope
    accept: bool
    ids: list[str]
    """Or digests. With none, all that wait."""
