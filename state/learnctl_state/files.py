"""A file's exact state, and putting a file into a state all at once."""

import fcntl
import os
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from learnctl_learning.text import decode
from learnctl_protocol.errors import Refusal

FILE_LIMIT = 32 * 2**20
TEXT_LIMIT = 2**20
LINK = 0


class FileState(NamedTuple):
    data: bytes
    mode: int = 0o644
    """Permission bits, or `LINK` for a symbolic link, whose target is then the data."""


def read_state(path: Path) -> FileState | None:
    """None if no file or link is there. A link is never followed."""
    try:
        found = path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISLNK(found.st_mode):
        return FileState(os.fsencode(os.readlink(path)), LINK)
    if not stat.S_ISREG(found.st_mode):
        return None
    if found.st_size > FILE_LIMIT:
        raise Refusal(f"{path} is over the limit of {FILE_LIMIT // 2**20} MiB for one file.")
    return FileState(path.read_bytes(), stat.S_IMODE(found.st_mode) or 0o400)


def read_text(path: Path, limit: int = TEXT_LIMIT) -> str:
    """The start of a file that is only looked at. Empty if it cannot be read: see `text_fault`."""
    try:
        return _start_of(path, limit)
    except (OSError, ValueError):
        return ""


def text_fault(path: Path) -> str:
    """Why a file that is there is no text, or ""."""
    try:
        _start_of(path, TEXT_LIMIT)
    except ValueError as error:
        return str(error)
    except OSError:
        pass
    return ""


def _start_of(path: Path, limit: int) -> str:
    with path.open("rb") as file:
        return decode(file.read(limit) + file.readline(limit))  # so that no character is cut


def stamp_of(path: Path) -> tuple[int, ...]:
    """A value that changes whenever the file does. Empty if there is no file."""
    try:
        found = os.stat(path)
    except OSError:
        return ()
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def temporary(path: Path) -> Path:
    return path.with_name(f".{path.name[:60]}.learnctl-tmp")


def write_state(path: Path, state: FileState | None) -> None:
    """Write beside it, sync, rename: a reader sees the old file or the new, never a part."""
    if state is None:
        if not path.is_dir() or path.is_symlink():
            path.unlink(missing_ok=True)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    staged = temporary(path)
    staged.unlink(missing_ok=True)
    try:
        if state.mode == LINK:
            staged.symlink_to(os.fsdecode(state.data))
        else:
            with staged.open("xb") as file:
                os.fchmod(file.fileno(), state.mode)
                file.write(state.data)
                file.flush()
                sync(file.fileno())
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)


def write_all(
    states: Mapping[Path, FileState | None], library: Path, spare_folders: Iterable[str] = ()
) -> None:
    """Removals go first, so that a file can take an emptied folder's place.

    Folders that are left empty go, if they are in the `library` or among the `spare_folders`.
    """
    emptied = set(map(Path, spare_folders))
    for path in (path for path, state in states.items() if state is None):
        write_state(path, None)
        emptied.update(folder for folder in path.parents if library in folder.parents)
    for folder in sorted(emptied, reverse=True):
        with suppress(OSError):
            folder.rmdir()
    for path, state in states.items():
        if state is not None:
            write_state(path, state)
    sync_folders(states)


def sync(descriptor: int) -> None:
    """On macOS `fsync` leaves the data in the drive's cache. Some volumes offer nothing more."""
    if full := getattr(fcntl, "F_FULLFSYNC", None):
        with suppress(OSError):
            fcntl.fcntl(descriptor, full)
            return
    os.fsync(descriptor)


def sync_folders(paths: Iterable[Path]) -> None:
    """Make the renames and removals of these files outlast a power cut."""
    for folder in {path.parent for path in paths}:
        if folder.is_dir():
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                sync(descriptor)
            finally:
                os.close(descriptor)
