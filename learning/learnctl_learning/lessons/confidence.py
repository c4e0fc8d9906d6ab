"""A lesson's standing, computed from its evidence and never taken from a model."""

from collections.abc import Collection, Sequence
from math import log2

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
SESSIONS_TO_BRIEF = 2
SAID_OFTEN = 3
_FADED = 0.1  # what the person said once is delivered until it has decayed below this
_WEEKS_TO_CLEAR = 4  # a rule that has not been said for so many active weeks is working again
# What is added to the confidence to give the rank. Said once outright, a lesson comes before any
# imported one, and said twice before that. What was typed with `remember` comes before all.
_STATED_LIFT = 0.8
_LIFT_PER_DOUBLING = 0.9
_REMEMBERED_LIFT = 10


class Record(Struct, frozen=True, kw_only=True):
    """What is known of a lesson besides its file. The times are one for each session."""

    sightings: Sequence[float] = ()
    contradictions: Sequence[float] = ()
    said: int = 0
    """The sessions in which the person said it in their own words."""
    unheeded: int = 0
    """Those of them in which the agent had already been told."""
    remembered: bool = False
    """The person asked for it to be remembered."""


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
    """The person said it once: it is recalled when it bears on a prompt, and not briefed."""
    narrow: bool = False
    """It is for one kind of task, and the person never had to ask for it."""
    unasked: bool = False
    """It is an instinct that the person never said, such as one that was imported."""
    said: int = 0
    """The sessions in which the person said it."""
    unheeded: int = 0
    """The sessions in which they said it although the agent had been told. Above 0, the lesson is
    "not working". It goes back to 0 once they have stopped saying it."""

    @property
    def needs_repeating(self) -> bool:
        """Whether it is briefed even where an instruction file says it."""
        return bool(self.unheeded) or self.said >= SAID_OFTEN

    @property
    def briefed(self) -> bool:
        return not (self.why_not or self.tentative)


def tier(sightings: int) -> float:
    return 0.3 if sightings <= 2 else 0.5 if sightings <= 5 else 0.7 if sightings <= 10 else 0.85


def standing(
    lesson: Lesson, record: Record, *, active_weeks: Collection[int], written_at: float, now: float
) -> Standing:
    """A week is `time // WEEK`."""
    sightings, contradictions = record.sightings, record.contradictions
    last_seen = max(sightings, default=written_at)
    weeks_unseen = sum(last_seen // WEEK < week < now // WEEK for week in active_weeks)
    quiet = 0 if lesson.stated else weeks_unseen
    earned = tier(len(sightings)) if sightings or lesson.confidence is None else 0
    base = max(earned, lesson.confidence or 0)
    confidence = max(0.0, round(base - CONTRADICTION * len(contradictions) - QUIET_WEEK * quiet, 2))

    vouched_for = lesson.stated or lesson.approved
    weak = lesson.kind == "instinct" and not vouched_for and confidence < THRESHOLD
    # A rule that the agent keeps is not said again, so silence does not end one that was repeated.
    is_wanted = record.said >= SESSIONS_TO_BRIEF or (record.said and confidence >= _FADED)
    why_not = ""
    if lesson.status != "active":
        why_not = "waiting for review" if lesson.status == "pending" else lesson.status
    elif not lesson.text:
        why_not = "empty"
    elif contradictions and max(contradictions) >= max(sightings, default=0):
        why_not = "contradicted"
    elif lesson.expires and now - last_seen > EXPIRY_DAYS * DAY:
        why_not = "expired"
    elif weak and not is_wanted:
        why_not = "low confidence"

    lift = _LIFT_PER_DOUBLING * log2(record.said or 1)
    lift = max(lift, _STATED_LIFT if vouched_for else 0)
    if record.remembered:
        lift += _REMEMBERED_LIFT
    # Freshness breaks ties, so that a full briefing still has room for what was just learned.
    freshness = 0.2 / (1 + max(0.0, now - last_seen) / (30 * DAY))
    said_once = record.said < SESSIONS_TO_BRIEF and not record.remembered
    unasked = lesson.kind == "instinct" and not (vouched_for or record.said)
    return Standing(
        confidence=confidence,
        base=base,
        sightings=len(sightings),
        contradictions=len(contradictions),
        quiet_weeks=quiet,
        last_seen=last_seen,
        why_not=why_not,
        rank=confidence + lift + freshness,
        tentative=not why_not and said_once and (weak or lesson.one_feature),
        narrow=unasked and not is_everyday(lesson.trigger),
        unasked=unasked,
        said=record.said,
        unheeded=record.unheeded if weeks_unseen < _WEEKS_TO_CLEAR and not why_not else 0,
    )


def strength(lesson: Lesson, standing: Standing) -> float:
    """A lesson's confidence as one number, as for an export. A stated lesson counts as sure."""
    sure = lesson.stated and not standing.why_not
    return max(standing.confidence, STATED) if sure else standing.confidence
