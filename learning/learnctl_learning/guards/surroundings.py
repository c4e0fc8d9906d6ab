"""What a check needs to know besides the call. A live session and the back-test each supply it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Location(NamedTuple):
    """Where a file or a folder lies in a project."""

    project: str
    top: str
    """The top of its checkout or worktree."""
    path: str
    """From that top."""


class Surroundings(Protocol):
    @property
    def start(self) -> Location | None:
        """Where the session began. None if learnctl is off there."""

    def locate(self, path: str) -> Sequence[Location]:
        """In each project that holds it and for which learnctl is on, the nearest first."""

    def top(self, folder: str) -> str:
        """The top of the checkout that holds a folder, or the folder if none does."""

    def branch(self, folder: str) -> str | None:
        """The one that is checked out there. Empty if none is, and None if that cannot be told."""

    def text(self, path: str) -> str:
        """What a file holds now. Empty if there is none."""

    def ignore_rules(self, top: str) -> str:
        """The text of the `.gitignore` at the top of a checkout."""

    def has_branch(self, folder: str, name: str) -> bool:
        """Its own, or one on `origin`."""

    def exists(self, path: str) -> bool: ...
