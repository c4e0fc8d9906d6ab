"""Asking which skills of a library do the same job, and which descriptions are poor."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from learnctl_learning import prompts
from learnctl_learning.cleanup import loss, marks
from learnctl_learning.cleanup.confirm import Question
from learnctl_learning.cleanup.edits import Invalid
from learnctl_learning.cleanup.units import Document
from learnctl_learning.excerpts.excerpt import fence
from learnctl_learning.inert import inert_line
from learnctl_learning.redaction import REDACTED, redact
from learnctl_learning.skills.authoring import DESCRIPTION_LIMIT
from learnctl_learning.text import clip, fingerprint, one_line, overlap, terms

SYSTEM = prompts.load(__package__, "survey")
LISTING_BUDGET = 8000
"""About what Claude Code gives all names and descriptions. Past it, skills stop being called."""
FRESH_SKILLS = 40
TOTAL_SKILLS = 60
ALIKE = 0.4
"""Skills that share less of their words than this are merged only by a person's decision."""
_OUTLINE = 600
_SHORTEST = 120


class Entry(NamedTuple):
    name: str
    description: str
    document: Document

    def key(self, crowded: bool) -> str:
        return fingerprint(self.name, self.description, "crowded" if crowded else "")

    @property
    def shown(self) -> str:
        units = [unit for unit in self.document.units if unit.level > 1 or unit.kind == "item"]
        headings = [unit for unit in units if unit.level]
        lines = (unit.shown for unit in (headings if len(headings) > 2 else units))
        outline = "; ".join(clip(one_line(line), 100) for line in lines)
        return redact(f"{self.name}: {self.description}\n{clip(outline, _OUTLINE)}")


class Group(Struct):
    keep: str
    absorbs: list[str]
    description: str

    @property
    def names(self) -> list[str]:
        return [self.keep, *self.absorbs]


class Description(Struct):
    name: str
    description: str


class SurveyReply(Struct):
    groups: list[Group]
    descriptions: list[Description]


def choose(entries: Sequence[Entry], fresh: Sequence[Entry]) -> list[Entry]:
    """The new skills, and as many of the others as fit, the most similar first."""
    wanted = [terms(each.shown) for each in fresh]

    def likeness(entry: Entry) -> float:
        own = terms(entry.shown)
        return max(overlap(own, each) for each in wanted)

    others = sorted((each for each in entries if each not in fresh), key=likeness, reverse=True)
    return sorted([*fresh, *others][:TOTAL_SKILLS], key=lambda each: each.name)


def prompt(shown: Sequence[Entry], fresh: Collection[Entry], excess: int) -> str:
    """`excess`: the characters by which the whole listing is over its budget."""
    marked = len(fresh) < len(shown)
    texts = (f"(new) {each.shown}" if marked and each in fresh else each.shown for each in shown)
    parts = [fence("skill", text) for text in texts]
    if excess > 0:
        room = sum(len(each.description) for each in shown) - excess
        limit = max(_SHORTEST, room // len(shown))
        note = f"The listing is {excess} characters too long. Shorten descriptions over {limit}."
        parts.append(fence("budget", note))
    return "\n\n".join(parts)


def check(reply: SurveyReply, entries: Mapping[str, Entry]) -> SurveyReply:
    """The reply, with its descriptions as they will be written. Raises `Invalid`."""
    groups = [group for group in reply.groups if group.absorbs]
    named = [*(n for group in groups for n in group.names), *(d.name for d in reply.descriptions)]
    for name, times in Counter(named).items():
        if name not in entries:
            raise Invalid(f"{clip(inert_line(name), 80)} is not a skill that can be changed.")
        if times > 1:
            raise Invalid(f"{name} is named twice.")
    for group in groups:
        members = [entries[name] for name in group.names]
        group.description = _checked(group.description, members) or _joined(members)
        for member in members:
            for fault in loss.lost(member.description, group.description):
                raise Invalid(f"The description of {group.keep} {fault}.")
    for each in reply.descriptions:
        each.description = _checked(each.description, [entries[each.name]])
    changed = (
        d for d in reply.descriptions if d.description not in ("", entries[d.name].description)
    )
    return SurveyReply(groups, list(changed))


def question(members: Sequence[Entry], description: str) -> Question:
    kind = "skills" if len(members) > 1 else "description"
    return Question(kind, [each.shown for each in members], f"{members[0].name}: {description}")


def doubt(members: Sequence[Entry]) -> str:
    bodies = (each.document.text.removeprefix(each.document.head) for each in members)
    own, *others = map(marks.words, bodies)
    apart = any(overlap(own, words) < ALIKE for words in others)
    return "They share too few words for code to show that they do one job." if apart else ""


def is_lossless(old: str, new: str) -> bool:
    """Whether a description only lost the sentences that it had twice."""
    return new.strip() != old.strip() and [*dict.fromkeys(_sentences(old))] == _sentences(new)


def _sentences(text: str) -> list[str]:
    return [each for each in re.split(r"(?<=\.) +|(?<=。)", text.strip()) if each]


def _checked(description: str, members: Sequence[Entry]) -> str:
    text, name = inert_line(redact(description)), members[0].name
    if REDACTED in text or len(text) > DESCRIPTION_LIMIT:
        raise Invalid(f"The description of {name} holds a secret, or is too long.")
    steps = "\n\n".join(unit.shown for each in members for unit in each.document.units)
    for fault in loss.invented([each.description for each in members], text, steps):
        raise Invalid(f"The description of {name} {fault}.")
    return text


def _joined(members: Sequence[Entry]) -> str:
    """The survivor's description, followed by each other one that it does not contain."""
    text = members[0].description
    for other in (each.description for each in members[1:]):
        if other not in text:
            text = f"{text.rstrip('.。')}{'。' if marks.is_japanese(text) else '. '}{other}"
    if len(text) > DESCRIPTION_LIMIT:
        raise Invalid(f"{members[0].name} needs a description that covers its whole group.")
    return text
