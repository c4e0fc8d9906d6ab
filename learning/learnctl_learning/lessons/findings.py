"""What `distill` and `observe` share: the lessons that a model is shown, and what it found.

Both are shown facts and instincts alike, so that one preference never becomes one of each.
"""

from collections.abc import Sequence
from typing import NamedTuple

from learnctl_learning.inert import inert_line, visible
from learnctl_learning.lessons.lesson import Lesson
from learnctl_learning.lessons.similarity import Relation, are_opposed, shortlist
from learnctl_learning.redaction import redact
from learnctl_learning.text import clip, count, fold
from learnctl_learning.transcripts.evidence import Evidence
from learnctl_learning.transcripts.excerpt import fence

KNOWN_LIMIT = 60
_KEY_LIMIT = 120


class Finding(NamedTuple):
    """A lesson that passed the checks. Its id is only a suggestion."""

    lesson: Lesson
    evidence: list[Evidence]
    doubt: str
    relation: Relation = "new"
    known: Lesson | None = None


class Known:
    """The lessons in force. Of two with one id, the later counts."""

    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self._by_id = {lesson.id: lesson for lesson in lessons}
        self._by_words = {_words(lesson): lesson for lesson in lessons}

    def shown(self, transcript: str) -> str:
        chosen = shortlist(list(self._by_id.values()), transcript, KNOWN_LIMIT)
        lines = "\n".join(f"{lesson.id}: {lesson.line}" for lesson in chosen)
        return fence("known_lessons", redact(lines) or "(none)")

    def relate(
        self, lesson: Lesson, claimed: Relation, known_id: str
    ) -> tuple[Relation, Lesson | None]:
        """The model's word, except where code can see that it is wrong."""
        if twin := self._by_words.get(_words(lesson)):
            return "same", twin
        target = self._by_id.get(known_id)
        if target is None or claimed == "new":
            return "new", None
        return "contradicts" if are_opposed(lesson.key, target.key) else claimed, target


def cleaned(text: str) -> str:
    """Invisible characters go first, since they can hide a secret."""
    return inert_line(redact(visible(text)))


def cleaned_key(text: str) -> str:
    return clip(cleaned(text), _KEY_LIMIT)


def _words(lesson: Lesson) -> tuple[str, str]:
    return fold(lesson.trigger), fold(lesson.text)


def dropped(noun: str, *, given: int, kept: int, limit: int = 0) -> list[str]:
    """What a run's report says of the entries of a reply that were not used."""
    surplus = max(0, given - limit) if limit else 0
    failed = given - surplus - kept
    reasons = ((failed, "that failed the checks"), (surplus, "past the limit for one run"))
    return [f"Dropped {count(number, noun)} {why}." for number, why in reasons if number > 0]
