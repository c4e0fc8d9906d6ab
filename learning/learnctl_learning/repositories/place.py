"""Where in its project a session works."""

from typing import NamedTuple

GLOBAL = "global"
"""The id of the project whose items hold in every other."""


class Place(NamedTuple):
    top: str
    """The top of the checkout or worktree."""
    start: str = ""
    """The folder in which the session began."""
    main: str = ""
    """The project's main checkout."""
