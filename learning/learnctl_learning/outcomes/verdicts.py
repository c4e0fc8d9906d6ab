"""Judging whether trouble came back less often once the agent was told of it.

| Verdict     | When                                                                      |
|-------------|---------------------------------------------------------------------------|
| `too_early` | Fewer than `ENOUGH` sessions came after                                   |
| `helps`     | It fell to half or less, by more than chance would readily explain        |
| `recurs`    | A lesson's trouble came back three times, and in a fifth of the sessions  |
| `worse`     | A skill was corrected three times, and more often than chance would have  |
| `unclear`   | None of these                                                             |

This is observation. Nobody chose at random which sessions were told, and a lesson is learned just
after a bad run, which tends to end by itself. So the bar is high, and a verdict only changes a rank
or asks a person.
"""

import re
from collections.abc import Iterable, Set
from typing import Literal, NamedTuple

from learnctl_learning.signals.preferences import are_alternatives
from learnctl_learning.text import overlap, terms, word_set
from learnctl_learning.trials.verdict import chance_of_gain

Verdict = Literal["too_early", "helps", "recurs", "worse", "unclear"]

ENOUGH = 5
WINDOW = 30
"""The most sessions counted on either side, so that old ones do not outvote what happens now."""
LIFT = 0.3

_OFTEN = 3
_CHANCE = 0.1
_ALIKE = 0.5
# Every correction has some of these, so they do not say what it is about.
_OBJECTING = terms(
    "no nope not don t s didn doesn isn never always again before told said stop wrong instead "
    "use just wait why what still was did 違う 違い 違っ 前にも言いました 言った を使って 使う"
)
# Nor do links, and the folders of a path, which a project's corrections share.
_PLACES = re.compile(r"https?://[!-~]+|(?<![!-~])[!-.0-~]*(?:/[!-.0-~]*)+/")
_EVERYDAY = word_set(
    "make find test date time just task go open file sort head tail less more which touch echo "
    "diff patch install watch kill sleep cut join split top set source export type read wait yes "
    "true false env code cat tree next command rename script clear help build run"
)


class Recurrence(NamedTuple):
    came_back: int = 0
    could_have: int = 0

    @property
    def rate(self) -> float:
        return self.came_back / self.could_have if self.could_have else 0.0


def recurrence(sessions: Iterable[bool]) -> Recurrence:
    """Count the latest sessions. Each is true if the trouble came back in it."""
    latest = list(sessions)[-WINDOW:]
    return Recurrence(sum(latest), len(latest))


def of_lesson(before: Recurrence, after: Recurrence) -> Verdict:
    if after.could_have < ENOUGH:
        return "too_early"
    if _fell(before, after):
        return "helps"
    return "recurs" if after.came_back >= _OFTEN and after.rate >= 0.2 else "unclear"


def of_skill(before: Recurrence, after: Recurrence) -> Verdict:
    if after.could_have < ENOUGH:
        return "too_early"
    if _fell(before, after):
        return "helps"
    return "worse" if after.came_back >= _OFTEN and _fell(after, before) else "unclear"


def subject(words: str) -> set[str]:
    """What a correction or a lesson is about."""
    return terms(_PLACES.sub(" ", words)) - _OBJECTING


def same_subject(one: Set[str], other: Set[str]) -> bool:
    return len(one & other) >= 2 and overlap(one, other) >= _ALIKE


def programs_named(text: str, known: Iterable[str]) -> set[str]:
    """The known programs that a lesson names, and those that would be run in their place.

    One that is also an everyday word, such as `make`, is named only in backticks.
    """
    word = r"(?<![A-Za-z0-9_.-])[a-z][a-z0-9_+-]*"
    named = set(re.findall(word, text)) - _EVERYDAY
    named |= set(re.findall(word, " ".join(re.findall("`([^`]+)`", text))))
    return {p for p in known if p in named or any(are_alternatives(p, name) for name in named)}


def _fell(high: Recurrence, low: Recurrence) -> bool:
    halved = high.came_back >= 2 and low.rate <= high.rate / 2
    return halved and chance_of_gain([(low, high)]) <= _CHANCE
