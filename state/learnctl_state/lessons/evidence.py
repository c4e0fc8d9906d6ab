"""The verified quotes for and against a lesson. They outlive the turns that they came from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from learnctl_learning.excerpts.evidence import Evidence
from learnctl_learning.items import ItemId
from learnctl_learning.lessons.lesson import Lesson
from learnctl_state.history.effects import Effect
from learnctl_state.store import Store

NO_RECORD = "remember "
"""What stands for the record of a quote that came from `remember`, or straight from a hook."""


@dataclass(frozen=True)
class Cite(Effect):
    item: ItemId
    quotes: Sequence[Evidence]
    against: bool = False

    @property
    def stands_alone(self) -> bool:
        """One more sighting is no change to speak of. A contradiction takes a lesson away."""
        return self.against and bool(self.quotes)

    def tables(self, store: Store) -> Sequence[str]:
        return ["evidence"]

    def apply(self, store: Store) -> None:
        store.db.run_many(
            "INSERT OR IGNORE INTO evidence VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                (*self.item, self.against, e.quote, e.speaker, e.session, e.uuid, e.at, e.branch)
                for e in self.quotes
            ),
        )


def owners(project: str, lesson: Lesson) -> list[ItemId]:
    """A lesson, and each lesson or draft that was merged into it."""
    return [ItemId(project, lesson.id), *(ItemId.cited(name, project) for name in lesson.merged)]


def of(store: Store, project: str, lesson: Lesson, *, against: bool = False) -> list[Evidence]:
    return of_items(store, owners(project, lesson), against=against)


def of_items(store: Store, items: Iterable[ItemId], *, against: bool = False) -> list[Evidence]:
    """The oldest first."""
    sql = "SELECT * FROM evidence WHERE project = ? AND item = ? AND against = ?"
    found = {quote for item in items for quote in store.db.rows(Evidence, sql, *item, against)}
    return sorted(found, key=lambda quote: (quote.at, quote.quote))


def records(store: Store, project: str) -> set[str]:
    """The records that are quoted for anything in a project."""
    return set(store.db.column("SELECT uuid FROM evidence WHERE project = ?", project))


def sessions(store: Store) -> set[str]:
    return set(store.db.column("SELECT session FROM evidence WHERE session != ''"))


def copy_of_drafts(store: Store, source: str, target: str) -> None:
    """For drafts that move to another project. A lesson cites its evidence where that is."""
    sql = (
        "INSERT OR IGNORE INTO evidence"
        " SELECT ?2, item, against, quote, speaker, session, uuid, at, branch FROM evidence"
        " WHERE project = ?1 AND item LIKE ?3"
    )
    store.db.run(sql, source, target, ItemId.of("draft", source, "%").key)
