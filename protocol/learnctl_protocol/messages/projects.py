from msgspec import Struct

from learnctl_protocol.messages.common import Scope
from learnctl_protocol.wire import Request


class Place(Struct, frozen=True):
    """What can be seen of a repository or a plain folder, with no store."""

    root: str
    remote: str = ""
    born: int = 0
    """When git made it, in nanoseconds, or 0. A move keeps this, and so may a copy."""
    landed: int = 0
    """When it came to lie on this disk. A rename keeps this, and no copy does."""
    inode: int = 0
    """Of a plain folder. A rename keeps it, and a new folder may be given it."""
    in_git: bool = False


class Vouch(Request[None]):
    """What a command or hook saw of the folders that the daemon could not look at."""

    places: dict[str, Place]


class ProjectView(Struct):
    id: str
    name: str
    root: str
    remote: str
    instincts: int
    facts: int
    files: int
    """In its part of the library, apart from the archive: lessons, drafts, mistakes, skills."""
    sessions: int
    observations: int
    """The tool calls that are still stored."""
    last_seen: float | None


class ProjectList(Struct):
    projects: list[ProjectView]


class ListProjects(Request[ProjectList]):
    pass


class Removed(Struct):
    projects: list[ProjectView]
    dry_run: bool
    operation: int | None = None


class RemoveProjects(Request[Removed]):
    scope: Scope | None
    """None for every project that holds nothing."""
    dry_run: bool


class Merged(Struct):
    source: ProjectView
    target: ProjectView
    left: list[str]
    """Files that stay with the source, because the target has its own by their names."""
    dry_run: bool
    operation: int | None = None


class MergeProjects(Request[Merged]):
    source: Scope
    target: Scope
    dry_run: bool


class Observation(Struct, omit_defaults=True):
    """In ECC's fields, and with the call's outcome."""

    timestamp: str
    event: str
    tool: str
    session: str
    project_id: str
    project_name: str
    input: str | None = None
    output: str | None = None
    outcome: str | None = None


class ObservationPage(Struct):
    observations: list[Observation]
    next: int | None


class Observations(Request[ObservationPage]):
    scope: Scope
    last: int | None = None
    after: int = 0
    """The `next` of the page before."""
