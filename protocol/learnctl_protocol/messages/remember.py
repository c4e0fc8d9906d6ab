from typing import Literal

from msgspec import Struct

from learnctl_protocol.messages.common import Scope
from learnctl_protocol.wire import Request

IfNear = Literal[
    "judge",  # replace a plain reversal, and flag the rest
    "ask",  # store nothing, and name the lessons
    "replace",
    "keep",
]


class NearLesson(Struct):
    id: str
    text: str


class Remembered(Struct):
    id: str
    project: str
    text: str
    message: str
    operation: int | None = None
    near: list[NearLesson] = []
    """The lessons that it replaces, or may contradict."""
    replaced: list[str] = []


class Remember(Request[Remembered]):
    scope: Scope
    text: str
    replace: str = ""
    if_near: IfNear = "judge"
