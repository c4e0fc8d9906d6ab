"""The one error that is meant for a person."""

from collections.abc import Iterator
from contextlib import contextmanager


class Refusal(Exception):
    """What failed, which command helps, and any longer detail such as a diff."""

    def __init__(self, message: str, hint: str = "", detail: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.detail = detail


@contextmanager
def refusing(verb: str, path: object = None, hint: str = "") -> Iterator[None]:
    """Turn an `OSError` into "Cannot VERB PATH: REASON.", by default with the error's own path."""
    try:
        yield
    except OSError as error:
        raise Refusal(f"Cannot {verb} {path or error.filename}: {error.strerror}.", hint) from error
