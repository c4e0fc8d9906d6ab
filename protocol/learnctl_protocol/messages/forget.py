from typing import Literal

from msgspec import Struct

from learnctl_protocol.messages.common import Scope
from learnctl_protocol.wire import Request


class Forgotten(Struct):
    forgotten: bool
    """False for a dry run, and if nothing matched."""
    items: list[str]
    """The lessons, mistakes, drafts and skills that go whole."""
    edited: list[str]
    """The library files that lose some words."""
    counts: dict[str, int]
    remains: list[str]
    """Files that are not learnctl's to change, and still hold a copy."""


class Forget(Request[Forgotten]):
    scope: Scope
    by: Literal["id", "session", "matching"]
    what: str
    dry_run: bool = False
