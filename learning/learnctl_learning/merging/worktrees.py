"""Whose worktree a folder was, when it is gone and git can no longer say.

Its sessions must have opened mostly the files of that repository. As two that began from one
template have the same files, the folder must also look like a worktree: it was never on a trunk,
which the main checkout holds, and it is named after the repository, its own branch or its kind.
"""

import re
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from learnctl_learning.steps.steps import EDITS, Step

OPENS_FILES = ("Read", *sorted(EDITS))
_TRUNKS = frozenset({"main", "master", "trunk", "develop"})
_FEWEST_FILES = 2
_SHARE = 0.5


class Traces(NamedTuple):
    """What the sessions in a folder left."""

    root: str
    branches: Collection[str]
    files: Collection[str]
    """Those that they opened, relative to it."""


class Repository(NamedTuple):
    id: str
    root: str
    has: Callable[[str], bool]


def file_of(step: Step) -> str:
    inside = step.tool in OPENS_FILES and step.outcome == "ok" and not step.text.startswith("/")
    return step.text if inside else ""


def owner(gone: Traces, repositories: Iterable[Repository], *, clones: bool = False) -> str:
    """The id of the one that it fits best, or "". With `clones`, a namesake may be on its trunk."""
    branches, best, found = set(gone.branches) - {""}, 0, ""
    for each in repositories if branches else ():
        if _is_worktree(gone.root, branches, each.root) or (
            clones and _name(each.root) == _name(gone.root)
        ):
            shared = sum(map(each.has, gone.files))
            if shared >= max(_FEWEST_FILES, _SHARE * len(gone.files)) and shared > best:
                best, found = shared, each.id
    return found


def _is_worktree(folder: str, branches: set[str], repository: str) -> bool:
    if branches & _TRUNKS:
        return False
    own = "/".join(folder.split("/")[-3:])
    named_after_it = re.search(rf"(?<![^\W_]){re.escape(_name(repository))}(?![^\W_])", own)
    return bool(named_after_it or "worktree" in own or _name(folder) in map(_name, branches))


def _name(path: str) -> str:
    return path.rpartition("/")[2]
