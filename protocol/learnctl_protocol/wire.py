"""Framing and versions.

A frame is a 4-byte big-endian length and that many bytes. A connection carries one exchange:

- A command sends an `Envelope`. It gets any number of `Answer`s with progress, then one with a
  result or a refusal.
- The hook sends an `Envelope` whose method is `hook`, then Claude Code's payload as a second
  frame. It gets one frame with the bytes to print, so that it never has to parse anything, or
  `LOOK_FIRST` if it is to vouch for its folder and ask again.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar, get_args

from msgspec import Raw, Struct

PROTOCOL = 1
RELEASE = "0.3.0"
FRAME_LIMIT = 16 * 2**20
ANSWER_LIMIT = 2**30
"""For a command's answer, which may list all that is stored."""
HOOK = "hook"
LOOK_FIRST = b"?"

Reply = TypeVar("Reply")


class Request(Struct, Generic[Reply]):
    """A request's class name is its method, and its type argument is the type of its reply."""

    @classmethod
    def reply_type(cls) -> Any:
        return get_args(vars(cls)["__orig_bases__"][0])[0]


class Envelope(Struct):
    protocol: int
    release: str
    method: str
    params: Raw = Raw(b"{}")
    entrypoint: str = ""
    """`codex`, or how a hook's Claude Code was started. A payload says neither."""
    until: float = 1e18
    """The time after which a hook checks the guards by itself. By default it never does."""


class Progress(Struct):
    what: str
    done: int = 0
    total: int = 0


class Refused(Struct):
    message: str
    hint: str = ""
    detail: str = ""


class Answer(Struct, omit_defaults=True):
    protocol: int
    release: str
    result: Raw = Raw()
    progress: Progress | None = None
    refused: Refused | None = None
    unseen: list[str] = []
    """Folders that the daemon could not look at. A client that can sends a `Vouch`."""
    stale: bool = False
    """The daemon is older than the client. It did nothing, and exits so as to be replaced."""


class FrameError(ValueError):
    pass


def frame(body: bytes) -> bytes:
    return len(body).to_bytes(4, "big") + body


def frame_length(header: bytes, limit: int = FRAME_LIMIT) -> int:
    length = int.from_bytes(header, "big")
    if length > limit:
        raise FrameError(f"a message of {length} bytes is over the limit of {limit}")
    return length


def read_frame(read: Callable[[int], bytes], limit: int = FRAME_LIMIT) -> bytes:
    """Read one frame from a blocking, buffered stream. Raises EOFError if it ends first."""
    header = read(4)
    if len(header) == 4 and len(body := read(length := frame_length(header, limit))) == length:
        return body
    raise EOFError


def is_newer(release: str) -> bool:
    def numbers(text: str) -> list[int]:
        return [int(part) for part in text[:40].split(".") if part.isdecimal()]

    return numbers(release) > numbers(RELEASE)
