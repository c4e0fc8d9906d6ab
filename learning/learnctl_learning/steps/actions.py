"""A shell call or an edit in full. Its text is not redacted, so it must never be stored."""

from typing import NamedTuple


class Edit(NamedTuple):
    path: str
    added: str = ""
    removed: str = ""
    replaces_file: bool = False
    """All that the file holds now is removed."""
    takes_folder: bool = False
    """If the path is a folder, all below it is moved or removed."""


class Action(NamedTuple):
    cwd: str
    script: str = ""
    edits: tuple[Edit, ...] = ()
    background: bool = False
    """The call succeeds as soon as the script has started."""
