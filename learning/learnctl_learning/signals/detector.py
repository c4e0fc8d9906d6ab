"""Steps in, sightings out.

Rules that this module keeps:

- The sightings depend on the steps alone, not on where reading stopped in between: all that must
  carry over is in `Trail`, which stays small.
- There is no correction before the agent has done something.
"""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from learnctl_learning.mistakes import fixes
from learnctl_learning.mistakes.shell import invocations
from learnctl_learning.signals import corrections, preferences, requests, workflows
from learnctl_learning.signals.signal import (
    HABITS,
    SESSIONS_FOR_A_HABIT,
    Group,
    Signal,
    grouped,
    sighting,
)
from learnctl_learning.text import clip, one_line
from learnctl_learning.transcripts.steps import Step

_QUOTE_LIMIT = 300
_CONTEXT_LIMIT = 160

Successes = dict[tuple[str, str, str], float]
"""When a command last worked, by its head, its form and the session."""


class Trail(Struct, omit_defaults=True):
    """What one step of a transcript leaves for the next."""

    last_act: str = ""
    interrupted: bool = False
    undecided: Signal | None = None
    """A message that the agent's reply may yet show to be a correction."""
    failures: list[fixes.OpenFailure] = []
    recent: list[str] = []
    chosen: set[str] = set()


class Found(Struct):
    signals: list[Signal] = []
    successes: Successes = {}


def detect(trail: Trail, steps: Iterable[Step]) -> Found:
    """What the next steps of one transcript show. `trail` is updated."""
    found = Found()
    for step in steps:
        if step.kind == "tool":
            _tool(trail, step, found)
        elif step.kind == "prose":
            _prose(trail, step, found)
        elif step.kind == "interrupt":
            trail.interrupted = True
        else:
            _spoken(trail, step, found)
    return found


def noteworthy(
    signals: Iterable[Signal], sessions: Mapping[tuple[str, str], int] | None = None
) -> list[Group]:
    """The signals that one project's sightings amount to, the most repeated first.

    If these are not all its sightings, `sessions` says in how many each kind and key was seen.
    """
    groups = grouped(signal for signal in signals if signal.kind != "failure")
    if sessions is None:
        sessions = {(group.latest.kind, group.latest.key): len(group.sessions) for group in groups}
    tools = {key: number for (kind, key), number in sessions.items() if kind == "preference"}
    preferred = preferences.consistent(tools)
    kept, routines = [], []
    for group in groups:
        kind, key = group.latest.kind, group.latest.key
        if kind in HABITS and sessions.get((kind, key), 0) < SESSIONS_FOR_A_HABIT:
            continue
        if kind == "workflow":
            routines.append(group)
        elif kind != "preference" or key in preferred:
            kept.append(group)
    return sorted(kept + workflows.distinct(routines), key=lambda group: -len(group.sessions))


def _tool(trail: Trail, step: Step, found: Found) -> None:
    trail.last_act = f"{step.tool}: {step.text[: 2 * _CONTEXT_LIMIT]}" if step.text else step.tool
    trail.interrupted = step.outcome == "rejected"
    if trail.failures or step.outcome != "ok":
        found.signals += fixes.follow(trail.failures, step)
    if step.tool != "Bash" or step.outcome != "ok":
        return
    calls = invocations(step.text)
    found.signals += workflows.follow(trail.recent, step, calls)
    found.signals += preferences.choices(trail.chosen, step, calls)
    for call in calls:
        if not (call.sets_up or call.piped or call.ending in ("||", "&")):
            for form in fixes.forms(calls, call, unguarded=step.unguarded, cwd=step.cwd):
                found.successes[call.head, form, step.session] = step.at


def _prose(trail: Trail, step: Step, found: Found) -> None:
    if (message := trail.undecided) is not None:
        trail.undecided = None
        message.weight += corrections.owning_up(step.text)
        if message.weight >= corrections.THRESHOLD:
            found.signals.append(_keyed(message))
    trail.last_act = f"said: {step.text[: 2 * _CONTEXT_LIMIT]}"


def _keyed(correction: Signal) -> Signal:
    correction.key = corrections.key(correction.summary)
    return correction


def _spoken(trail: Trail, step: Step, found: Found) -> None:
    trail.undecided = None
    weight = 0.0
    if trail.last_act and (words := step.text or step.output):
        weight = corrections.weight(step, interrupted=trail.interrupted)
        quote = clip(one_line(words), _QUOTE_LIMIT)
        context = clip(one_line(trail.last_act), _CONTEXT_LIMIT)
        message = sighting("correction", step, "", quote, context)
        message.weight = weight
        if weight >= corrections.THRESHOLD:
            found.signals.append(_keyed(message))
        else:
            trail.undecided = message
    trail.interrupted = False
    if step.kind in ("prompt", "queued") and weight < corrections.CLEAR:
        found.signals += requests.asked(step)
