"""Following each failure through the agent's next calls.

Rules that this module keeps:

- Nothing that follows a refusal by a hook, a permission rule or a policy is noted. So the way
  round a refusal is never a cure, and is never shown to a model as one.
- What is found depends on the steps alone, not on where reading stopped in between.
- A command that worked is parsed only while a failure is being followed.
"""

from collections.abc import Iterable

from msgspec import Struct

from learnctl_learning.hosts.refusals import was_cancelled
from learnctl_learning.mistakes import calls
from learnctl_learning.mistakes.cures import cures
from learnctl_learning.mistakes.failure import Failure, Sequel
from learnctl_learning.mistakes.failures import failure_in
from learnctl_learning.repositories.place import Place
from learnctl_learning.steps import errors
from learnctl_learning.steps.steps import EDITS, Step

_CALLS_FOLLOWED = 12
_SEQUELS_KEPT = 5


class Found(Struct):
    failures: dict[tuple[str, str], Failure] = {}
    """Those that are new or have changed, by their record and key."""
    cured: list[tuple[Step, Failure]] = []
    """Each step that got past a failed command by changing it."""
    successes: dict[tuple[str, str], float] = {}
    """When each program last worked, alone and with each of its plain words, and each path."""


def follow(followed: list[Failure], steps: Iterable[Step], place: Place) -> Found:
    """Take in one agent's next steps. `followed` holds its recent failures, and is updated."""
    found = Found()
    for step in (step for step in steps if step.kind == "tool"):
        worked = step.outcome == "ok"
        new = None if worked else failure_in(step, place)
        refused = not worked and _is_refusal(step, new)
        if worked and step.tool == "Bash":
            found.successes |= dict.fromkeys(
                calls.what_worked(calls.call_of(step).command), step.at
            )
        elif worked and (path := calls.path_of(calls.call_of(step), place)):
            found.successes["", path] = step.at
        if new:  # a call that is read again, as from an archived file, is not its own sequel
            followed[:] = [
                each for each in followed if (each.uuid, each.key) != (new.uuid, new.key)
            ]
        for failure in (each for each in followed if each.at <= step.at):
            found.failures[failure.uuid, failure.key] = failure
            if refused:
                failure.calls_left = 0
                continue
            _take_sequel(failure, step, place, found)
            if new and new.key == failure.key:
                failure.wasted += 1
                failure.calls_left, failure.edited, new = _CALLS_FOLLOWED, False, None
        if new:
            found.failures[new.uuid, new.key] = new
            new.calls_left = 0 if refused else _CALLS_FOLLOWED
            followed.append(new)
        if followed:
            followed[:] = [each for each in followed if each.calls_left]
    return found


def _is_refusal(step: Step, failure: Failure | None) -> bool:
    if step.refused:
        return not was_cancelled(step.output)
    return bool(failure and failure.refused_by) or errors.tells_of_a_refusal(step.output)


def _take_sequel(failure: Failure, step: Step, place: Place, found: Found) -> None:
    worked = step.outcome == "ok"
    failure.calls_left -= 1
    differences = cures(failure, step, place) if worked and not failure.worked else None
    if differences is not None:
        failure.cures, failure.worked = differences, calls.quoted(step, place)
        failure.worked_uuid, failure.worked_at = step.uuid, step.at
        unchanged = failure.is_about_a_path or failure.call in failure.worked
        failure.passed = not differences and (unchanged or failure.edited)
        if differences and failure.cause == "no_program" and not differences[0].portable:
            failure.of_machine = False
        if failure.was_put_right and failure.tool == "Bash":
            found.cured.append((step, failure))
    failure.edited |= step.tool in EDITS
    if len(failure.sequels) < _SEQUELS_KEPT:
        failure.sequels.append(Sequel(step.tool, calls.quoted(step, place), worked))
    elif failure.worked:
        failure.calls_left = 0
