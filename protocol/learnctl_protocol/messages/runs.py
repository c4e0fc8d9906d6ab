from typing import Literal

from msgspec import Struct, field

from learnctl_protocol.messages.common import Scope
from learnctl_protocol.wire import Request

Outcome = Literal["done", "skipped", "failed"]
SkipReason = Literal[
    "nothing_new",
    "too_few_turns",
    "cooldown",
    "daily_cap",
    "budget",
    "locked",
    "disabled",
    "no_backend",
]


class RunResult(Struct):
    name: str = field(name="pass")
    project: str
    project_name: str
    outcome: Outcome
    reason: str | None = None
    detail: str = ""
    report: list[str] = []
    operations: list[int] = []
    diff: str = ""
    """With `--dry-run`, what would have changed."""
    more: bool = False
    """A backlog remains."""
    usd: float = 0.0
    tokens: int = 0


class Runs(Struct):
    runs: list[RunResult]


class RunNow(Request[Runs]):
    scope: Scope
    name: str | None = None
    force: bool = False
    dry_run: bool = False
    parked: bool = False
