"""A skill or command that the host finds outside the library."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from learnctl_learning.skills.authoring import Kind
from learnctl_learning.skills.files import MAIN
from learnctl_state.listing import Table

Origin = Literal["managed", "personal", "project", "plugin", "learned", "library"]


@dataclass(frozen=True)
class Plugin:
    name: str
    root: Path
    data: Path
    enabled: bool
    everywhere: bool
    """The user's own settings enable it, and not only this project's."""
    declared: Table
    """Its manifest, over its entry in the marketplace."""


@dataclass(frozen=True)
class Original:
    name: str
    origin: Origin
    path: Path
    """A skill's folder, or a command's file."""
    kind: Kind
    plugin: Plugin | None = None

    @property
    def main(self) -> Path:
        return self.path / MAIN if self.kind == "skill" else self.path
