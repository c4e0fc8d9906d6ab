"""The branch that a command acts on, after what the earlier commands of its line did in git."""

import posixpath
import re
from itertools import pairwise
from typing import NamedTuple

from learnctl_learning.guards.surroundings import Surroundings
from learnctl_learning.repositories.place import is_within
from learnctl_learning.shell import roles
from learnctl_learning.shell.commands import Words, basename

EVERY_BRANCH = "*"
_TAKES_A_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")
_CREATES = ("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")
_LIKE_A_FILE = re.compile(r"\*|(?:\D\.[a-z]+|[./])$")


class GitCall(NamedTuple):
    folder: str
    """What `-C` names, if anything."""
    verb: str
    arguments: Words

    @property
    def operands(self) -> list[str]:
        return [
            word
            for before, word in pairwise(("", *self.arguments))
            if not roles.is_flag(word) and before not in ("-o", "--push-option", *_CREATES)
        ]

    @property
    def created(self) -> str:
        return next((word for flag, word in pairwise(self.arguments) if flag in _CREATES), "")

    def has(self, *flags: str) -> bool:
        return any(flag in self.arguments for flag in flags)


def call_of(words: Words) -> GitCall:
    folder, at = "", 1
    while at < len(words) and roles.is_flag(words[at]):
        if words[at] == "-C":
            folder = posixpath.join(folder, "".join(words[at + 1 : at + 2]))
        at += 2 if words[at] in _TAKES_A_VALUE else 1
    return GitCall(folder, "".join(words[at : at + 1]), words[at + 1 :])


class Branches:
    """Tracks the current branch through one shell line. None stands for unknown."""

    def __init__(self, surroundings: Surroundings) -> None:
        self._surroundings = surroundings
        self._switched: dict[str, list[str | None]] = {}
        """By the top of each checkout, the branches that it has been on in this line."""
        self._worktrees: list[str] = []
        """Those that the line adds, which are not on the disk yet."""

    def acted_on(self, folder: str | None, call: GitCall | None = None) -> list[str | None]:
        """The branch of the folder or, for a push, each destination."""
        if call is None or call.verb != "push":
            return [self._current(folder)]
        if call.has("--all", "--branches", "--mirror"):
            return [EVERY_BRANCH]
        refspecs = call.operands[1:] or ([] if call.has("--tags") else ["HEAD"])
        names = (
            each.rpartition(":")[2].lstrip("+").removeprefix("refs/heads/") for each in refspecs
        )
        return [self._current(folder) if _means_current(name) else _plain(name) for name in names]

    def follow(self, folder: str, call: GitCall) -> None:
        operands = call.operands
        if call.verb == "worktree" and operands[:1] == ["add"] and operands[1:]:
            top = posixpath.normpath(posixpath.join(folder, operands[1]))
            self._worktrees.append(top)
            self._switched[top] = [call.created or [basename(top), *operands[2:]][-1]]
        elif call.verb in ("checkout", "switch"):
            history = self._history(folder)
            if call.created:
                history.append(call.created)
            elif call.has("--detach", "-d"):
                history.append("")
            elif operands == ["-"]:
                history.append(history[-2] if history[1:] else None)
            elif (
                len(operands) == 1
                and not _means_current(operands[0])
                and not self._restores_files(folder, call)
            ):
                name = operands[0].partition("/")[2] if call.has("-t", "--track") else operands[0]
                history.append(_plain(name))

    def _restores_files(self, folder: str, call: GitCall) -> bool:
        if call.verb == "switch" or call.arguments[-1] == "--":
            return False
        if call.has("--", "-p"):
            return True
        name, around = call.operands[0], self._surroundings
        is_file = around.exists(posixpath.join(folder, name)) or _LIKE_A_FILE.search(name)
        return bool(is_file) and not around.has_branch(folder, name)

    def _current(self, folder: str | None) -> str | None:
        return None if folder is None else self._history(folder)[-1]

    def _history(self, folder: str) -> list[str | None]:
        added = (top for top in self._worktrees if is_within(folder, top))
        top = next(added, None) or self._surroundings.top(folder)
        if top not in self._switched:
            self._switched[top] = [self._surroundings.branch(folder)]
        return self._switched[top]


def _means_current(name: str) -> bool:
    return name in ("HEAD", "@") or "--show-current" in name or "--abbrev-ref HEAD" in name


def _plain(name: str) -> str | None:
    return None if name.startswith(("$", "`")) else name
