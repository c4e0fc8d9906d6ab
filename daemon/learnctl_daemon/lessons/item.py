"""A lesson as an item."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature
from learnctl_daemon.item import Item, Kind
from learnctl_learning.lessons import confidence
from learnctl_learning.search.query import Query
from learnctl_learning.text import count
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.outcomes import Explanation
from learnctl_protocol.messages.remember import Remembered
from learnctl_state.files import read_state
from learnctl_state.forgetting import aiming
from learnctl_state.history import snapshots
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import deliveries, evidence, lessons, stating
from learnctl_state.lessons.lessons import Stored
from learnctl_state.lessons.remembered import Statement
from learnctl_state.outcomes.lessons import overturned_by
from learnctl_state.review import promotion
from learnctl_state.store import Store
from learnctl_state.target import Target


@dataclass
class LessonItem(Item):
    stored: Stored

    def explain(self) -> Explanation:
        store, (project, lesson, standing, _) = self.core.store, self.stored
        heir = overturned_by(store, self.stored)
        against = evidence.of(store, project, lesson, against=True)
        if heir:
            against += evidence.of(store, project, heir.lesson)[:1]
        quotes = sorted(
            {*evidence.of(store, project, lesson), *against}, key=lambda q: (q.at, q.quote)
        )
        owners = evidence.owners(project, lesson)
        paths = [self.stored.path, *(p for each in owners for p in lessons.paths_of(store, *each))]

        found = self._explanation(_reasoning(self.stored), quotes, paths)
        for shown, quote in zip(found.evidence, quotes, strict=True):
            shown.against = quote in against
        for change in found.changes:
            change.effect = _effect(store, change.operation, paths)
        found.confidence, found.stated = standing.confidence, lesson.stated
        found.deliveries = deliveries.of(store, owners)
        found.edited_by_hand = read_state(paths[0]) != snapshots.last_left(store, paths[0])
        return found

    def searched(self, query: Query) -> tuple[str, str]:
        lesson = self.stored.lesson
        return f"{lesson.trigger} {lesson.text} {lesson.key} {lesson.id}", self.text

    def reword(self, changes: Changes, text: str) -> Remembered:
        """The new words are a lesson of their own, which supersedes this one."""
        said = Statement(text, "", self.core.clock())
        project = self.core.projects.get(self.id.project)
        return stating.stage(changes, project, said, old=self.stored)

    def move(self, changes: Changes, to: str | None) -> str:
        return promotion.stage(changes, self.core.config.settings, self.id, to)

    def to_forget(self) -> Target:
        return aiming.of_lesson(self.core.store, self.stored)


def _items(core: Core, found: Iterable[Stored | None]) -> Iterator[Item]:
    for each in filter(None, found):
        lesson = each.lesson
        yield LessonItem(core, each.item, lesson.line, each.standing.why_not, lesson.kind, each)


def _listed(core: Core, scope: Scope) -> Iterator[Item]:
    return _items(core, lessons.listed(core.store, core.scope_ids(scope)))


def _named(core: Core, scope: Scope, name: str) -> Iterator[Item]:
    return _items(
        core, (lessons.named(core.store, each.id, name) for each in core.scope_projects(scope))
    )


def _sifted(core: Core, scope: Scope, query: Query) -> Iterator[Item]:
    return _items(core, lessons.sifted(core.store, core.scope_ids(scope), query.spellings))


def _reasoning(stored: Stored) -> Iterator[str]:
    lesson, standing = stored.lesson, stored.standing
    seen = confidence.tier(standing.sightings)
    if standing.unheeded:
        yield (
            f"It is not working: you said it in {count(standing.unheeded, 'session')} after the"
            " agent had been told. So it is told again when a prompt bears on it, and a guard is"
            " tried for it."
        )
    if standing.said > 1:
        yield f"You said it in {standing.said} sessions, which sets its place in the briefing."
    if lesson.approved:
        yield "You approved it, so it is delivered whatever its confidence."
    if lesson.one_feature and standing.tentative:
        yield "It is about one feature, so it is recalled only when a prompt bears on it."
    if lesson.stated:
        yield "You said it outright, so it needs no more sightings and does not decay."
    elif standing.sightings:
        yield f"Seen in {count(standing.sightings, 'session')}, which gives {seen:.2f}."
        if standing.base > seen:
            yield f"Its file starts it at {standing.base:.2f}, which is higher."
    else:
        starts = "it starts" if lesson.confidence is None else "its file starts it"
        yield f"Not seen in any session, and {starts} at {standing.base:.2f}."
    if number := standing.contradictions:
        lost = number * confidence.CONTRADICTION
        yield f"Contradicted in {count(number, 'session')}, which takes off {lost:.2f}."
    if number := standing.quiet_weeks:
        lost = number * confidence.QUIET_WEEK
        yield f"Not seen in {count(number, 'active week')}, which takes off {lost:.2f}."
    if standing.narrow:
        yield "Its trigger is narrow, so it is left to recall when there are many such."
    if lesson.kind == "instinct" and not lesson.stated:
        yield (
            f"Such a lesson is told from {confidence.THRESHOLD:.2f}. One that you said is"
            " recalled after one session, and briefed after two."
        )
    elif not lesson.stated:
        yield "For this lesson, confidence only sets the rank."
    if lesson.expires:
        yield f"A note on the environment lapses after {confidence.EXPIRY_DAYS} days unseen."
    if lesson.superseded_by:
        yield f"It was replaced by {lesson.superseded_by}."


def _effect(store: Store, operation: int, paths: Sequence[Path]) -> str:
    """What an operation did to a lesson, in words. Empty where its summary says that better."""
    files = [each for each in snapshots.load(store, "operation", operation) if each.path in paths]
    if not all(lessons.filing(each.path) for each in files):
        return ""
    try:
        before = [lessons.parse(each.before.data, each.path) for each in files if each.before]
        after = [lessons.parse(each.after.data, each.path) for each in files if each.after]
    except ValueError:  # a person had left the file unreadable
        return ""
    match before, after:
        case [], [new]:
            return f"written as “{new.line}”"
        case [old], [new] if old.line != new.line:
            return f"reworded to “{new.line}”"
        case [old], [new] if old.status != new.status:
            return f"{old.status} → {new.status}"
    return ""


FEATURE = Feature(kind=Kind("lesson", _listed, _named, _sifted))
