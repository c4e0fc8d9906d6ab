"""The one interface to all that learnctl knows: lessons, drafts, skills, mistakes, guards and
shared items. Each subject subclasses `Item` and registers a `Kind`, so that `why`, `forget`,
`search`, `promote`, `share` and `remember --replace` need know none of them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from learnctl_daemon.core import Core
from learnctl_learning.excerpts.evidence import Evidence
from learnctl_learning.items import ItemId, ItemKind
from learnctl_learning.search.query import Query
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.outcomes import Change, Explanation, Quote
from learnctl_protocol.messages.remember import Remembered
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import deliveries
from learnctl_state.target import Target

WAITING = "waiting for review"


@dataclass
class Item(ABC):
    """What a kind cannot do is refused with the reason, and with `instead` as the hint."""

    core: Core
    id: ItemId
    text: str
    why_not: str
    """Why it is not in force. It is empty if it is."""
    label: str
    """Its kind, as `why` and `search` give it."""
    instead = ""

    @property
    def is_retired(self) -> bool:
        """Whether it has been put away, so that another item with its id is meant first."""
        return self.why_not in ("archived", "promoted")

    @abstractmethod
    def explain(self) -> Explanation:
        """It runs in a thread."""

    def searched(self, query: Query) -> tuple[str, str]:
        """The text that `search` looks in, and the text that it shows."""
        return f"{self.text} {self.id.name}", self.text

    def reword(self, changes: Changes, text: str) -> Remembered:
        """Stage giving it new words."""
        raise self._cannot("reworded")

    def archive(self, changes: Changes) -> None:
        """Stage putting it away, which `undo` reverses."""
        raise self._cannot("archived")

    def move(self, changes: Changes, to: str | None) -> str:
        """Stage moving it to another home, by default its usual one. Returns that home."""
        if to != "archive":
            raise Refusal(f"{self._title} has no other home.", "`--to archive` puts it away.")
        self.archive(changes)
        return to

    def to_forget(self) -> Target:
        """What `forget` removes for good. It runs in a thread."""
        raise self._cannot("forgotten")

    def _cannot(self, done: str) -> Refusal:
        return Refusal(f"{self._title} cannot be {done} this way.", self.instead)

    @property
    def _title(self) -> str:
        return f"The {self.label} {self.id.name}"

    def _reworded(self, text: str) -> Remembered:
        return Remembered(self.id.name, self.id.project, text, f"{self.id.name} now says: {text}")

    def _explanation(
        self, reasoning: Iterable[str], quotes: Iterable[Evidence], paths: Sequence[Path]
    ) -> Explanation:
        """What all kinds have in common. The first of `paths` is the item's own file."""
        made = operations.touching(self.core.store, paths)
        return Explanation(
            id=self.id.name,
            kind=self.label,
            project=self.id.project,
            project_name=self.core.projects.get(self.id.project).name,
            text=self.text,
            why_not=self.why_not,
            reasoning=list(filter(None, reasoning)),
            evidence=[Quote(q.quote, q.speaker, q.session, q.at, q.branch) for q in quotes],
            changes=[Change(o.id, o.at, o.actor, o.summary, o.undone_by, "") for o in made],
            deliveries=deliveries.of(self.core.store, [self.id]),
            path=str(paths[0]) if paths[0].exists() else "",
        )


@dataclass(frozen=True)
class Kind:
    """How the items of one kind are found. Each function runs in a thread."""

    name: ItemKind
    listed: Callable[[Core, Scope], Iterable[Item]]
    """Those that a command in this scope sees, a project's own before the global ones."""
    named: Callable[[Core, Scope, str], Iterable[Item]] | None = None
    """Those with an id, if that takes more than to look through the list."""
    sifted: Callable[[Core, Scope, Query], Iterable[Item]] | None = None
    """Those that may match a search, if there can be too many to list."""
