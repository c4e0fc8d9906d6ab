from msgspec import Struct

from learnctl_protocol.messages.common import Done, Scope
from learnctl_protocol.wire import Request


class GuardRow(Struct):
    id: str
    project: str
    project_name: str
    command: str
    """This and the other conditions hold their patterns one on a line."""
    path: str
    content: str
    on_branch: str
    exceptions: str
    unless_after: str
    unless_changed: str
    finish: bool
    main_agent: bool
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
    near: list[str]
    """Calls that nearly matched."""
    untested: int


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
    unchecked: str
    """Why a guard that may apply could not be checked."""


class AddGuard(Request[GuardAdded]):
    scope: Scope
    message: str
    command: str = ""
    path: str = ""
    unless_after: str = ""
    level: str = "remind"
    content: str = ""
    on_branch: str = ""
    exceptions: str = ""
    unless_changed: str = ""
    finish: bool = False
    main_agent: bool = False


class ListGuards(Request[GuardList]):
    scope: Scope


class TryGuards(Request[GuardTested]):
    scope: Scope
    command: str = ""
    paths: tuple[str, ...] = ()
    """Files that are edited, before the command if there is one."""
    content: str = ""
    finish: bool = False


class RemoveGuard(Request[Done]):
    scope: Scope
    id: str
