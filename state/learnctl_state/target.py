"""What a `forget` is aimed at, and what goes with it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from learnctl_learning.items import ItemId
from learnctl_learning.lessons.lesson import Lesson
from learnctl_learning.words import Words


@dataclass
class Target:
    words: Words = field(default_factory=Words)
    """They go from everything."""
    quotes: Words = field(default_factory=Words)
    """They go from everything but other lessons and skills."""
    echoes: Words = field(default_factory=Words)
    """They go from logs, proposals and the history of changes."""
    session: str = ""
    also: Callable[[], None] = lambda: None
    """Deletes what only the item's own subject knows of."""
    failure: str = ""
    """The key of a mistake, by which a shared copy of it is known."""
    items: set[ItemId] = field(default_factory=set)
    """Lessons, drafts and mistakes, as evidence and deliveries name them."""
    paths: set[Path] = field(default_factory=set)
    """Library files that go whole, with their earlier versions."""
    records: set[str] = field(default_factory=set)
    fingerprints: set[str] = field(default_factory=set)
    named: list[str] = field(default_factory=list)
    """What goes whole, for the person who is asked."""
    lesson: Lesson | None = None
    """The one that was asked for by its id."""
    kept: set[Path] = field(default_factory=set)
    """Library files and folders that owe nothing to that lesson, whatever words they have."""
    spared: set[ItemId] = field(default_factory=set)
    """The lessons among those."""

    clear: set[str] = field(default_factory=set)
    """Lesson files that have nothing of it, and need no second look."""

    def reaches(self, project: str) -> bool:
        """A project's lesson is forgotten there. Other projects may well have the same words."""
        if self.lesson is None or project == "global":
            return True
        return any(item.project in (project, "global") for item in self.items)

    def keeps(self, path: Path) -> bool:
        if not self.kept or path in self.paths:
            return False
        return not self.kept.isdisjoint((path, *path.parents))

    def cited_by(self, project: str, lesson: Lesson) -> set[str]:
        """Which of the ids in another lesson's header are those of lessons that go."""
        cited = (*lesson.merged, lesson.superseded_by)
        return {name for name in cited if ItemId.cited(name, project) in self.items}
