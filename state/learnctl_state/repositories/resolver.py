"""Which repository or folder a path lies in. Every read and every write asks this one resolver.

A project is a repository with all its worktrees, else a folder. Its first id is ECC's: the first
twelve hex digits of the SHA-256 of origin's normalised URL or, with no origin, of the main folder's
path. `checkouts` keeps it when those change. What cannot be seen is `Undecided`, never guessed.
"""

import errno
import hashlib
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from learnctl_learning.hosts.folders import WORKTREES
from learnctl_learning.repositories.names import name_of
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.projects import Place
from learnctl_state.files import read_text
from learnctl_state.repositories.spelling import on_disk, same

GIT_SECONDS = 10


class Project(Struct, frozen=True):
    id: str
    name: str
    root: str = ""
    """The main checkout or the folder, which may be gone."""
    remote: str = ""
    former: str = ""
    """The roots and remotes that it had before, one a line. The config may still name it so."""

    @property
    def is_gone(self) -> bool:
        """Whether it is only a folder that is no longer there, and may have been any repository."""
        return bool(self.root) and not (self.remote or os.path.lexists(self.root))


class Undecided(Refusal):
    def __init__(self, folder: str, reason: str) -> None:
        hint = "Until that is put right, its sessions are neither read nor told anything."
        super().__init__(f"Cannot tell which project {folder} is: {reason}.", hint)


GLOBAL = Project("global", "global")

_WORKTREE = re.compile(rf"(?:/{re.escape(WORKTREES)}|(?:/\.|(?<=\w)[._-])worktrees)/.*")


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
    """The checkout that decides a folder's project.

    A repository in the home folder holds dotfiles, so it does not claim the folders below it.
    """
    checkout = repository_around(folder)
    if checkout is None or checkout.top == folder:
        return checkout
    home = upwards(os.path.realpath(os.path.expanduser("~")))
    return None if any(same(str(checkout.top), each) for each in home) else checkout


def repository_around(folder: Path) -> Checkout | None:
    """Found from the files, since starting git would take longer than all the rest of a hook."""
    for name in upwards(str(folder)):
        if not os.access(f"{name}/.git", os.F_OK):
            continue
        git = os.path.join(name, ".git")
        try:
            if os.path.isfile(git):
                pointer = os.fsdecode(Path(git).read_bytes())
                git = os.path.join(name, pointer.removeprefix("gitdir:").strip())
            if os.path.isfile(common := f"{git}/commondir"):
                git = os.path.join(git, Path(common).read_text().strip())
            elif not os.path.exists(f"{git}/HEAD"):
                continue
            return Checkout(Path(name), Path(os.path.realpath(git)))
        except (OSError, ValueError):
            continue
    return None


def branch_at(top: str) -> str | None:
    """The checked-out branch, read without starting git. "" if there is none, None if unknown."""
    git = Path(top, ".git")
    if top and os.path.isfile(git):  # a worktree
        git = Path(top, read_text(git).removeprefix("gitdir:").strip())
    name = read_text(git / "HEAD").strip().partition("refs/heads/")[2] if top else ""
    return None if name == ".invalid" else name  # a reftable keeps the real one elsewhere


def superproject_of(top: str) -> Checkout | None:
    """The checkout that has this one as a submodule."""
    outer = checkout_of(Path(top).parent)
    if outer is None:
        return None
    listed = re.findall(r'(?m)^\s*path\s*=\s*"?(.*?)"?\s*$', read_text(outer.top / ".gitmodules"))
    return outer if os.path.relpath(top, outer.top) in listed else None


def upwards(folder: str) -> Iterator[str]:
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


def project_at(place: Place) -> Project:
    """As it is when it is first seen."""
    name = name_of(place.remote or place.root) or place.root
    return Project(project_id(place.remote or place.root), name, place.root, place.remote)


def folder_of(cwd: str) -> str:
    return on_disk(cwd.replace("\0", "") or "/")


