from msgspec import Struct

from learnctl_protocol.messages.common import Scope
from learnctl_protocol.wire import Request


class Remembered(Struct):
    id: str
    project: str
    text: str
    message: str
    operation: int | None


class Remember(Request[Remembered]):
    scope: Scope
    text: str
