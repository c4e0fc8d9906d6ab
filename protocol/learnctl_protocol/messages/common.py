from msgspec import Struct


class Scope(Struct):
    """Which project a command is about: the one named, else all, else the folder's."""

    cwd: str
    project: str | None = None
    all: bool = False


class Done(Struct):
    """The reply of a command that changes something and has one thing to say."""

    message: str
    operation: int | None = None
    """What to pass to `learnctl undo`."""
