"""What the path of a worktree tells of its repository, when it is gone and git cannot."""

import re

_LAYOUT = re.compile(r"/(?:worktrees/[0-9a-f]{4}|conductor/workspaces)/([^/]+)")


def repository_in(folder: str) -> str:
    """The repository's name, if the folder is laid out as Codex or Conductor does it. Else ""."""
    found = _LAYOUT.search(folder)
    return found[1] if found else ""


def name_of(folder: str) -> str:
    """What the repository in a folder, or at a remote, is called."""
    return repository_in(folder) or folder.rpartition("/")[2]


def is_named_after(folder: str, name: str) -> bool:
    if named := repository_in(folder):
        return named == name
    return bool(re.search(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", _ending(folder)))


def is_called_a_worktree(folder: str) -> bool:
    return "worktree" in _ending(folder)


def _ending(folder: str) -> str:
    return "/".join(folder.split("/")[-3:])
