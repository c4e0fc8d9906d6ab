from typing import Literal

from msgspec import Struct

from learnctl_protocol.messages.common import Done, Scope
from learnctl_protocol.messages.status import Problem
from learnctl_protocol.wire import Request


class SkillView(Struct):
    name: str
    kind: str
    origin: str
    owner: str
    state: str
    reason: str
    project: str
    path: str
    """The library's copy if there is one, else the original."""
    original: str | None
    fork: Literal["shadow", "overlay"] | None
    pinned: bool
    description: str
    uses: int
    failures: int
    corrections: int
    last_used_at: float | None


class SkillList(Struct):
    skills: list[SkillView]


class ListSkills(Request[SkillList]):
    scope: Scope
    archived: bool = False


class SkillDetail(SkillView):
    text: str
    """Of the file that Claude Code loads."""
    overlay: str
    """What the hook adds to it in this project."""
    notes: list[str]


class ShowSkill(Request[SkillDetail]):
    scope: Scope
    name: str


class SkillDiff(Struct):
    name: str
    diff: str


class DiffSkill(Request[SkillDiff]):
    scope: Scope
    name: str
    upstream: bool = False


class Forked(Struct):
    name: str
    path: str
    message: str
    operation: int | None


class ForkSkill(Request[Forked]):
    scope: Scope
    name: str


class SkillsChecked(Struct):
    forks: int
    quarantined: list[str]
    problems: list[Problem]


class CheckSkills(Request[SkillsChecked]):
    scope: Scope


class Synced(Struct):
    name: str
    project: str
    outcome: Literal["unchanged", "merged", "review", "skipped"]
    notes: list[str] = []
    operation: int | None = None


class SkillsSynced(Struct):
    skills: list[Synced]


class SyncSkills(Request[SkillsSynced]):
    scope: Scope
    name: str | None = None


class PinSkill(Request[Done]):
    scope: Scope
    name: str
    pinned: bool = True


class AdoptSkill(Request[Done]):
    scope: Scope
    name: str


class ArchiveSkill(Request[Done]):
    scope: Scope
    name: str


class RestoreSkill(Request[Done]):
    scope: Scope
    name: str


class RemoveAddition(Request[Done]):
    scope: Scope
    name: str
    addition: str
