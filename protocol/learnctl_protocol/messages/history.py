from msgspec import Struct

from learnctl_protocol.messages.common import Done, Scope
from learnctl_protocol.wire import Request


class OperationView(Struct):
    id: int
    at: float
    actor: str
    project: str
    summary: str
    report: list[str]
    undoes: int | None
    undone_by: int | None
    paths: list[str] = []
    diff: str | None = None


class OperationList(Struct):
    operations: list[OperationView]


class History(Request[OperationList]):
    scope: Scope
    limit: int = 20
    id: int | None = None


class Undo(Request[Done]):
    scope: Scope
    id: int | None = None
