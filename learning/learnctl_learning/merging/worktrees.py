"""Whose worktree a folder was, when it is gone and git can no longer say.

Any of these is enough to decide:

- Its sessions recorded the repository's remote or, in a folder of its name, one of its commits.
- Its path names the repository in a known layout, or one of the repository's sessions moved to it.
- Its sessions opened mostly the repository's files. As two that began from one template have the
  same files, the folder must also look like a worktree: it was never on a trunk, which the main
  checkout holds, and it is named after the repository, its own branch or its kind.
"""

from collections.abc import Callable, Collection, Iterable, Set
from math import inf
from typing import NamedTuple

from learnctl_learning.repositories.names import (
    is_called_a_worktree,
    is_named_after,
    name_of,
    repository_in,
)
from learnctl_learning.steps.steps import EDITS, Step

OPENS_FILES = ("Read", *sorted(EDITS))
TRUNKS = frozenset({"main", "master", "trunk", "develop"})
_FEWEST_FILES = 2
_SHARE = 0.5


class Traces(NamedTuple):
    """What the sessions in a folder left."""

    root: str
    branches: Collection[str]
    files: Collection[str]
    """Those that they opened, relative to it."""
    remotes: Set[str] = frozenset()
    commits: Collection[str] = ()
    sessions: Set[str] = frozenset()


class Repository(NamedTuple):
    id: str
    root: str
    has: Callable[[str], bool]
    remotes: Set[str] = frozenset()
    has_commit: Callable[[str], bool] | None = None
    """None if git cannot be asked."""
    sessions: Set[str] = frozenset()


def file_of(step: Step) -> str:
    inside = step.tool in OPENS_FILES and step.outcome == "ok" and not step.text.startswith("/")
    return step.text if inside else ""


def main_checkouts_first(left: Traces) -> tuple[bool, int, int]:
    """The order in which to ask for owners, so that a repository comes before its worktrees."""
    return TRUNKS.isdisjoint(left.branches), left.root.count("/"), -len(left.files)


def owner(gone: Traces, repositories: Iterable[Repository], *, clones: bool = False) -> str:
    """The id of the repository that the folder fits best, or "".

    With `clones`, a folder of the repository's name may match even if it was on a trunk.
    """
    fits = {each.id: _fit(gone, each, clones) for each in repositories}
    best = max(fits.values(), default=0)
    found = [each for each, fit in fits.items() if fit == best]
    return found[0] if best and len(found) == 1 else ""


def _fit(gone: Traces, repository: Repository, clones: bool) -> float:
    """Infinite if it is proved, 0 if it does not fit, and otherwise more with each shared file."""
    if gone.remotes & repository.remotes:
        return inf
    namesake = name_of(gone.root) in map(name_of, (repository.root, *repository.remotes))
    if namesake and gone.commits and repository.has_commit:
        return inf if any(map(repository.has_commit, gone.commits)) else 0
    if gone.remotes and repository.remotes:
        return 0
    filed_under_it = f"/worktrees/{name_of(repository.root)}/" in gone.root
    if filed_under_it or (namesake and repository_in(gone.root)):
        return 1 + sum(map(repository.has, gone.files))
    files, branches = gone.files, set(gone.branches) - {""}
    if gone.root.startswith(f"{repository.root}/"):  # a session began in one of its subfolders
        below = gone.root.removeprefix(f"{repository.root}/")
        if sum(repository.has(f"{below}/{file}") for file in files) >= _FEWEST_FILES:
            return len(files)
    on_a_branch = branches and not branches & TRUNKS
    moved_there = on_a_branch and gone.sessions & repository.sessions
    if moved_there and is_named_after(gone.root, name_of(repository.root)):
        return 1 + sum(map(repository.has, files))
    if not (branches and ((clones and namesake) or _is_worktree(gone.root, branches, repository))):
        return 0
    shared = sum(map(repository.has, files))
    return shared if shared >= max(_FEWEST_FILES, _SHARE * len(files)) else 0


def _is_worktree(folder: str, branches: set[str], repository: Repository) -> bool:
    return not branches & TRUNKS and (
        is_named_after(folder, name_of(repository.root))
        or is_called_a_worktree(folder)
        or name_of(folder) in map(name_of, branches)
    )
