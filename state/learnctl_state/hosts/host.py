"""All that learnctl needs to know of the agent that it learns from, which is called the host.

Only the code under `hosts/` knows a host's formats and folders. The rest asks `store.host`,
which answers for all that are installed: see `installed.py`.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from learnctl_state.hosts.originals import Original
from learnctl_state.hosts.profiles import Profile
from learnctl_state.listing import Wanted
from learnctl_state.repositories.resolver import Project

Watching = Literal["changed", "unchanged", "no_hooks"]


WHOLE = 2**20


class InstructionFile(NamedTuple):
    path: Path
    kind: Literal["main", "rule", "memory_index", "memory_topic"]
    shared: bool
    """It is of a kind that is committed, so others read it. Nothing private may move into it."""
    in_force: bool = True
    """False for an AGENTS.md that a CLAUDE.md has turned off."""
    readers: str = ""
    """Who loads it, unless every host does."""
    splits_into_rules: bool = False
    """Its sections could be rules instead: it is committed, and all who read it read rules."""
    loaded_bytes: int = WHOLE
    """How much of it is read."""


class Memory(NamedTuple):
    """The notes that the agent keeps for itself in one project."""

    folder: Path
    index_file: Path
    lines: int
    characters: int
    """The host loads no more of the index than these two."""


class Host(Protocol):
    """Where a method takes `root`, that is a project's checkout, or None for the person's own."""

    profile: Profile
    context_bytes: int
    """The most that a hook can tell the model without its being cut."""
    forks_skills: bool
    """It runs a skill in a subagent if the skill asks for that."""
    lends_to_worktrees: bool
    """A worktree with no skills of its own is served from the main checkout's."""

    def watch_calls(self, *, commands: bool, edits: bool, results: bool) -> Watching:
        """Have the hook run before every shell command, before every edit, and after both."""

    def home(self, root: Path | None) -> Path:
        """The folder that holds `skills/`, `commands/`, `agents/` and `rules/`."""

    def instructions(self, root: Path | None) -> list[InstructionFile]:
        """The files that exist."""

    def main_file(self, root: Path | None) -> Path:
        """Where a new instruction goes."""

    def loads(self, name: str, kind: str, *, shadow: bool, project: Project) -> bool:
        """Whether it has a use for a link to this part of the library."""

    def homes(self, project: Project) -> list[Path]:
        """Every folder like `home` that it looks in for a project."""

    def originals(self, project: Project, wanted: Wanted = None) -> list[Original]:
        """In order of precedence: of several with one name, the first is the one that runs."""

    def switched_off(self, project: Project) -> set[str]:
        """The names of the skills that its settings switch off."""

    def real_originals(self, projects: Iterable[Project]) -> set[Path]:
        """Where all the originals really are. One that is linked in can lie anywhere."""

    def plugin_records(self) -> list[Path]:
        """The files that change when a plugin is updated or switched."""
