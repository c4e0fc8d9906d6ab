"""Moving lessons to global scope or to another project, together with their evidence."""

from collections.abc import Sequence
from math import fsum

from msgspec.structs import replace

from learnctl_learning.lessons.confidence import strength
from learnctl_learning.lessons.lesson import RETIRED, Lesson
from learnctl_protocol.errors import Refusal
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import evidence, lessons
from learnctl_state.lessons.lessons import Stored
from learnctl_state.store import Store

SHARED_CONFIDENCE = 0.8


def shared(store: Store) -> list[list[Stored]]:
    """The instincts that several projects are sure of, each as its copies, the surest first."""
    copies: dict[str, list[Stored]] = {}
    for stored in lessons.instincts_in_several_projects(store):
        copies.setdefault(stored.lesson.id, []).append(stored)
    return [
        group
        for group in copies.values()
        if len(group) > 1
        and round(fsum(strength(s.lesson, s.standing) for s in group) / len(group), 2)
        >= SHARED_CONFIDENCE
    ]


def make_global(changes: Changes, copies: Sequence[Stored]) -> list[Stored]:
    """Move the first copy, and those with the same words, to `global`.

    A copy with other words stays in its project. If it is an instinct, it hides the global one.
    """
    best = copies[0].lesson
    there = lessons.read(changes, "global", best.id)
    if there and there.status not in RETIRED and there.fingerprint != best.fingerprint:
        raise Refusal(
            f"A global lesson is already called {best.id}, and says something else.",
            f"Rename {copies[0].path}, or forget one of the two.",
            there.line,
        )
    moved = [copy for copy in copies if copy.lesson.fingerprint == best.fingerprint]
    for copy in moved:
        move(changes, copy, "global")
    return moved


def move(changes: Changes, stored: Stored, project: str) -> Lesson:
    """Copy a lesson to a project, or merge it with its twin there, and archive the original."""
    lesson = lessons.read(changes, stored.project, stored.lesson.id) or stored.lesson
    there = lessons.read(changes, project, lesson.id)
    sources = [owner.reference for owner in evidence.owners(stored.project, lesson)]
    if there and there.fingerprint == lesson.fingerprint:
        moved = replace(
            there,
            status=there.status if there.status == "active" else lesson.status,
            superseded_by="",
            stated=there.stated or lesson.stated,
            confidence=max(there.confidence or 0, lesson.confidence or 0) or None,
            merged=tuple(dict.fromkeys([*there.merged, *sources])),
        )
    else:
        name = lessons.free_id(changes, project, lesson.id)
        moved = replace(lesson, id=name, merged=tuple(sources))
    lessons.stage(changes, project, moved)
    lessons.stage(changes, stored.project, replace(lesson, status="archived"))
    return moved
