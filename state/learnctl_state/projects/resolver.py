"""Which project a folder belongs to. Every read and every write asks this one resolver.

A project is a repository with all its worktrees, else a folder. Its id is ECC's: the first twelve
hex digits of the SHA-256 of origin's normalised URL or, with no origin, of the main folder's path.
"""

import hashlib
import os
import re
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct


class Project(Struct, frozen=True):
    id: str
    name: str
    root: str = ""
    """The main checkout or the folder, which may be gone."""
    remote: str = ""


GLOBAL = Project("global", "global")

_WORKTREE = re.compile(r"/(?:\.claude/worktrees|\.worktrees)/.*")


class Checkout(NamedTuple):
    top: Path
    """The top of this checkout or worktree."""
    git_dir: Path
    """The git folder that all the worktrees share."""

    @property
    def main(self) -> Path:
        if self.git_dir.name == ".git":
            return self.git_dir.parent
        return self.top if "modules" in self.git_dir.parts else self.git_dir


def checkout_of(folder: Path) -> Checkout | None:
    """Found from the files, since starting git would take longer than all the rest of a hook."""
    for name in _upwards(str(folder)):
        if not os.access(f"{name}/.git", os.F_OK):
            continue
        top, git = Path(name), Path(name, ".git")
        try:
            if git.is_file():
                git = top / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
            if (git / "commondir").is_file():
                return Checkout(top, (git / (git / "commondir").read_text().strip()).resolve())
            if (git / "HEAD").exists():
                return Checkout(top, git.resolve())
        except (OSError, ValueError):
            continue
    return None


def _upwards(folder: str) -> Iterator[str]:
    """On strings, because this runs for every hook and slice, and `Path.parents` is slow."""
    yield folder
    while folder != (folder := os.path.dirname(folder)):
        yield folder


def remote_key(url: str) -> str:
    url = url.strip()
    scp = re.fullmatch(r"(?:[^@/:]+@)?([^@/:]+):(?!//)/?(.*)", url)
    on_network = bool(scp) or ("://" in url and not url.startswith("file://"))
    key = f"{scp[1]}/{scp[2]}" if scp else re.sub(r"^[A-Za-z][\w+.-]*://(?:[^/]*@)?", "", url)
    key = key.rstrip("/").removesuffix(".git").rstrip("/")
    return key.lower() if on_network else key


def project_id(key: str) -> str:
    return hashlib.sha256(os.fsencode(key)).hexdigest()[:12]


class Resolver:
    def __init__(self, recall: Callable[[str], Project | None] = lambda folder: None) -> None:
        """`recall` gives the project that a folder, now gone, was once seen to belong to."""
        self._recall = recall
        self._remotes: dict[Path, tuple[int, str]] = {}

    def resolve(self, cwd: str, start: str = "") -> Project:
        """`start` is where the session began: outside git, its subfolders belong to it."""
        folder = os.path.realpath(cwd.replace("\0", "") or "/")
        if not os.path.isdir(folder):
            for gone in _upwards(folder):
                if os.path.isdir(gone):
                    break
                if known := self._recall(gone):
                    return known
            folder = _WORKTREE.sub("", folder) or "/"
        if checkout := checkout_of(Path(folder)):
            remote = self._remote(checkout.git_dir)
            name = (remote or str(checkout.main)).rpartition("/")[2]
            root = str(checkout.main)
            return Project(project_id(remote or root), name or root, root, remote)
        if start and cwd.startswith(start + "/"):
            return self.resolve(start)
        return Project(project_id(folder), os.path.basename(folder) or folder, folder)

    def _remote(self, git_dir: Path) -> str:
        try:
            stamp = (git_dir / "config").stat().st_mtime_ns
        except OSError:
            return ""
        if git_dir not in self._remotes or self._remotes[git_dir][0] != stamp:
            command = ["git", f"--git-dir={git_dir}", "remote", "get-url", "origin"]
            done = subprocess.run(command, capture_output=True, timeout=10, check=False)
            self._remotes[git_dir] = stamp, remote_key(done.stdout.decode(errors="replace"))
        return self._remotes[git_dir][1]
