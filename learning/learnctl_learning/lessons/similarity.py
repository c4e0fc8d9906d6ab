"""How alike lessons are.

Opposites look more alike than paraphrases do, so likeness only shortlists. It is the model that
says whether a finding is the same, refines, contradicts or is new.
"""

import re
from collections.abc import Sequence
from typing import Literal

from learnctl_learning.lessons.lesson import Lesson
from learnctl_learning.text import NEGATIONS, fold, overlap, terms

Relation = Literal["new", "same", "refines", "contradicts"]

_NEGATION = re.compile(rf"\b(?:{NEGATIONS}|stop|without|over)\b")
_URGING = {"use", "using", "prefer", "always"}
_ALIKE = 0.5


def shortlist(lessons: Sequence[Lesson], text: str, limit: int) -> list[Lesson]:
    """All the lessons if they fit, else those with the largest share of their terms in the text."""
    if len(lessons) <= limit:
        return list(lessons)
    present = terms(text)

    def share(lesson: Lesson) -> float:
        own = terms(f"{lesson.trigger} {lesson.text} {lesson.key}")
        return len(own & present) / (len(own) + 2)

    return sorted(lessons, key=share, reverse=True)[:limit]


def share_a_subject(one: Lesson, other: Lesson) -> bool:
    """Whether two lessons are about the same thing. They may still say opposite things."""
    pairs = ((one.key, other.key), (one.text, other.text))
    return any(overlap(terms(a) - _URGING, terms(b) - _URGING) >= _ALIKE for a, b in pairs)


def says_the_same(lesson: Lesson, key: str, text: str, *, same_source: bool) -> bool:
    """Whether a text, which may be much longer, has a lesson in it.

    If both come from one message, half of the words must match. Otherwise nearly all must.
    """
    if are_opposed(lesson.key, key) or are_opposed(lesson.text, text):
        return False
    needed = 0.5 if same_source else 0.9
    for one, other in ((lesson.key, key), (lesson.text, text)):
        shorter, longer = sorted((terms(one) - _URGING, terms(other) - _URGING), key=len)
        if len(shorter) > 1 and len(shorter & longer) >= needed * len(shorter):
            return True
    return False


def are_opposed(key: str, other_key: str) -> bool:
    """Only the plain cases: `uv not pip` against `pip not uv`, and `squash` against `no squash`."""
    (wants, rules_out), (other_wants, other_rules_out) = _sides(key), _sides(other_key)
    if rules_out and other_rules_out:
        return bool(
            (wants - rules_out) & other_rules_out and (other_wants - other_rules_out) & rules_out
        )
    return bool(rules_out or other_rules_out) and wants | rules_out == other_wants | other_rules_out


def _sides(key: str) -> tuple[set[str], set[str]]:
    """What a key asks for, and what it rules out. With two negations, code cannot tell."""
    parts = [terms(part) - _URGING for part in _NEGATION.split(fold(key))]
    return (parts[0], set().union(*parts[1:])) if len(parts) <= 2 else (set(), set())
