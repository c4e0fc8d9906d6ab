"""A project's lessons as documents, and what a merge or a resolution does to their files."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from functools import partial

from msgspec.structs import replace

from learnctl_learning.cleanup import dates
from learnctl_learning.cleanup.checks import ARROW
from learnctl_learning.cleanup.edits import Edit, Invalid
from learnctl_learning.cleanup.units import Document, Unit
from learnctl_learning.lessons.lesson import LINE_LIMIT, RETIRED, Lesson
from learnctl_learning.text import count, fold
from learnctl_state.clock import local_day
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import evidence, lessons
from learnctl_state.lessons.lessons import Stored
from learnctl_state.store import Store

DECAYED = 0.1
"""An instinct that quiet weeks have brought down to this confidence is archived."""


def why_retire(stored: Stored) -> str:
    """Why it belongs in the archive, if it does and is not there."""
    lesson, standing = stored.lesson, stored.standing
    filed = lessons.filing(stored.path)
    if (filed and filed.archived) or lesson.status == "pending":
        return ""
    if lesson.status in RETIRED:
        return f"it is marked {lesson.status}"
    if standing.why_not == "expired":
        return f"it was last confirmed on {local_day(standing.last_seen)}"
    has_faded = standing.quiet_weeks and standing.confidence <= DECAYED
    if lesson.kind == "instinct" and has_faded and standing.why_not:
        return f"it was not seen in {count(standing.quiet_weeks, 'week')} of work"
    return ""


def wording(lesson: Lesson) -> str:
    return f"{lesson.trigger}{ARROW}{lesson.text}" if lesson.trigger else lesson.text


def with_dates(store: Store, stored: Stored) -> Lesson:
    """The lesson with absolute dates, counted from when it was said or else created."""
    lesson = stored.lesson
    if not (words := dates.relative(lesson.text)):
        return lesson
    quotes = evidence.of(store, stored.project, lesson)
    said = [local_day(q.at) for q in quotes if any(fold(w) in fold(q.quote) for w in words)]
    with suppress(ValueError, IndexError, OverflowError):  # there is no day to count from
        day = date.fromisoformat((said or dates.days(lesson.created))[-1])
        return replace(lesson, text=dates.absolute(lesson.text, day))
    return lesson


def documents(store: Store, project: str, active: Iterable[Stored]) -> list[Document]:
    """One document for the facts and one for the instincts, with a unit for each lesson."""
    pile = partial(Document, about="lessons", project=project, closed=True, unit_limit=LINE_LIMIT)
    found = {
        kind: pile(folder, path=str(store.folder(project) / folder))
        for kind, folder in lessons.FOLDERS.items()
    }
    for _, lesson, standing, _ in active:
        note = f"seen {local_day(standing.last_seen)}" + (", stated" if lesson.stated else "")
        found[lesson.kind].add_record(lesson.id, wording(lesson), lesson.key, note)
    return list(found.values())


def read(changes: Changes, project: str, lesson_id: str) -> Lesson | None:
    with suppress(OSError):
        return lessons.read(changes, project, lesson_id)
    return None


def holds(changes: Changes, edit: Edit) -> bool:
    now = ((u, read(changes, u.document.project, u.name)) for u in (edit.target, *edit.units))
    return all(each and (each.status, wording(each)) == ("active", u.text) for u, each in now)


def stage(changes: Changes, edits: Sequence[Edit]) -> None:
    for edit in edits:
        project = edit.target.document.project
        kept, *others = (_active(changes, unit) for unit in (edit.target, *edit.units))
        for other in others:
            if edit.kind == "merge":
                other = replace(other, status="archived", superseded_by=kept.id)
            elif edit.text:
                other = _reworded(other, edit.text)
            else:
                other = replace(other, status="superseded", superseded_by=kept.id)
            lessons.stage(changes, project, other)
        if edit.kind == "merge":
            lessons.stage(changes, project, _merged(_reworded(kept, edit.text), others))


def _active(changes: Changes, unit: Unit) -> Lesson:
    lesson = read(changes, unit.document.project, unit.name)
    if lesson is None or lesson.status != "active":
        raise Invalid(f"{unit.name} is no longer active.")
    return lesson


def _reworded(lesson: Lesson, text: str) -> Lesson:
    if lesson.trigger and ARROW in text:
        trigger, _, action = text.partition(ARROW)
        return replace(lesson, trigger=trigger, text=action)
    return replace(lesson, text=text or lesson.text)


def _merged(survivor: Lesson, others: Sequence[Lesson]) -> Lesson:
    """The survivor of a merge. It only cites the others' evidence, so `undo` can split them."""
    everyone = [survivor, *others]
    names = [*survivor.merged, *(name for other in others for name in (other.id, *other.merged))]
    return replace(
        survivor,
        merged=tuple(dict.fromkeys(names)),
        stated=any(each.stated for each in everyone),
        approved=any(each.approved for each in everyone),
        one_feature=all(each.one_feature for each in everyone),
        expires=all(each.expires for each in everyone),
        confidence=max((each.confidence for each in everyone if each.confidence), default=None),
    )
