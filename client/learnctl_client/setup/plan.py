"""The files that `install` writes: all of them, or none."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from learnctl_client.output import say
from learnctl_protocol.errors import Refusal, refusing
from learnctl_state.files import FileState, read_state, write_state

Plan = dict[Path, FileState | None]
"""None removes the file."""


def pending(plan: Plan) -> Plan:
    """The part of a plan that would change something. Refuses if it could not be written."""
    with refusing("read", hint="Check the owner and permissions of its folders."):
        changes = {path: state for path, state in plan.items() if read_state(path) != state}
    for path in changes:
        check_writable(path.parent)
    return changes


def check_writable(wanted: Path) -> None:
    """Refuse unless files could be made in this folder, which need not exist yet."""
    folder = next(filter(os.path.lexists, (wanted, *wanted.parents)))
    if not folder.is_dir():
        raise Refusal(f"{folder} is not a folder, or links to none.", "Move it away.")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise Refusal(f"The folder {folder} is read-only.", "Make it writable.")


def show(changes: Plan) -> None:
    for path, state in changes.items():
        verb = "remove" if state is None else "update" if os.path.lexists(path) else "create"
        say(f"  {verb}  {short(path)}")
    if not changes:
        say("  No file needs changing.")


def short(path: Path) -> str:
    return f"~/{path.relative_to(Path.home())}" if Path.home() in path.parents else str(path)


@contextmanager
def applied(plan: Plan) -> Iterator[None]:
    """Write the files, and put everything back if that or the block fails."""
    before = {path: read_state(path) for path in plan}
    new_folders = {folder for path in plan for folder in path.parents if not folder.exists()}
    try:
        for path, state in plan.items():
            with refusing("write", path):
                write_state(path, state)
        yield
    except BaseException:
        for path, state in before.items():
            with suppress(OSError):
                write_state(path, state)
        for folder in sorted(new_folders, reverse=True):
            with suppress(OSError):
                folder.rmdir()
        raise
