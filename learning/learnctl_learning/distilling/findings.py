"""What `distill` and `observe` share: the lessons that a model is shown, and what it found.

Both are shown facts and instincts alike, so that one preference never becomes one of each.
"""

from collections.abc import Sequence
from typing import NamedTuple

from learnctl_learning.excerpts.evidence import Evidence
from learnctl_learning.excerpts.excerpt import fence
from learnctl_learning.lessons.lesson import Lesson, cleaned
from learnctl_learning.lessons.similarity import Relation, are_opposed, says_the_same, shortlist
from learnctl_learning.redaction import redact
from learnctl_learning.text import clip, fold

KNOWN_LIMIT = 80
_KEY_LIMIT = 120


class Finding(NamedTuple):
    """A lesson that passed the checks. Its id is only a suggestion."""

    lesson: Lesson
    evidence: list[Evidence]
    doubt: str
    relation: Relation = "new"
    known: Lesson | None = None


class Known:
    """What a finding may be the same as: lessons, waiting drafts, and what the person rejected.

    A draft is given as a lesson whose id is its item's key. If ids clash, the later lesson wins.
    """

    def __init__(
        self,
        lessons: Sequence[Lesson],
        rejected: Sequence[Lesson] = (),
        repeated: Sequence[str] = (),
        limit: int = KNOWN_LIMIT,
    ) -> None:
        """`repeated` has the ids of those that were said most, which are always shown."""
        self._by_id = {lesson.id: lesson for lesson in (*rejected, *lessons)}
        self._by_words = {_words(lesson): lesson for lesson in lessons}
        self._rejected, self._repeated = set(rejected), repeated[: limit // 2]
        self._limit = limit

    def shown(self, transcript: str, *, gists: bool = False) -> str:
        """With `gists`, each is given by its key alone, which is enough to avoid restating it."""
        chosen = [self._by_id[name] for name in sorted(self._repeated)]
        others = [lesson for lesson in self._by_id.values() if lesson not in chosen]
        lines = []
        for lesson in (*chosen, *shortlist(others, transcript, self._limit - len(chosen))):
            line = (
                (lesson.key or clip(lesson.line, 100)) if gists else f"{lesson.id}: {lesson.line}"
            )
            lines.append(f"{line} (rejected)" if lesson in self._rejected else line)
        return fence("known_lessons", redact("\n".join(lines)) or "(none)")

    def was_rejected(self, finding: Finding) -> bool:
        """Whether it is a rejected lesson in other words."""
        if finding.known:
            return finding.known in self._rejected
        return self.rejects(finding.lesson.key, finding.lesson.text)

    def rejects(self, key: str, text: str) -> bool:
        """Whether code alone can see that a rejected lesson says this."""
        return any(says_the_same(old, key, text, same_source=False) for old in self._rejected)

    def relate(
        self, lesson: Lesson, claimed: Relation, known_id: str
    ) -> tuple[Relation, Lesson | None]:
        """The relation that the model claimed, corrected where code can see that it is wrong."""
        if twin := self._by_words.get(_words(lesson)):
            return "same", twin
        target = self._by_id.get(known_id)
        if target is None or claimed == "new":
            return "new", None
        relation = "contradicts" if are_opposed(lesson.key, target.key) else claimed
        if relation == "contradicts" and target in self._rejected:
            return "new", None
        return relation, target


def cleaned_key(text: str) -> str:
    return clip(cleaned(text), _KEY_LIMIT)


def _words(lesson: Lesson) -> tuple[str, str]:
    return fold(lesson.trigger), fold(lesson.text)
