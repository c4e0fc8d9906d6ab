"""A tool call as guards see it: with paths that hold in every checkout of the project."""

import posixpath
import re
from functools import lru_cache

from msgspec import Struct

from learnctl_learning.hosts.folders import WORKTREES
from learnctl_learning.projects.place import Place
from learnctl_learning.shell import roles
from learnctl_learning.shell.commands import on_one_line
from learnctl_learning.text import clip
from learnctl_learning.transcripts.steps import Call

QUOTE_LIMIT = 200
_WORKTREE = re.compile(rf"^(?:{re.escape(WORKTREES)}|\.worktrees)/[^/]+/?")


class Attempt(Struct, omit_defaults=True):
    tool: str
    line: str = ""
    """A shell's."""
    path: str = ""
    options: dict[str, str] = {}
    folder: str = "."
    moved: bool = False
    """An earlier `cd` had left the shell away from where the session began."""
    unguarded: bool = False
    anchored: str = ""
    """The line with `/@top` for the top, if a `cd` in it may lead `line`'s paths elsewhere."""

    @property
    def quoted(self) -> str:
        options = (f"{name}={value}" for name, value in self.options.items())
        text = on_one_line(self.line) or " ".join(filter(None, [self.tool, self.path, *options]))
        return clip(text, QUOTE_LIMIT)


def attempt(tool: str, call: Call, place: Place) -> Attempt:
    roots, line = _roots(place), call.command
    for root in roots:
        if root in line:
            line = _whole(root).sub("\0", line)
    folder = _relative(call.cwd, roots) if call.cwd else "."
    # From a subfolder, a relative path starts elsewhere: there the top is written `/@top`.
    anchored = ""
    if "\0" in line:
        top = "" if folder == "." else "/@top/"
        if not top and any(move in line for move in roles.MOVES):
            anchored = line.replace("\0", "/@top")
        line = line.replace("\0/", top).replace("\0", top.rstrip("/") or ".")
    path = _relative(posixpath.join(call.cwd, call.path), roots) if call.path else ""
    moved = bool(place.start and call.cwd) and call.cwd != place.start and not call.placed
    return Attempt(tool, line, path, call.options, folder, moved, call.unguarded, anchored)


def resolved(word: str, folder: str) -> str:
    if word == "/@top" or word.startswith("/@top/"):
        return posixpath.normpath(word.removeprefix("/@top").lstrip("/"))
    return posixpath.normpath(word if word.startswith("~") else posixpath.join(folder, word))


def in_any_worktree(path: str) -> str:
    """From the top of its own worktree, if it lies in one that is kept inside the checkout."""
    return _WORKTREE.sub("", path) or "."


@lru_cache(maxsize=16)
def _roots(place: Place) -> tuple[str, ...]:
    return tuple(root for root in dict.fromkeys((place.top, place.main)) if len(root) > 1)


@lru_cache(maxsize=16)
def _whole(root: str) -> re.Pattern[str]:
    """Not as a part of another path, as `/app` is of `src/app`."""
    name = re.escape(root)
    return re.compile(rf"{name}(?<![\w.~*/)}}]{name})(?![\w.-])")


@lru_cache(maxsize=64)
def _relative(path: str, roots: tuple[str, ...]) -> str:
    path = posixpath.normpath(path)
    for root in roots:
        if path == root or path.startswith(root + "/"):
            return in_any_worktree(path[len(root) + 1 :])
    return path
