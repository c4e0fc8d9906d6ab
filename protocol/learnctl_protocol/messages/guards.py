from msgspec import Struct

from learnctl_protocol.messages.common import Done, Scope
from learnctl_protocol.wire import Request


class GuardRow(Struct):
    id: str
    project: str
    project_name: str
    command: str
    path: str
    unless_after: str
    level: str
    message: str
    what: str
    """What it matches, in words."""
    lesson: str
    why_not: str
    """Why it is not in force; empty if it is."""
    stopped: int
    """Calls."""
    overridden: int
    """Sessions in which the agent went on, and nobody objected."""
    flagged: bool
    file: str


class GuardList(Struct):
    guards: list[GuardRow]


class Backtest(Struct):
    calls: int
    matched: int
    examples: list[str]
    summary: str


class GuardAdded(Struct):
    id: str
    operation: int | None
    backtest: Backtest
    message: str
    notice: str
    """What has to happen before a running session is checked."""


class GuardTested(Struct):
    matched: bool
    level: str | None
    """The strictest."""
    guards: list[GuardRow]


class AddGuard(Request[GuardAdded]):
    scope: Scope
    message: str
    command: str = ""
    path: str = ""
    unless_after: str = ""
    level: str = "remind"


class ListGuards(Request[GuardList]):
    scope: Scope


class TryGuards(Request[GuardTested]):
    scope: Scope
    command: str


class RemoveGuard(Request[Done]):
    scope: Scope
    id: str
