"""What a team shares, as an item."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature
from learnctl_daemon.item import WAITING, Item, Kind
from learnctl_daemon.team.delivery import offered, top_of
from learnctl_learning.items import ItemId
from learnctl_learning.search.query import Query
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.outcomes import Explanation
from learnctl_state.history.changes import Changes
from learnctl_state.team import approvals, repository
from learnctl_state.team.offers import Offer

_WHY_NOT = {"accepted": "", "waiting": WAITING, "had": "you have the same"}


@dataclass
class TeamItem(Item):
    offer: Offer
    top: Path

    def explain(self) -> Explanation:
        offer = self.offer
        commit = repository.last_commit(self.top, offer.path)
        source = f"commit {commit}" if commit else "which is not committed as it is"
        approval = approvals.path_of(self.core.store, self.id.project, offer.item.digest)
        found = self._explanation([f"It comes from {offer.path}, {source}."], [], [approval])
        found.path = str(self.top / offer.path)
        return found

    def searched(self, query: Query) -> tuple[str, str]:
        """Only what was accepted is found: the agent searches too, and the rest is outside text."""
        return "" if self.why_not else f"{self.text} {self.offer.item.gist}", self.text

    def archive(self, changes: Changes) -> None:
        approvals.reject(changes, self.id.project, self.offer.item)

    def _cannot(self, done: str) -> Refusal:
        return Refusal(
            f"The team shares that in {self.offer.path}.",
            f"`learnctl share --reject {self.id.name}` ends it for you, and `--remove` for all.",
        )


def _listed(core: Core, scope: Scope) -> Iterator[TeamItem]:
    cwd = "" if scope.all or scope.project else scope.cwd
    for project in core.scope_projects(scope):
        for offer in offered(core, project, cwd):
            item, label = ItemId.of("shared", project.id, offer.id), f"shared {offer.item.kind}"
            why_not = offer.conflict or _WHY_NOT.get(offer.state, offer.state)
            yield TeamItem(core, item, offer.item.line, why_not, label, offer, top_of(project, cwd))


def _named(core: Core, scope: Scope, name: str) -> Iterator[Item]:
    return (each for each in _listed(core, scope) if name in each.offer.names)


FEATURE = Feature(kind=Kind("shared", _listed, _named))
