"""What is worth a call: the signals that point at a skill, or at a procedure that has none.

A lead only wakes the model, which decides. Turns that give no lead are passed without a call.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from learnctl_learning.scout.catalogue import Catalogue
from learnctl_learning.scout.departures import Departure
from learnctl_learning.signals.requests import usual_skill
from learnctl_learning.signals.rules import may_lay_down_rule
from learnctl_learning.signals.signal import Group, Signal
from learnctl_learning.steps.steps import Step
from learnctl_learning.text import clip, count, fold

CURES_FOR_A_STRUGGLE = 2
SESSIONS_SHOWN = 3
_READ = 2000  # characters of a message

_SKILL = r"(?:skill|slash command|スキル|技能)"
_ASKS_FOR_ONE = re.compile(
    r"\b(?:(?:turn|make|save|keep|capture) (?:this|that|it|these steps) (?:into |as )?an? "
    r"(?:\w+ )?(?:skill|slash command)|remember (?:this|these|the) (?:steps|procedure|workflow))"
    r"|スキル(?:化|にして|として)|手順.{0,6}(?:覚えて|残して|記録して)"
    r"|[做变變存]成.{0,3}(?:技能|skill)|[记記]住.{0,4}(?:步[骤驟]|流程)"
)
_ORDER = re.compile(
    r"\b(?:before|after|first|then|in (?:this|that) order|steps?|procedure)\b"
    r"|前に|後[にで]|[てで]から|先に|まず|手順|順番|之[前后後]|然[后後]|步[骤驟]|流程"
)
_OPERATION = re.compile(
    r"(?<![a-z])(?:run|test|build|lint|commit|push|merg|rebas|tag|deploy|releas|publish|migrat"
    r"|install|restart|back ?up|generat)(?:e|es|s|ed|[a-z]?ing)?(?![a-z])"
    r"|実行|テスト|ビルド|コミット|プッシュ|マージ|デプロイ|リリース|公開|マイグレ|起動|バックアップ"
    r"|[执執运運]行|[测測][试試]|提交|部署|[发發][布佈]"
)
_SENTENCE_END = re.compile(r"[.!?]\s|[。！？\n]")
_LIST_ITEM = re.compile(r"(?m)^\s*\d[.)、．]")
_NAMED = re.compile(
    rf"(?<![a-z0-9_./~-])/([a-z0-9][a-z0-9:_-]*)(?![a-z0-9:_/-])"
    rf"|(?<![a-z0-9:_-])([a-z0-9][a-z0-9:_-]*)[`\"」]? ?(?:の ?)?{_SKILL}"
)


@dataclass(frozen=True)
class Lead:
    why: str
    """For the model."""
    marks: Sequence[int]
    """The ids of the steps that show it."""
    skill: str = ""


def in_turns(steps: Sequence[Step], found: Sequence[Signal], skills: Catalogue) -> list[Lead]:
    """`found` are the signals in `steps`."""
    corrected = {signal.step for signal in found if signal.kind == "correction"}
    cured = {signal.step for signal in found if signal.kind == "fix"}
    marks: dict[tuple[str, str], list[int]] = defaultdict(list)
    struggles: dict[str, list[int]] = defaultdict(list)
    for step in steps:
        if step.id in cured:
            if not skills.find(step.skill):  # under a skill, a failure counts once it recurs
                struggles[step.session].append(step.id)
        elif step.spoken:
            for key in _said(step, step.id in corrected, skills):
                marks[key].append(step.id)
    leads = [
        Lead(f"{why}, in connection with {skill}." if skill else f"{why}.", ids, skill)
        for (why, skill), ids in marks.items()
    ]
    return leads + [
        Lead(f"It took {count(len(ids), 'fix', 'fixes')} to get one session's commands right.", ids)
        for ids in struggles.values()
        if len(ids) >= CURES_FOR_A_STRUGGLE
    ]


def has_grown(sessions: int, asked_at: int) -> bool:
    """Whether a count has doubled since the model was asked. So a daily chore costs few calls."""
    return sessions >= 2 * asked_at


def of_departure(found: Departure, skill: str) -> Lead:
    instead = f"used `{found.instead}` in place of" if found.instead else "left out"
    why = (
        f"{skill} gives `{clip(found.step, 200)}`. In {len(found.calls)} of the {found.sessions}"
        f" sessions that ran it, the agent {instead} `{found.word}`."
    )
    return Lead(why, [call.id for call in found.calls[-SESSIONS_SHOWN:]], skill)


def of_habit(group: Group, asked_at: int, skills: Catalogue) -> Lead | None:
    """`asked_at` is in how many sessions it had been seen when the model was last asked."""
    latest, sessions = group.latest, len(group.sessions)
    if not has_grown(sessions, asked_at):
        return None
    usual = usual_skill(group)
    entry = skills.find(usual[0]) if usual else None
    why = f"In {sessions} sessions the person asked: {latest.summary}"
    sightings = group.sightings
    if latest.kind == "workflow":
        if entry:
            return None  # that is the skill doing its job
        why = f"In {sessions} sessions the agent ran: {latest.summary}"
    elif usual and entry:
        why += f" ({usual[1]} times right after {entry.name} ran)"
        sightings = [signal for signal in sightings if signal.skill == usual[0]]
    return Lead(why, last_of_sessions(sightings), entry.name if entry else "")


def last_of_sessions(sightings: Sequence[Signal]) -> list[int]:
    """The step of the last sighting in each of the latest few sessions."""
    in_order = sorted(sightings, key=lambda signal: signal.at)
    last = {signal.session: signal for signal in in_order}
    return [s.step for s in sorted(last.values(), key=lambda s: s.at)[-SESSIONS_SHOWN:]]


def _said(step: Step, corrects: bool, skills: Catalogue) -> Iterator[tuple[str, str]]:
    """Why a message is a lead, and the skill that it points at."""
    words = fold(step.text[:_READ])
    if _ASKS_FOR_ONE.search(words):
        yield "The person asked for a procedure to be kept", ""
    corrects = corrects and step.kind != "command"  # its skill has yet to run
    if not (corrects or may_lay_down_rule(step)):
        return
    why = "The person corrected the agent" if corrects else "The person laid down a rule"
    names = [step.skill, *(typed or called for typed, called in _NAMED.findall(words))]
    pointed = {entry.name for name in names if (entry := skills.find(name))}
    yield from ((why, name) for name in sorted(pointed))
    if not pointed and _gives_steps(step.text[:_READ]):
        yield f"{why}, and spoke of steps or their order", ""


def _gives_steps(text: str) -> bool:
    """A numbered list, or a sentence that says when something is to be run."""
    sentences = map(fold, _SENTENCE_END.split(text))
    return len(_LIST_ITEM.findall(text)) >= 3 or any(
        _ORDER.search(each) and _OPERATION.search(each) for each in sentences
    )
