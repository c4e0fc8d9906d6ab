"""Asking which of the person's rules a guard can express, and weighing each against the history."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import asdict

from learnctl_learning import prompts
from learnctl_learning.excerpts.evidence import Evidence
from learnctl_learning.excerpts.excerpt import fence
from learnctl_learning.guards.guard import Guard, listed, made
from learnctl_learning.inert import inert_line, with_plain_mentions
from learnctl_learning.lessons.confidence import SESSIONS_TO_BRIEF
from learnctl_learning.lessons.lesson import Lesson
from learnctl_learning.shell import roles
from learnctl_learning.shell.commands import outermost
from learnctl_learning.steps.steps import Step
from learnctl_learning.text import clip, count, one_line

SYSTEM = prompts.load(__package__, "guard")
_PER_LESSON = 3
_QUOTES_SHOWN = 3
_CALLS_SHOWN = 5
_SAYINGS_TO_TRUST = 2
_SAYINGS_PER_PASS = 4
_PASSES_IF_SAID_ONCE = 4


class GuardReply(Struct):
    lesson: str
    command: list[str]
    path: list[str]
    content: list[str]
    on_branch: list[str]
    exceptions: list[str]
    unless_after: list[str]
    unless_changed: list[str]
    finish: bool
    main_agent: bool


class GuardsReply(Struct):
    guards: list[GuardReply]


class Rule(NamedTuple):
    lesson: Lesson
    said: Sequence[Evidence]
    """The person's own words for it, the oldest first."""
    calls_before: Sequence[Sequence[str]]
    """For each of those, the agent's last commands and edits before it."""

    @property
    def is_insisted_on(self) -> bool:
        """Whether a guard for it is worth a review even if the history shows no breach."""
        sessions = {each.session for each in self.said}
        return len(sessions) >= SESSIONS_TO_BRIEF or self.lesson.source in ("remember", "rule")

    @property
    def names_what_just_ran(self) -> bool:
        """Whether the lesson names a program that the agent had run just before it was said."""
        calls = (each.partition(" ") for calls in self.calls_before for each in calls)
        run = (each for tool, _, line in calls if tool == "Bash" for each in outermost(line))
        words = set(re.findall(r"[\w-]+", self.lesson.line, re.ASCII))
        return any(each.program in words for each in run if not roles.is_viewer(each))


class Firing(NamedTuple):
    """A past call, or the last call of a past turn, at which a guard would have acted."""

    step: Step
    shown: str
    replies: Sequence[Step]
    """The person's next few messages."""


class Support(NamedTuple):
    """How a guard agrees with what the person did."""

    before_said: int
    """The times that they said the rule just after the guard would have acted."""
    let_pass: int
    """The turns, since they first said it, in which it would have acted and they did not say it."""
    said: int
    asked_ahead: int
    """The times that they asked for the step beforehand, so that the guard had no need to act."""

    @property
    def is_strong(self) -> bool:
        """It may come into force unreviewed."""
        return self.before_said >= max(_SAYINGS_TO_TRUST, _SAYINGS_PER_PASS * self.let_pass)

    @property
    def summary(self) -> str:
        text = (
            f"It would have acted just before {self.before_said} of the {count(self.said, 'time')}"
            f" that you said this, and in {count(self.let_pass, 'turn')} that you let pass."
        )
        if self.asked_ahead:
            text += f" You asked for the step in advance {count(self.asked_ahead, 'time')}."
        return text


def prompt(rules: Sequence[Rule], habits: str) -> str:
    lines = []
    for rule in rules:
        lines.append(f"{rule.lesson.id}: {rule.lesson.line}")
        for said, calls in [*zip(rule.said, rule.calls_before, strict=True)][-_QUOTES_SHOWN:]:
            lines += (f"    {clip(one_line(call), 140)}" for call in calls[-_CALLS_SHOWN:])
            lines.append(f"  person: {one_line(said.quote)}")
    parts = fence("project", habits), fence("rules", "\n".join(lines)), "List the guards, if any."
    return "\n\n".join(parts)


def proposed(reply: GuardsReply, rules: Sequence[Rule]) -> Iterator[tuple[Rule, Guard]]:
    """Those that are well formed. The message and the level are never the model's."""
    for rule in rules:
        lesson = rule.lesson
        own = {"message": lesson.line, "lesson_version": lesson.fingerprint}
        for item in [each for each in reply.guards if each.lesson == lesson.id][:_PER_LESSON]:
            try:
                guard = made(asdict(item) | {"except": item.exceptions} | own)
            except ValueError:
                continue
            texts = [value for value in asdict(item).values() if isinstance(value, list)]
            patterns = listed("\n".join(text for each in texts for text in each))
            # `@` is escaped wherever a pattern is shown, and a package's name may have one.
            if all(with_plain_mentions(inert_line(each)) == each.strip() for each in patterns):
                yield rule, guard


def is_near_copy(one: Guard, other: Guard) -> bool:
    """Whether two guards for one rule have the same conditions, each with a pattern in common."""

    def conditions(guard: Guard) -> list[set[str]]:
        when = guard.command, guard.path, guard.content, guard.on_branch
        return [
            {*listed(each)} or {""} for each in (*when, guard.unless_after, guard.unless_changed)
        ]

    return (
        one.lesson_version == other.lesson_version
        and one.finish == other.finish
        and all(a & b for a, b in zip(conditions(one), conditions(other), strict=True))
    )


def is_worth_offering(rule: Rule, support: Support) -> bool:
    if rule.is_insisted_on:
        return bool(support.before_said or support.asked_ahead) or support.let_pass <= support.said
    return bool(support.before_said) and support.let_pass <= _PASSES_IF_SAID_ONCE


def support(rule: Rule, firings: Sequence[Firing], requests: Sequence[Step]) -> Support:
    """`requests` began the turns in which the agent took the step that the guard asks for."""
    sayings = {(each.session, each.uuid) for each in rule.said}
    foreseen, let_pass = set[tuple[str, str]](), set[tuple[str, str]]()
    for step, _, replies in firings:
        answers = [(reply.session, reply.uuid) for reply in replies]
        if said := [each for each in answers if each in sayings]:
            foreseen.add(said[0])
        elif step.at > rule.said[0].at and step.outcome == "ok":
            let_pass.add(answers[0] if answers else (step.session, ""))
    asked_ahead = sayings.intersection((each.session, each.uuid) for each in requests) - foreseen
    return Support(len(foreseen), len(let_pass), len(sayings), len(asked_ahead))
