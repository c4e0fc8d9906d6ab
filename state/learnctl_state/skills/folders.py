"""Reading a skill's folder into a value, and staging one."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from learnctl_learning.skills.files import MAIN, File, Files, folders_of
from learnctl_protocol.errors import Refusal, refusing
from learnctl_state.files import LINK, FileState, read_state
from learnctl_state.history.changes import Changes
from learnctl_state.listing import is_utf8

BYTE_LIMIT = 20 * 2**20
MAIN_LIMIT = 2**20
FILE_LIMIT = 1000
"""Folders count too."""

# These come and go by themselves, and would count as edits or losses.
_UNSEEN = re.compile(
    r"\.git|__pycache__|\.DS_Store|\._.*|Thumbs\.db|.*:Zone\.Identifier"
    r"|\..*\.sw[a-p]|.*~|\.#.*|#.*#|\..*\.learnctl-tmp"
)


def sizes(path: Path) -> dict[str, int]:
    """The size of each file of a skill. A command counts as a SKILL.md. Too much is refused."""
    listed = [(MAIN, path.stat().st_size)] if path.is_file() else _walk(path)
    found, total = {}, 0
    for number, (name, size) in enumerate(listed, 1):
        if not is_utf8(name):
            raise Refusal(f"The name of {name!a} in {path} is not UTF-8.", "Rename the file.")
        if size is not None:
            found[name], total = size, total + size
        if number > FILE_LIMIT or total > BYTE_LIMIT:
            raise Refusal(
                f"{path} is over the limit for a skill, {FILE_LIMIT} files and folders"
                f" or {BYTE_LIMIT // 2**20} MiB.",
                "Keep large or installed files elsewhere, and link to them from the folder.",
            )
    if found.get(MAIN, 0) > MAIN_LIMIT:
        raise Refusal(
            f"The text of {path} is over the limit for a skill, {MAIN_LIMIT // 2**20} MiB.",
            "Move its reference material into other files.",
        )
    return found


def read(path: Path) -> dict[str, File]:
    """Links stay links, except SKILL.md: a copy that led to the original would write to it."""
    with refusing("read"):
        states = {
            name: read_state((path if path.is_file() else path / name).resolve())
            if name == MAIN
            else read_state(path / name)
            for name in sizes(path)
        }
    return {name: _file(state) for name, state in states.items() if state}


def fingerprint(path: str) -> str:
    """The fingerprint of a file or a link, which is read again only when it changes."""
    found = os.lstat(path)
    return _fingerprint(path, found.st_ino, found.st_ctime_ns)


@lru_cache(maxsize=2 * FILE_LIMIT)
def _fingerprint(path: str, inode: int, changed: int) -> str:
    return _file(read_state(Path(path)) or FileState(b"")).fingerprint


def staged(changes: Changes, folder: Path) -> dict[str, File]:
    """A folder of the library, as it will be."""
    if folder.is_symlink():
        raise Refusal(f"{folder} is a link, and learnctl writes only inside the library.")
    sizes(folder)
    names = (path.relative_to(folder) for path in changes.tree(folder))
    seen = (name for name in names if not any(map(_UNSEEN.fullmatch, name.parts)))
    states = {str(name): changes.state(folder / name) for name in seen}
    if (main := states.get(MAIN)) and main.mode == LINK:
        states[MAIN] = read_state((folder / MAIN).resolve())
    return {name: _file(state) for name, state in states.items() if state}


def stage(changes: Changes, folder: Path, files: Files) -> None:
    """Make a folder of the library hold exactly these files."""
    present = staged(changes, folder)
    if turning := link_folder_swaps(present, files):
        raise Refusal(
            f"{folder / min(turning)} is a link on one side and a folder on the other.",
            "Move it out of the fork.",
        )
    for name in present.keys() - files.keys():
        changes.remove(folder / name)
    for name, file in files.items():
        changes.put(folder / name, state_of(file))


def link_folder_swaps(before: Files, after: Files) -> set[str]:
    """The paths that are a link on one side and a folder on the other.

    One operation cannot make such a change, as it would read and write through the link.
    """
    return {
        name
        for one, other in ((before, after), (after, before))
        for name in folders_of(other) & one.keys()
        if one[name].link
    }


def state_of(file: File) -> FileState:
    return FileState(file.data, LINK if file.link else file.mode)


def _file(state: FileState) -> File:
    return File(state.data, link=True) if state.mode == LINK else File(state.data, state.mode)


def _walk(top: Path) -> Iterator[tuple[str, int | None]]:
    """Each entry, with its size if it is a file or a link."""
    pending = [""] if top.is_dir() else []
    while pending:
        prefix = pending.pop()
        with os.scandir(top / prefix) as entries:
            for entry in (each for each in entries if not _UNSEEN.fullmatch(each.name)):
                name, size = prefix + entry.name, None
                if entry.is_dir(follow_symlinks=False):
                    pending.append(f"{name}/")
                elif (entry.is_symlink() and name != MAIN) or entry.is_file():
                    size = entry.stat(follow_symlinks=name == MAIN).st_size
                yield name, size
