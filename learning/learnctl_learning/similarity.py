"""Choosing which known lessons a model is shown.

This only shortlists. Opposites look more alike than paraphrases do, so it is the model that says
whether a finding is the same, refines, contradicts or is new.
"""

from collections.abc import Sequence
from typing import Literal

from learnctl_learning.lessons import Lesson
from learnctl_learning.text import terms

Relation = Literal["new", "same", "refines", "contradicts"]


def shortlist(lessons: Sequence[Lesson], text: str, limit: int) -> list[Lesson]:
    """All the lessons if they fit, else those with the largest share of their terms in the text."""
    if len(lessons) <= limit:
        return list(lessons)
    present = terms(text)

    def share(lesson: Lesson) -> float:
        own = terms(f"{lesson.trigger} {lesson.text} {lesson.key}")
        return len(own & present) / (len(own) + 2)

    return sorted(lessons, key=share, reverse=True)[:limit]
