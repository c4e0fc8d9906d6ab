"""What the scout would change, once the model's words have been checked.

The words are kept redacted and visible. `authoring` makes them inert as it writes them.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from learnctl_learning.excerpts.evidence import Evidence
from learnctl_learning.inert import inert, inert_line, visible
from learnctl_learning.redaction import redact
from learnctl_learning.skills.authoring import DESCRIPTION_LIMIT, Addition, Kind, valid_name
from learnctl_learning.text import clip, fold, one_line
from learnctl_learning.trials.cases import Case

ADDITION_LIMIT = 2000
STEPS_LIMIT = 30
BODY_LIMIT = 8000

_OPENING = r"(?:\A|\n\n|(?m:^(?:[-*+>]|\d+[.)]) )|[.!?]\s|。|(?m:^(?:#.*|---)\n))[\s*_]*"


@dataclass(frozen=True)
class Basis:
    """What an idea rests on. It stays the same when a second look rewords the idea."""

    evidence: Sequence[Evidence]
    reason: str
    general: bool
    """It holds in every project."""
    doubt: Callable[[str], str]
    """Why these words would have to wait for review, if they would."""
    cases: Sequence[Case] = ()
    revises: int = 0
    """The waiting proposal that it takes the place of."""


@dataclass(frozen=True)
class Update:
    basis: Basis
    skill: str
    addition: Addition
    description: str = ""
    """A new one, if the old one kept the skill from being picked."""

    @property
    def text(self) -> str:
        parts = (self.description, self.addition.title, self.addition.text)
        return "\n".join(filter(None, parts))


@dataclass(frozen=True)
class Creation:
    basis: Basis
    kind: Kind
    name: str
    description: str
    steps: Sequence[str]

    @property
    def text(self) -> str:
        return "\n".join([self.description, *(f"- {step}" for step in self.steps)])


Idea = Update | Creation


def update(
    basis: Basis, skill: str, title: str, text: str, supersedes: str, description: str = ""
) -> Update | None:
    """An update to a skill, or None if it is empty or too long.

    It is never clipped, since that could change what an instruction says.
    """
    text, description = _clean(text), one_line(_clean(description))
    if not (text or description) or len(text) > ADDITION_LIMIT:
        return None
    if len(description) > DESCRIPTION_LIMIT:
        return None
    title = clip(one_line(_clean(title) or text), 100)
    addition = Addition(title, text, one_line(_clean(supersedes))[:200].lstrip("# "))
    return Update(basis, skill, addition, description)


def creation(
    basis: Basis, kind: Kind, name: str, description: str, steps: Sequence[str]
) -> Creation | None:
    """None if it lacks a description or steps, or is too long."""
    description, kept = one_line(_clean(description)), [s for s in map(_clean, steps) if s]
    fits = len(description) <= DESCRIPTION_LIMIT and sum(map(len, kept)) <= BODY_LIMIT
    if not (description and fits and 0 < len(kept) <= STEPS_LIMIT):
        return None
    return Creation(basis, kind, valid_name(redact(name)), description, kept)


def against(idea: Update, skill_text: str) -> Update | None:
    """The update, checked against the skill's text. None if the skill already says it.

    If the step that it supersedes is not in the text, it supersedes nothing.
    """
    present, addition = fold(skill_text), idea.addition
    if fold(addition.supersedes) not in present:
        addition = replace(addition, supersedes="")
    if any(_says(skill_text, words) for words in (addition.text, inert(addition.text))):
        addition = replace(addition, text="")
    return replace(idea, addition=addition) if addition.text or idea.description else None


def sentence(text: str) -> str:
    """A model's remark, for a person."""
    return inert_line(clip(redact(text), 400))


def _says(text: str, words: str) -> bool:
    """Whether a sentence starts with these words. "Never use pip" does not say "use pip"."""
    marked = "\n".join(fold(line) for line in text.splitlines())
    wanted = r"\s+".join(map(re.escape, fold(words).split()))
    return bool(re.search(rf"{_OPENING}{wanted}(?!(?<=\w)\w)", marked))


def _clean(text: str) -> str:
    return redact(visible(text)).strip()
