"""A lesson's standing, computed from its evidence and never taken from a model."""

from collections.abc import Collection, Sequence

from msgspec import Struct

from learnctl_learning.lessons.lesson import Lesson
from learnctl_learning.lessons.relevance import is_everyday

DAY = 86_400
WEEK = 7 * DAY
THRESHOLD = 0.5
STATED = 0.85
CONTRADICTION = 0.1
QUIET_WEEK = 0.02
EXPIRY_DAYS = 60
_FADED = 0.1  # a correction that has decayed below this is no longer delivered
_STATED_LIFT = 0.8  # said once, it comes before any imported confidence


class Standing(Struct, frozen=True):
    confidence: float
    base: float
    """The confidence before anything was taken off."""
    sightings: int
    contradictions: int
    quiet_weeks: int
    last_seen: float
    why_not: str
    """Why it is not delivered; empty if it is."""
    rank: float
    tentative: bool = False
    """It is a correction that was given once: recalled when it bears on a prompt, not briefed."""
    narrow: bool = False
    """It is for one kind of task, and the person never had to ask for it."""
    unasked: bool = False
    """It is an instinct that was imported, or only observed."""

    @property
    def briefed(self) -> bool:
        return not (self.why_not or self.tentative)


def tier(sightings: int) -> float:
    return 0.3 if sightings <= 2 else 0.5 if sightings <= 5 else 0.7 if sightings <= 10 else 0.85


def standing(
    lesson: Lesson,
    *,
    sightings: Sequence[float],
    contradictions: Sequence[float],
    active_weeks: Collection[int],
    written_at: float,
    now: float,
    corrected: int = 0,
) -> Standing:
    """Sightings and contradictions are times, one per session. Weeks are `time // WEEK`.

    `corrected` counts the sessions in which it was a correction in the person's own words.
    """
    last_seen = max(sightings, default=written_at)
    quiet = 0 if lesson.stated else sum(last_seen // WEEK < w < now // WEEK for w in active_weeks)
    earned = tier(len(sightings)) if sightings or lesson.confidence is None else 0
    base = max(earned, lesson.confidence or 0)
    confidence = max(0.0, round(base - CONTRADICTION * len(contradictions) - QUIET_WEEK * quiet, 2))
    why_not, tentative = "", False
    if lesson.status != "active":
        why_not = "waiting for review" if lesson.status == "pending" else lesson.status
    elif not lesson.text:
        why_not = "empty"
    elif contradictions and max(contradictions) >= max(sightings, default=0):
        why_not = "contradicted"
    elif lesson.expires and now - last_seen > EXPIRY_DAYS * DAY:
        why_not = "expired"
    elif lesson.kind == "instinct" and not lesson.stated and confidence < THRESHOLD:
        heeded = corrected and confidence >= _FADED
        why_not, tentative = "" if heeded else "low confidence", bool(heeded and corrected < 2)
    # Freshness breaks ties, so that a full briefing still has room for what was just learned.
    freshness = 0.2 / (1 + max(0.0, now - last_seen) / (30 * DAY))
    rank = confidence + (_STATED_LIFT if lesson.stated else 0) + freshness
    unasked = lesson.kind == "instinct" and not (lesson.stated or corrected)
    narrow = unasked and not is_everyday(lesson.trigger)
    counts = len(sightings), len(contradictions), quiet
    return Standing(confidence, base, *counts, last_seen, why_not, rank, tentative, narrow, unasked)


def strength(lesson: Lesson, standing: Standing) -> float:
    """For where a number is all that counts, as in an export: what was stated outright is sure."""
    sure = lesson.stated and not standing.why_not
    return max(standing.confidence, STATED) if sure else standing.confidence
