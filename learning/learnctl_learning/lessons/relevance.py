"""Whether a lesson bears on a prompt.

A wrong hint costs more than a missing one, so words in common are not enough. It takes one of:

- The prompt asks for the act that the trigger names: the same verb, with the same object.
- It has most of the trigger close together, or all of the trigger's most telling words.
- One sentence is largely about what the lesson says.
"""

import re
from collections.abc import Collection, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from learnctl_learning.lessons.cues import cues, glossary
from learnctl_learning.lessons.lesson import LINE_LIMIT, Lesson

Cues = frozenset[str]

_OF_TRIGGER = 0.66
_GAPS = 3
_OBJECTS = 3
_ALIKE = 0.5
_WEAK = 0.4
_FIRST_SENTENCES, _LAST_SENTENCES = 4, 2
_LONGEST_SENTENCE = 240

_SENTENCE_END = re.compile(r"[\n。！？；]|[.!?;](?=\s|$)")
_PLACE = re.compile(r"\w+://\S+|\S*/\S*/\S*", re.ASCII)
_OR = re.compile(r",? or |, |や|、|または", re.IGNORECASE)
_DOING = re.compile(r"\b(?:making|doing) an? ")
_MAKE = "mak"  # as a cue
_NAME = re.compile(r"(?<=\s)[A-Z]\w{2,}|\b\w+[A-Z]\w+", re.ASCII)
_CLAUSE = re.compile(
    r"[,:、(]\s*|\s(?:and|then|but|so|-)\s|\b(?:let['’]?s|please|suggest we"
    r"|(?:can|could|would|should) (?:you|we)"
    r"|how do (?:i|we)|(?:we|you) (?:should|could)|(?:like|want|need|have|worth) to)\b",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    r"\s*(?:(?:yes|yeah|no(?= just)|ok|okay|pls|now|also|just|then|and|first|maybe|go ahead|help me"
    r"|force|do (?:me )?(?:an?|the))\b\s*)*",
    re.IGNORECASE,
)
_ASKS = re.compile(r".*?(?:て(?![いるた])|たい|お願い|よう|ましょう|まで|できる|$)")
_EVERYDAY = (
    "answer bash branch build class commit comment constant dependency error export finish format "
    "git import install lint module push reply respond response script shell test type variable "
    "回答"
)


class Trigger(NamedTuple):
    verb: str
    cues: Cues


class Profile(NamedTuple):
    triggers: list[Trigger]
    """One for each of its alternatives."""
    says: list[Cues]
    """In its own language, and in English."""
    names: Cues
    """Such as those of products."""

    @property
    def shares(self) -> dict[str, float]:
        """Each cue, with the largest part that it makes up of a trigger or of a wording."""
        triggers = [each.cues for each in self.triggers]
        parts = sorted([*triggers, *self.says], key=_size, reverse=True)
        found = {cue: _size([cue]) / _size(part) for part in parts for cue in part}
        telling = glossary().telling.intersection(cue for each in triggers for cue in each)
        return found | dict.fromkeys(telling, 1)


class Sentence(NamedTuple):
    cues: list[str]
    """In order."""
    requests: list[tuple[str, Cues]]
    """What it asks for: a verb, with the words that may be its object."""


def profile(lesson: Lesson) -> Profile:
    trigger, text, key = (part[:LINE_LIMIT] for part in (lesson.trigger, lesson.text, lesson.key))
    says = [frozenset(cues(f"{trigger} {text}")), frozenset(cues(key))]
    names = frozenset(cues(" ".join(_NAME.findall(trigger or text))))
    return Profile(_alternatives(trigger), says, names.difference(glossary().ideas))


def is_everyday(trigger: str) -> bool:
    """Whether it names only what an agent does in any task, so that no prompt need mention it."""
    return _everyday().issuperset(cues(trigger))


def sentences(prompt: str) -> list[Sentence]:
    """A long prompt says what it wants at its start or its end."""
    parts = [part for part in _SENTENCE_END.split(prompt) if part.strip()]
    del parts[_FIRST_SENTENCES:-_LAST_SENTENCES]
    texts = (_PLACE.sub(_gist_of_place, part[:_LONGEST_SENTENCE]) for part in parts)
    return [Sentence(found, [*_requests(t)]) for t in texts if (found := cues(t))]


