"""A guard as an item."""

from collections.abc import Iterator
from dataclasses import dataclass

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature
from learnctl_daemon.item import Item, Kind
from learnctl_learning.items import ItemId
from learnctl_learning.search.query import Query
from learnctl_learning.words import Words
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.outcomes import Explanation
from learnctl_protocol.messages.remember import Remembered
from learnctl_state.files import read_state
from learnctl_state.guards import guards, views
from learnctl_state.guards.guards import Kept
from learnctl_state.history import snapshots
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import evidence, lessons
from learnctl_state.target import Target


@dataclass
class GuardItem(Item):
    stored: Kept

    def explain(self) -> Explanation:
        store, (project, _, guard, path) = self.core.store, self.stored
        source = lessons.get(store, project, guard.lesson)
        quotes = evidence.of(store, project, source.lesson) if source else []
        found = self._explanation(views.reasoning(store, self.stored), quotes, [path])
        found.edited_by_hand = read_state(path) != snapshots.last_left(store, path)
        return found

    def searched(self, query: Query) -> tuple[str, str]:
        text = f"{self.stored.guard.what}: {self.text}"
        return text, text

    def reword(self, changes: Changes, text: str) -> Remembered:
        try:
            return self._reworded(guards.reword(changes, self.stored, text))
        except ValueError as error:
            raise Refusal(f"That is no message for a guard: {error}.") from None

    def archive(self, changes: Changes) -> None:
        guards.archive(changes, self.stored)

    def to_forget(self) -> Target:
        """Its file and all earlier versions of it. Its lesson stays."""
        project, name, guard, path = self.stored
        return Target(
            echoes=Words([guard.what]),
            paths={path},
            fingerprints={guards.mark(project, guard)},
            named=[f"the guard {name}"],
        )


def item_of(core: Core, kept: Kept) -> Item:
    item = ItemId.of("guard", kept.project, kept.id)
    why_not = guards.why_not(core.store, kept, kept.project)
    return GuardItem(core, item, kept.guard.line, why_not, "guard", kept)


def _listed(core: Core, scope: Scope) -> Iterator[Item]:
    return (item_of(core, kept) for kept in guards.listed(core.store, core.scope_ids(scope)))


FEATURE = Feature(kind=Kind("guard", _listed))
