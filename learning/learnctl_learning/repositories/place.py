"""Where in its project a session works."""

from typing import NamedTuple


class Place(NamedTuple):
    top: str
    """The top of the checkout or worktree."""
    start: str = ""
    """The folder in which the session began."""
    main: str = ""
    """The project's main checkout."""
