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


def is_within(path: str, folder: str) -> bool:
    """Whether a path is that folder or lies below it, judged by the text alone."""
    return f"{path}/".startswith(f"{folder}/")
