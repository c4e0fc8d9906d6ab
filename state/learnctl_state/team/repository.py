"""Which items a repository offers to a session in one of its checkouts.

A session gets the items on the default branch, plus those that its checkout has added, less those
that its checkout has removed. So an older branch neither loses an item nor brings back one that the
team has changed. All of this follows from git, and nothing of it is stored.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from learnctl_learning.team.item import FILE_LIMIT, Flaw, SharedItem
from learnctl_protocol.messages.team import Fault
from learnctl_state.repositories.git import ask_git, head_of
from learnctl_state.repositories.resolver import checkout_of
from learnctl_state.team import folder
from learnctl_state.team.folder import FILES_LIMIT, FOLDER

_COMMITS = 500
_REF_FILES = ("HEAD", "packed-refs", "refs/heads", "refs/remotes/origin", "logs/HEAD", "reftable")
_CHANGE = re.compile(rb":\d+ 100\d+ \w+ (\w+) \w+\0")
_ENTRY = re.compile(rb"100\d+ blob (\w+)\t([^\0]+)\0")


class Offered(NamedTuple):
    items: dict[str, tuple[str, SharedItem]]
    """By digest, each with its path."""
    withdrawn: frozenset[str]
    faults: list[Fault]
    place: str
    """The checkout and its branch."""


def offered(top: Path) -> Offered:
    """It may start git, so call it in a thread. Raises `GitFailed`, which is not remembered."""
    return _offered(top, tuple(_stamp(top)))


def last_commit(top: Path, path: str) -> str:
    """Empty if the file is not committed as it is."""
    if not head_of(top) or ask_git(top, "ls-files", "--modified", "--others", "--", path):
        return ""
    found = ask_git(top, "log", "-1", "--format=%h (%as, %an: %s)", "HEAD", *_team(top), "--", path)
    return found.decode(errors="replace").strip()


def user_name(top: Path) -> str:
    return ask_git(top, "config", "user.name").decode(errors="replace").strip()


@lru_cache(maxsize=16)
def _offered(top: Path, stamp: object) -> Offered:
    here, team = folder.read(top), _team(top)
    listed = _ENTRY.findall(ask_git(top, "ls-tree", "-rz", *team, "--", FOLDER)) if team else []
    at_tip = {blob: os.fsdecode(path) for blob, path in listed if _is_item(os.fsdecode(path))}
    of_team, of_head = _ever(top, team), _ever(top, head_of(top))
    known = _items(top, {*of_team, *of_head, *at_tip})

    def digests(blobs: set[bytes]) -> set[str]:
        return {known[blob].digest for blob in blobs if blob in known}

    present = {item.digest: (path, item) for path, item in here.items.items()}
    settled = {known[b].digest: (path, known[b]) for b, path in at_tip.items() if b in known}
    withdrawn = (digests(of_team) - settled.keys()) | (digests(of_head) - present.keys())
    items = {d: found for d, found in (settled | present).items() if d not in withdrawn}
    branch = ask_git(top, "branch", "--show-current").decode(errors="replace").strip()
    within = items if len(items) <= FILES_LIMIT else {}
    return Offered(within, frozenset(withdrawn), here.faults, f"{top} {branch}")


def _team(top: Path) -> list[str]:
    """The default branch, here or on `origin`, whichever is ahead. Empty if there is none."""
    remote = "refs/remotes/origin/"
    default = os.fsdecode(ask_git(top, "symbolic-ref", "-q", f"{remote}HEAD")).strip()
    for name in filter(None, (default.removeprefix(remote), "main", "master")):
        refs = (f"refs/heads/{name}", remote + name)
        found = os.fsdecode(ask_git(top, "for-each-ref", "--format=%(refname)", *refs)).split()
        if found := [ref for ref in refs if ref in found]:
            behind = len(found) == 2 and ask_git(
                top, "rev-list", "-1", "..".join(refs), "--", FOLDER
            )
            return found[-1:] if behind else found[:1]
    return []


def _ever(top: Path, tips: list[str]) -> set[bytes]:
    """Every version of a file that these branches have had."""
    options = ("--raw", "-z", "-m", "--root", "--no-abbrev", "--no-renames", "--format=")
    log = ask_git(top, "log", f"-{_COMMITS}", *options, *tips, "--", FOLDER) if tips else b""
    return set(_CHANGE.findall(log)[: 10 * FILES_LIMIT])


def _items(top: Path, blobs: set[bytes]) -> dict[bytes, SharedItem]:
    sizes = ask_git(top, "cat-file", "--batch-check", given=b"\n".join(blobs)) if blobs else b""
    small = [b for b, size in re.findall(rb"(\w+) blob (\d+)", sizes) if int(size) <= FILE_LIMIT]
    data, at, found = ask_git(top, "cat-file", "--batch", given=b"\n".join(small)), 0, {}
    while (start := data.find(b"\n", at) + 1) > 0:
        blob, _, size = data[at:start].split()
        at = start + int(size) + 1
        with suppress(Flaw):
            found[blob] = folder.parse(data[start : at - 1])
    return found


def _is_item(path: str) -> bool:
    return path.lower().endswith(".md") and all(map(folder.is_meant, path.split("/")[1:]))


def _stamp(top: Path) -> Iterator[object]:
    for entry in folder.files(top):
        with suppress(OSError):
            found = entry.stat(follow_symlinks=False)
            yield entry.path, found.st_size, found.st_ctime_ns
    if checkout := checkout_of(top):
        worktree_logs = checkout.git_dir.glob("worktrees/*/logs/HEAD")
        for path in (*(checkout.git_dir / name for name in _REF_FILES), *worktree_logs):
            with suppress(OSError):
                yield path.stat().st_ctime_ns
