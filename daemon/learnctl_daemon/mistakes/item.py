"""A mistake as an item."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature
from learnctl_daemon.item import WAITING, Item, Kind
from learnctl_learning.items import ItemId
from learnctl_learning.mistakes.mistake import Mistake
from learnctl_learning.search.query import Query
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.outcomes import Explanation
from learnctl_protocol.messages.remember import Remembered
from learnctl_state.forgetting import aiming
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import destinations
from learnctl_state.mistakes import decisions, mistakes
from learnctl_state.proposals import proposals
from learnctl_state.target import Target


@dataclass
class MistakeItem(Item):
    stored: Mistake

    def explain(self) -> Explanation:
        mistake = self.stored
        paths = decisions.paths(self.core.store, mistake)
        return self._explanation(mistakes.reasoning(mistake), mistakes.evidence(mistake), paths)

    def searched(self, query: Query) -> tuple[str, str]:
        return f"{self.text} {self.stored.example.summary} {self.stored.example.error}", self.text

    def reword(self, changes: Changes, text: str) -> Remembered:
        return self._reworded(decisions.reword(self._answering(changes), self.stored, text))

    def archive(self, changes: Changes) -> None:
        decisions.archive(self._answering(changes), self.stored)

    def move(self, changes: Changes, to: str | None) -> str:
        home, name = destinations.named(to or "claude-md"), self.id.name
        if home != "archive" and not self.stored.is_established:
            hint = f"`learnctl remember --replace {name} TEXT` gives it some."
            raise Refusal(f"{name} has no words to move.", hint)
        destinations.place(changes, self.id.project, home, destinations.Note.of(name, self.text))
        self.archive(changes)
        return home

    def to_forget(self) -> Target:
        return aiming.of_mistake(self.core.store, self.stored)

    def _answering(self, changes: Changes) -> Changes:
        """Also withdraw any proposal about this mistake, which the person has now decided."""
        target = str(decisions.path_of(changes.store, *self.id))
        if asked := proposals.open_for(changes.store, self.id.project, target):
            changes.effects.append(proposals.Withdraw(asked))
        return changes


def _item(core: Core, mistake: Mistake) -> Item:
    why_not = {"known": "", "waiting": WAITING}.get(mistake.state, mistake.state)
    return MistakeItem(
        core, ItemId(mistake.project, mistake.id), mistake.text, why_not, "fix", mistake
    )


def _listed(core: Core, scope: Scope) -> Iterable[Item]:
    """A mistake of the machine is given once, though every project has it."""
    found: dict[tuple[str, str], Item] = {}
    for project in core.scope_projects(scope):
        for each in mistakes.listed(core.store, core.settings(project), project.id):
            if each.is_established or each.example.cures:
                found.setdefault((each.project, each.id), _item(core, each))
    return found.values()


def _named(core: Core, scope: Scope, name: str) -> Iterator[Item]:
    for project in core.scope_projects(scope):
        if found := mistakes.with_id(core.store, core.settings(project), project.id, name):
            yield _item(core, found)


FEATURE = Feature(kind=Kind("mistake", _listed, _named))
