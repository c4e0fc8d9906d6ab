from msgspec import Struct

from learnctl_protocol.messages.common import Scope
from learnctl_protocol.wire import Request


class LessonView(Struct):
    id: str
    kind: str
    project: str
    project_name: str
    text: str
    trigger: str
    status: str
    confidence: float
    sightings: int
    delivered: bool
    why_not: str
    tentative: bool
    """A correction that was given once: it is recalled, and not yet briefed."""
    path: str
    stated: bool
    may_contradict: str
    """An earlier lesson."""


class LessonList(Struct):
    lessons: list[LessonView]


class Lessons(Request[LessonList]):
    scope: Scope
    archived: bool = False


class BriefingLine(Struct):
    id: str
    project: str
    text: str
    why: str = ""
    """It was left out."""


class BriefingView(Struct):
    project: str
    text: str
    characters: int
    budget: int
    included: list[BriefingLine]
    left_out: list[BriefingLine]
    why_empty: str = ""


class Briefing(Request[BriefingView]):
    scope: Scope
