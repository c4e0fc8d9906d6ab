"""Asking which stated lessons a guard can express, and checking each against what happened."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from learnctl_learning import prompts
from learnctl_learning.guards.guard import Guard, made
from learnctl_learning.inert import inert_line
from learnctl_learning.lessons.lesson import Lesson
from learnctl_learning.text import clip, one_line
from learnctl_learning.transcripts.excerpt import fence
from learnctl_learning.transcripts.steps import Step

SYSTEM = prompts.load(__package__, "guard")
_PER_LESSON = 3
_CALLS_SHOWN = 5


class GuardReply(Struct):
    lesson: str
    command: str
    path: str
    unless_after: str


class GuardsReply(Struct):
    guards: list[GuardReply]


class Rule(NamedTuple):
    lesson: Lesson
    said_at: float
    objected_to: Sequence[Step]
    """The calls that the person's words answered, if they were a correction."""


def prompt(rules: Sequence[Rule]) -> str:
    lines = []
    for rule in rules:
        lines.append(f"{rule.lesson.id}: {rule.lesson.line}")
        for step in rule.objected_to[-_CALLS_SHOWN:]:
            lead = "$" if step.tool == "Bash" else one_line(step.tool)
            lines.append(f"  {lead} {clip(one_line(step.text), 160)}")
    return fence("rules", "\n".join(lines)) + "\n\nList the guards, if any."


def proposed(reply: GuardsReply, rules: Sequence[Rule]) -> Iterator[tuple[Rule, Guard]]:
    """Those that are well formed. The message and the level are never the model's."""
    for rule in rules:
        lesson = rule.lesson
        for item in [each for each in reply.guards if each.lesson == lesson.id][:_PER_LESSON]:
            fields = (item.command, item.path, item.unless_after)
            try:
                guard = made(lesson.line, *fields, "remind")
            except ValueError:
                continue
            if all(inert_line(text) == text.strip() for text in fields):
                yield rule, replace(guard, lesson=lesson.id, lesson_version=lesson.fingerprint)


def fault(rule: Rule, stopped: Sequence[Step], accepted_since: bool) -> str:
    """How a guard that would have stopped these past calls disagrees with the person."""
    objected = {step.id for step in rule.objected_to}
    if objected and objected.isdisjoint(step.id for step in stopped):
        return "it does not match the call that you objected to"
    return "it matches a call that you accepted afterwards" if accepted_since else ""
