from typing import Literal

from msgspec import Struct

from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.runs import RunResult
from learnctl_protocol.wire import Request


class Member(Struct):
    id: str
    text: str


class CandidateView(Struct):
    kind: Literal["skill", "command", "agent"]
    topic: str
    confidence: float
    scope: Literal["project", "global"]
    scouted: bool
    """The scout has answered for just these instincts."""
    instincts: list[Member]


class Evolution(Struct):
    project: str
    project_name: str
    instincts: int
    left_out: int
    """Instincts past the limit of one grouping: the lowest in rank."""
    grouped_by: Literal["meaning", "wording"] = "meaning"
    candidates: list[CandidateView] = []
    runs: list[RunResult] = []


class Evolved(Struct):
    projects: list[Evolution]


class Evolve(Request[Evolved]):
    scope: Scope
    generate: bool = False
    again: bool = False
    force: bool = False
    dry_run: bool = False