def relevance(lesson: Profile, prompt: list[Sentence]) -> float:
    """From 0.5 to 1 for a match, and otherwise 0."""
    scores = [_trigger_score(each, sentence) for each in lesson.triggers for sentence in prompt]
    scores += [_text_score(lesson, said, sentence) for said in lesson.says for sentence in prompt]
    return max(scores, default=0)


def _trigger_score(trigger: Trigger, sentence: Sentence) -> float:
    strong, words = trigger.cues - glossary().weak, _with_implied(sentence.cues)
    needed = strong or trigger.cues
    if needed.isdisjoint(words):
        return 0
    for verb, objects in sentence.requests:
        verbs = set(_with_implied([verb]))
        acts = trigger.verb in verbs or (verb == _MAKE and trigger.verb in objects & strong)
        if acts and needed <= verbs | objects:
            return 1
    thing = trigger.cues - {trigger.verb}  # such as `commit message`
    if strong and len(thing) == 2 and any(thing == {*pair} for pair in pairwise(sentence.cues)):
        return 0.8
    windows = (words[i : i + len(trigger.cues) + _GAPS] for i in range(len(words)))
    near = max(map(strong.intersection, windows), key=_size)
    if _size(near) > 1 and (share := _size(near) / _size(strong)) >= _OF_TRIGGER:
        return 0.9 * share
    telling = strong & glossary().telling
    return 0.6 if telling and telling.issubset(words) and _size(strong - telling) <= 1 else 0


def _text_score(lesson: Profile, said: Cues, sentence: Sentence) -> float:
    words = frozenset(sentence.cues)
    shared = (said & words) - glossary().weak
    named = bool(shared & lesson.names)
    if _size(shared) < (1 if named else 2) and not (len(said) > 1 and said == words):
        return 0
    alike = _size(said & words) / (_size(said) * _size(words)) ** 0.5
    is_fact = not lesson.triggers
    return max(alike, _ALIKE) if alike >= _ALIKE or (is_fact and (named or alike >= 0.35)) else 0


def _requests(sentence: str) -> Iterator[tuple[str, Cues]]:
    """An English request begins with its verb, and a Japanese one ends with it."""
    for clause in _CLAUSE.split(sentence):
        if re.search("[ぁ-ん]", clause) or not clause.isascii():
            for found in filter(None, map(cues, _ASKS.findall(clause))):
                yield found[-1], frozenset(found[-1 - _OBJECTS : -1])
        else:
            rest = _LEAD_IN.sub("", clause, count=1)
            if cues(rest.partition(" ")[0]) and (found := cues(rest)):
                yield found[0], frozenset(found[1 : 1 + _OBJECTS])


def _with_implied(found: list[str]) -> list[str]:
    return [each for cue in found for each in (cue, *glossary().implied.get(cue, ()))]


def _alternatives(trigger: str) -> list[Trigger]:
    """`renaming a package, module or repository` is three triggers, which share their verb."""
    parts = [found for part in _OR.split(_DOING.sub("", trigger)) if (found := cues(part))]
    if not parts:
        return []
    if not trigger.isascii():
        return [Trigger(parts[-1][-1], frozenset((*part, parts[-1][-1]))) for part in parts]
    if len(parts[0]) == 1 and len(parts[-1]) > 1:  # as in `adding or updating tests`
        return [Trigger(part[0], frozenset((*part, *parts[-1][1:]))) for part in parts]
    return [Trigger(parts[0][0], frozenset((*part, parts[0][0]))) for part in parts]


def _gist_of_place(found: re.Match[str]) -> str:
    """A path or an address is about its last part, or about a run of CI."""
    return " CI " if "/actions/runs/" in found[0] else f" {found[0].rpartition('/')[2]} "


def _size(found: Collection[str]) -> float:
    """How many words the cues amount to. Two Han characters count as one word."""
    han = "".join(cue for cue in found if "\u3400" <= cue[0] <= "\u9fff")
    others = (cue for cue in found if not "\u3400" <= cue[0] <= "\u9fff")
    return len(set(han)) / 2 + sum(_WEAK if cue in glossary().weak else 1 for cue in others)


@cache
def _everyday() -> Cues:
    return glossary().weak.union(cues(_EVERYDAY))
