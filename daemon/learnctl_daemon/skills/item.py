"""A skill as an item."""

from collections.abc import Iterable
from dataclasses import dataclass

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature
from learnctl_daemon.item import Item, Kind
from learnctl_daemon.skills.serving import anchored
from learnctl_learning.items import ItemId
from learnctl_learning.redaction import redact
from learnctl_learning.search.query import Query
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.outcomes import Explanation
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.proposals import proposals
from learnctl_state.skills import additions, inventory, library
from learnctl_state.skills.inventory import Skill
from learnctl_state.skills.provenance import Place


@dataclass
class SkillItem(Item):
    skill: Skill
    project: str
    """The project that it is seen from, whose additions it has."""
    instead = "Edit its file, or use `learnctl skills`. `forget --matching` removes some words."

    def explain(self) -> Explanation:
        store, skill = self.core.store, self.skill
        paths = [skill.place.main, Place(store.folder(self.project), skill.name).additions]
        made = operations.touching(store, paths)
        applied = {mark for each in made if not each.undone_by for mark in each.fingerprints}
        quotes = [
            quote
            for each in proposals.offered(store, [self.project, "global"])
            if each.fingerprint in applied and each.skill == skill.name
            for quote in each.evidence
        ]
        added = enumerate(additions.of(store, skill, [self.project]), 1)
        found = self._explanation(
            (f"Addition {n}: {a.added.title}" for n, a in added), quotes, paths
        )
        found.path = str(skill.main)
        return found

    def searched(self, query: Query) -> tuple[str, str]:
        """A body would match by chance, so it counts only if it has the whole phrase."""
        text = f"{self.skill.name}: {self.skill.description}"
        if not query.match(text):
            body = inventory.effective_text(self.core.store, self.skill, self.project)
            text = body if "" in query.match(body) else ""
        return text, query.snippet(redact(text)) if text else ""

    def archive(self, changes: Changes) -> None:
        library.archive(changes, self.skill)


def _listed(core: Core, scope: Scope) -> Iterable[Item]:
    """A skill that several projects see is given once, and again where a project added to it."""
    found: dict[tuple[str, str], Item] = {}
    first, *others = (anchored(core, each) for each in core.scope_projects(scope))
    for project in (first, *(others if scope.all else ())):
        for skill in inventory.particular(core.store, project, shared=project is first):
            added = inventory.project_additions(core.store, skill, project.id)
            if skill.state in ("active", "quarantined"):
                item = ItemId.of("skill", skill.scope, skill.name)
                text = skill.description or skill.name
                found.setdefault(
                    (project.id if added else skill.scope, skill.name),
                    SkillItem(core, item, text, skill.reason, "skill", skill, project.id),
                )
    return found.values()


FEATURE = Feature(kind=Kind("skill", _listed))
