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
    """It was said once: it is recalled, and not yet briefed."""
    path: str
    stated: bool
    may_contradict: str
    """An earlier lesson."""
    said_in: int = 0
    """The sessions in which the person said it."""
    said_again_in: int = 0
    """Those in which the agent had already been told. Above 0, the lesson is not working."""


class SharedLesson(Struct):
    id: str
    kind: str
    project_name: str
    text: str
    why_not: str


class LessonList(Struct):
    lessons: list[LessonView]
    shared: list[SharedLesson] = []
    """What the team shares, if it is accepted or waits."""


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


class ToldLine(Struct):
    id: str
    kind: str
    text: str
    """As it is now. It is empty if the item is gone."""
    channel: str
    at: float


class ToldView(Struct):
    session: str
    told: list[ToldLine]


class Told(Request[ToldView]):
    scope: Scope
    session: str = ""
    """By default, the latest that was told anything in the project."""


class HistoryOffer(Struct):
    """What reading all of the person's stored messages would take."""

    projects: list[str]
    """Their ids, the latest in use first. Empty if there is nothing to read, or no backend."""
    messages: int
    calls: int
    most_usd: float
    daily_usd: float
    accepted: bool
    by_default: bool
    """It is a new install, whose config asks for nothing else."""


class OfferHistory(Request[HistoryOffer]):
    accept: bool | None = None
    """The person's answer. Without one, nothing changes."""
