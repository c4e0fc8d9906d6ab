"""Steps in, sightings out.

Rules that this module keeps:

- The sightings depend on the steps alone, not on where reading stopped in between: all that must
  carry over is in `Trail`, which stays small.
- There is no correction before the agent has done something.
"""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from learnctl_learning.signals import corrections, preferences, requests, workflows
from learnctl_learning.signals.programs import invocations
from learnctl_learning.signals.signal import (
    HABITS,
    SESSIONS_FOR_A_HABIT,
    Group,
    Signal,
    grouped,
    sighting,
)
from learnctl_learning.steps.steps import Step
from learnctl_learning.text import clip, one_line

_QUOTE_LIMIT = 300
_CONTEXT_LIMIT = 160


class Trail(Struct, omit_defaults=True):
    """What one step of a transcript leaves for the next."""

    last_act: str = ""
    interrupted: bool = False
    undecided: Signal | None = None
    """A message that the agent's reply may yet show to be a correction."""
    recent: list[str] = []
    chosen: set[str] = set()


def detect(trail: Trail, steps: Iterable[Step], *, habits: bool = True) -> list[Signal]:
    """What the next steps of one transcript show. `trail` is updated.

    Without `habits` it looks only for corrections, which takes half the time.
    """
    found: list[Signal] = []
    for step in steps:
        if step.kind == "tool":
            _tool(trail, step, found, habits)
        elif step.kind == "prose":
            _prose(trail, step, found)
        elif step.kind == "interrupt":
            trail.interrupted = True
        else:
            _spoken(trail, step, found, habits)
    return found


def noteworthy(
    signals: Iterable[Signal], sessions: Mapping[tuple[str, str], int] | None = None
) -> list[Group]:
    """The signals that one project's sightings amount to, the most repeated first.

    If these are not all its sightings, `sessions` says in how many each kind and key was seen.
    """
    groups = grouped(signals)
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


def _tool(trail: Trail, step: Step, found: list[Signal], habits: bool) -> None:
    trail.last_act = f"{step.tool}: {step.text[: 2 * _CONTEXT_LIMIT]}" if step.text else step.tool
    trail.interrupted = step.outcome == "rejected"
    if habits and step.tool == "Bash" and step.outcome == "ok":
        calls = invocations(step.call.command if step.call else step.text)
        found += workflows.follow(trail.recent, step, calls)
        found += preferences.choices(trail.chosen, step, calls)


def _prose(trail: Trail, step: Step, found: list[Signal]) -> None:
    if (message := trail.undecided) is not None:
        trail.undecided = None
        message.weight += corrections.admission(step.text)
        if message.weight >= corrections.THRESHOLD:
            found.append(_keyed(message))
    trail.last_act = f"said: {step.text[: 2 * _CONTEXT_LIMIT]}"


def _keyed(correction: Signal) -> Signal:
    correction.key = corrections.key(correction.summary)
    return correction


def _spoken(trail: Trail, step: Step, found: list[Signal], habits: bool) -> None:
    trail.undecided = None
    weight = 0.0
    if trail.last_act and (words := step.text or step.output):
        weight = corrections.weight(step, interrupted=trail.interrupted)
        quote = clip(one_line(words), _QUOTE_LIMIT)
        context = clip(one_line(trail.last_act), _CONTEXT_LIMIT)
        message = sighting("correction", step, "", quote, context)
        message.weight = weight
        if weight >= corrections.THRESHOLD:
            found.append(_keyed(message))
        else:
            trail.undecided = message
    trail.interrupted = False
    if habits and step.kind in ("prompt", "queued") and weight < corrections.CLEAR:
        found += requests.asked(step)
