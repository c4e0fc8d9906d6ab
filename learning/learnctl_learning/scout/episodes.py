"""The passage around a lead: what was asked, which commands ran, and what was said next.

A procedure is in its commands, so these are kept where `highlights` would keep the talk.
"""

from collections.abc import Sequence

from learnctl_learning.excerpts.excerpt import Detail, with_refusals
from learnctl_learning.signals.programs import invocations
from learnctl_learning.steps.steps import Step

DETAIL = Detail(conclusion=160, commentary=160, command=200, failure=140, outside=0)


def episode(steps: Sequence[Step], mark: int, budget: int) -> list[Step]:
    """Of one session's steps, those from the message before `mark` to the message after it.

    The messages and any skill's start are always kept, and then the nearest of the rest, in about
    `budget` bytes.
    """
    place = next((i for i, step in enumerate(steps) if step.id == mark), None)
    if place is None:
        return []
    start = next((i for i in reversed(range(place)) if steps[i].spoken), 0)
    end = next((i for i in range(place + 1, len(steps)) if steps[i].spoken), len(steps) - 1)
    chosen, seen = {}, set()
    for i in sorted(range(start, end + 1), key=lambda i: abs(i - place)):
        step = steps[i]
        concludes = i + 1 == len(steps) or steps[i + 1].spoken
        if i == place or step.tool == "Skill" or step.spoken:
            chosen[i] = step
        elif budget > 0 and (step.text, step.outcome) not in seen and _matters(step, concludes):
            seen.add((step.text, step.outcome))
            shown = step.text[: DETAIL.command] + step.output[: DETAIL.failure]
            budget -= len(shown.encode())
            chosen[i] = step
    return with_refusals([*chosen.values()], steps)


def _matters(step: Step, concludes: bool) -> bool:
    if step.kind == "prose":
        return concludes
    if step.tool == "Bash":
        return step.outcome != "ok" or not all(call.looks for call in invocations(step.text))
    return step.kind == "interrupt" or step.outcome == "rejected"
