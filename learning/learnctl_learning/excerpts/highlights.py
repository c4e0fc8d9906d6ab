"""Choosing the steps of a session that say the most, when only a few can be shown."""

from collections.abc import Collection, Sequence

from learnctl_learning.excerpts.excerpt import Detail, excerpt, exchanges, with_refusals
from learnctl_learning.steps.steps import Step

DETAIL = Detail(conclusion=160, commentary=160, command=100, failure=120, outside=0, exchange=1500)
_FRAME = len(excerpt([Step("", "", 0, "prose", "")], DETAIL))
_NEVER = 9
_SHORT_MESSAGE = 400


def highlights(steps: Sequence[Step], marked: Collection[int], budget: int) -> list[Step]:
    """The most informative steps, in order, within `budget` bytes of excerpt.

    `marked` are the ids of steps with a signal. The exchange around a correction is kept even if it
    goes over the budget.
    """
    around = exchanges(steps)
    ranked = sorted((_rank(steps, place, marked, around), place) for place in range(len(steps)))
    chosen, shown = [], set()
    for rank, place in ranked:
        if rank == _NEVER or budget < 0:
            break
        if (text := steps[place].text) in shown:
            continue
        size = len(excerpt([steps[place]], DETAIL).encode()) - _FRAME
        if steps[place].spoken and rank and size > max(budget, _SHORT_MESSAGE):
            continue  # a message is shown whole or not at all
        shown.add(text)
        budget -= size
        chosen.append(place)
    return with_refusals([steps[place] for place in chosen], steps)


def _rank(
    steps: Sequence[Step], place: int, marked: Collection[int], around: Sequence[Step]
) -> int:
    step = steps[place]
    before = steps[place - 1] if place else None
    after = steps[place + 1] if place + 1 < len(steps) else None
    concludes = step.kind == "prose" and (after is None or after.spoken)
    recovers = step.tool == "Bash" and before is not None and before.outcome == "error"
    if step.id in marked:
        return 0 if step.spoken else 2
    if step in around or (step.spoken and after in around):
        return 1
    if before is None or (concludes and after is None):
        return 1
    if (after and after.id in marked) or (before.id in marked and step.kind == "prose"):
        return 3
    if step.spoken:
        return 4
    if step.outcome not in ("", "ok") or recovers:
        return 5
    return 6 if concludes else 7 if step.tool == "Bash" else _NEVER
