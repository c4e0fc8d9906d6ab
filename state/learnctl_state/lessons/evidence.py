"""The verified quotes for and against a lesson. They outlive the turns that they came from."""

from collections.abc import Iterable

from learnctl_learning.lessons.lesson import Lesson
from learnctl_learning.transcripts.evidence import Evidence
from learnctl_state.store import Store


def add(
    store: Store, project: str, item: str, evidence: Iterable[Evidence], *, against: bool = False
) -> None:
    store.db.run_many(
        "INSERT OR IGNORE INTO evidence VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (project, item, against, e.quote, e.speaker, e.session, e.uuid, e.at, e.branch)
            for e in evidence
        ),
    )


def owners(project: str, lesson: Lesson) -> list[tuple[str, str]]:
    """The project and id of a lesson, and of each lesson that was merged into it."""
    merged = (name.rpartition("/") for name in lesson.merged)
    return [(project, lesson.id), *((other or project, item) for other, _, item in merged)]


def of(store: Store, project: str, lesson: Lesson, *, against: bool = False) -> list[Evidence]:
    """The oldest first."""
    sql = "SELECT * FROM evidence WHERE project = ? AND item = ? AND against = ?"
    found = {
        item
        for owner in owners(project, lesson)
        for item in store.db.rows(Evidence, sql, *owner, against)
    }
    return sorted(found, key=lambda item: (item.at, item.quote))