def began_above(place: Place, cwd: str, start: str) -> bool:
    """Outside git, the subfolders of the one in which a session began belong to that one."""
    return bool(start) and not place.in_git and cwd.startswith(start + "/")


def is_denied(folder: str) -> bool:
    """macOS keeps a background program out of ~/Documents and the like, with EPERM."""
    for each in upwards(folder):
        try:
            os.close(os.open(each, os.O_RDONLY | os.O_DIRECTORY))
        except OSError as error:
            if error.errno == errno.EPERM:
                return True
        else:
            break
    return False


class Resolver:
    def __init__(self) -> None:
        self._remotes: dict[Path, tuple[tuple[int, ...], str]] = {}
        self.guesses = 0
        """How often it went by what git said of a config that has changed since."""

    def resolve(self, cwd: str, start: str = "") -> Project:
        """With no store, and so no memory of what a project was. Raises `Undecided`."""
        place = self.place(folder_of(cwd))
        return self.resolve(start) if began_above(place, cwd, start) else project_at(place)

    def place(self, folder: str, *, may_wait: bool = True) -> Place:
        """Raises `Undecided`. Unless it `may_wait` for git, it goes by what git said last."""
        if is_denied(folder):
            raise Undecided(folder, "the system does not let learnctl read it")
        if not os.path.isdir(folder):
            folder = _WORKTREE.sub("", folder) or "/"
        if checkout := checkout_of(Path(folder)):
            root = str(checkout.main)
            root = root if root == str(checkout.top) else on_disk(root)
            remote = self._remote(folder, checkout.git_dir, may_wait)
            return Place(root, remote, *_times(checkout.git_dir), in_git=True)
        return Place(folder, inode=os.stat(folder).st_ino if os.path.isdir(folder) else 0)

    def _remote(self, folder: str, git_dir: Path, may_wait: bool) -> str:
        try:
            found = os.stat(f"{git_dir}/config")
        except FileNotFoundError:
            return ""
        except OSError as error:
            raise Undecided(folder, f"{error.filename}: {error.strerror}") from None
        stamp = found.st_ino, found.st_size, found.st_mtime_ns
        last = self._remotes.get(git_dir)
        if may_wait and (last is None or last[0] != stamp):
            self._remotes[git_dir] = stamp, _origin(folder, git_dir)
        elif last is None:
            raise Undecided(folder, "it has only just become a repository")
        elif last[0] != stamp:
            self.guesses += 1
        return self._remotes[git_dir][1]


def is_still_there(place: Place) -> bool:
    """Whether its root holds the repository that it did. It runs no git."""
    if not place.born:
        return os.path.isdir(place.root)
    checkout = repository_around(Path(place.root))
    git_dir = checkout.git_dir if checkout else Path(place.root)  # a bare one is its own root
    return is_denied(place.root) or _times(git_dir)[0] == place.born


def _times(git_dir: Path) -> tuple[int, int]:
    """The times of a file that git writes when it makes a repository, and never again."""
    try:
        found = os.stat(f"{git_dir}/description")
    except OSError:
        return 0, 0
    return found.st_mtime_ns, found.st_ctime_ns


def _origin(folder: str, git_dir: Path) -> str:
    command = ["git", f"--git-dir={git_dir}", "remote", "get-url", "origin"]
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            cwd="/",
            env=os.environ | {"LC_ALL": "C"},
            timeout=GIT_SECONDS,
        )
    except OSError as error:
        raise Undecided(folder, f"git does not run: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise Undecided(folder, f"git gave no answer in {GIT_SECONDS} s") from None
    said = done.stderr.decode(errors="replace").strip()
    if done.returncode and "No such remote" not in said:
        first = said.partition("\n")[0][:200].rstrip(".")
        raise Undecided(folder, f"git exits with {done.returncode}: {first}".rstrip(": "))
    return remote_key(done.stdout.decode(errors="replace"))
