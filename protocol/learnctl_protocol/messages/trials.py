from typing import Literal

from msgspec import Struct

from learnctl_protocol.messages.common import Scope
from learnctl_protocol.wire import Request


class RunCounts(Struct):
    passed: int = 0
    runs: int = 0
    """Those that were scored."""
    errors: int = 0


class CaseResult(Struct):
    name: str
    before: RunCounts
    after: RunCounts


class TrialView(Struct, kw_only=True):
    skill: str
    verdict: Literal["better", "same", "worse", "inconclusive"] | None = None
    """None until it has run."""
    compared: str
    """Which two texts, in words."""
    before: RunCounts
    after: RunCounts
    cases: list[CaseResult]
    notes: list[str]
    model: str
    most_usd: float
    usd: float = 0.0
    at: float = 0.0
    tested: str = ""
    """What its cases can and cannot show, in words."""
    outdated: bool = False
    """The text that was tried is not the one that serves, or that waits."""

    @property
    def summary(self) -> str:
        old, new = self.before, self.after
        errors = f"; {failed} more errored" if (failed := old.errors + new.errors) else ""
        counts = f"{old.passed} of {old.runs} runs passed before, {new.passed} of {new.runs} after"
        outdated = ", for another text" if self.outdated else ""
        return f"{self.verdict} ({counts}{errors}){outdated}"


class Try(Request[TrialView]):
    scope: Scope
    name: str
    of_proposal: bool
    runs: int = 3
    shell: bool = False
    dry_run: bool = False
