from typing import Literal

from msgspec import Struct

from learnctl_protocol.messages.common import Scope
from learnctl_protocol.wire import Request


class InstinctView(Struct):
    id: str
    project: str
    project_name: str
    domain: str
    trigger: str
    action: str
    confidence: float
    sightings: int
    stated: bool
    source: str
    status: str
    why_not: str
    """Why it is not delivered; empty if it is."""
    path: str


class InstinctList(Struct):
    instincts: list[InstinctView]


class Instincts(Request[InstinctList]):
    scope: Scope


class Pruned(Struct):
    pruned: list[InstinctView]
    dry_run: bool
    operation: int | None = None


class Prune(Request[Pruned]):
    scope: Scope
    max_age_days: int
    dry_run: bool


class EccProject(Struct, frozen=True):
    """As ECC's registry has it. The id `global` stands for ECC's global instincts."""

    id: str
    name: str = ""
    root: str = ""
    remote: str = ""


class Entry(Struct):
    """An instinct as it was read from a file, not yet checked."""

    source: str
    header: dict[str, str]
    body: str
    project: EccProject | None = None


class Remark(Struct):
    source: str
    reason: str


class Arrival(Struct):
    id: str
    project: str
    project_name: str
    trigger: str
    action: str
    confidence: float
    status: str
    replaces: str | None
    """The words of the instinct that had this id."""


class Imported(Struct):
    imported: list[Arrival]
    skipped: list[Remark]
    """Instincts that are sound, and are not wanted or not new."""
    problems: list[Remark]
    """What could not be read."""
    notes: list[Remark]
    dry_run: bool
    operation: int | None = None


class Import(Request[Imported]):
    scope: Scope
    entries: list[Entry]
    min_confidence: float = 0
    dry_run: bool = False


class Exported(Struct):
    ids: list[str]
    text: str


class Export(Request[Exported]):
    scope: Scope
    level: Literal["project", "global", "all"] = "all"
    domain: str | None = None
    min_confidence: float = 0
