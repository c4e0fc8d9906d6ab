"""Reading a skill's folder into a value, and staging one."""

import hashlib
import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from learnctl_learning.skills.files import MAIN, File, Files
from learnctl_protocol.errors import Refusal
from learnctl_state.changes import Changes
from learnctl_state.files import LINK, FileState, read_state
from learnctl_state.skills.listing import is_utf8

BYTE_LIMIT = 20 * 2**20
FILE_LIMIT = 1000

# These come and go by themselves, and would count as edits or losses.
_UNSEEN = frozenset({".git", "__pycache__", ".DS_Store"})


def sizes(path: Path) -> dict[str, int]:
    """Of a skill's files, or of a command as its SKILL.md. Too much is refused unread."""
    if path.is_file():
        listed: Iterator[tuple[str, int]] = iter([(MAIN, path.stat().st_size)])
    else:
        listed = _walk(path, "")
    found, total = {}, 0
    for name, size in listed:
        if not is_utf8(name):
            raise Refusal(f"The name of {name!a} in {path} is not UTF-8.", "Rename the file.")
        found[name], total = size, total + size
        if len(found) > FILE_LIMIT or total > BYTE_LIMIT:
            raise Refusal(
                f"{path} is over the limit for a skill, {FILE_LIMIT} files"
                f" or {BYTE_LIMIT // 2**20} MiB.",
                "Keep large or installed files elsewhere, and link to them from the folder.",
            )
    return found


def read(path: Path) -> dict[str, File]:
    """Links stay links, except SKILL.md: a copy that led to the original would write to it."""
    try:
        states = {
            name: read_state((path if path.is_file() else path / name).resolve())
            if name == MAIN
            else read_state(path / name)
            for name in sizes(path)
        }
    except OSError as error:
        raise Refusal(f"Cannot read {error.filename}: {error.strerror}.") from error
    return {name: _file(state) for name, state in states.items() if state}


def digest(path: str) -> str:
    """The SHA-256 of a file or of a link's target, which is read again only when it changes."""
    found = os.lstat(path)
    return _digest(path, found.st_ino, found.st_ctime_ns)


@lru_cache(maxsize=2 * FILE_LIMIT)
def _digest(path: str, inode: int, changed: int) -> str:
    return hashlib.sha256((read_state(Path(path)) or FileState(b"")).data).hexdigest()


def staged(changes: Changes, folder: Path) -> dict[str, File]:
    """A folder of the library, as it will be."""
    if folder.is_symlink():
        raise Refusal(f"{folder} is a link, and learnctl writes only inside the library.")
    sizes(folder)
    names = (path.relative_to(folder) for path in changes.tree(folder))
    states = {str(name): changes.state(folder / name) for name in names if _seen(name)}
    if (main := states.get(MAIN)) and main.mode == LINK:
        states[MAIN] = read_state((folder / MAIN).resolve())
    return {name: _file(state) for name, state in states.items() if state}


def stage(changes: Changes, folder: Path, files: Files) -> None:
    """Make a folder of the library hold exactly these files."""
    for name in staged(changes, folder).keys() - files.keys():
        changes.remove(folder / name)
    for name, file in files.items():
        changes.put(folder / name, state_of(file))


def state_of(file: File) -> FileState:
    return FileState(file.data, LINK if file.link else file.mode)


def _file(state: FileState) -> File:
    return File(state.data, link=True) if state.mode == LINK else File(state.data, state.mode)


def _seen(name: Path) -> bool:
    return _UNSEEN.isdisjoint(name.parts)


def _walk(folder: Path, prefix: str) -> Iterator[tuple[str, int]]:
    if not folder.is_dir():
        return
    with os.scandir(folder) as entries:
        for entry in entries:
            name = prefix + entry.name
            if entry.name in _UNSEEN:
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from _walk(Path(entry), f"{name}/")
            elif entry.is_file() or (entry.is_symlink() and name != MAIN):
                yield name, entry.stat(follow_symlinks=name == MAIN).st_size
