"""The skills that the scout knows of in one project."""

from dataclasses import dataclass

from learnctl_learning.scout.catalogue import Catalogue, Entry
from learnctl_learning.scout.duplicates import offer
from learnctl_state.proposals import proposals
from learnctl_state.proposals.suggestion import Suggestion
from learnctl_state.repositories.resolver import GLOBAL, Project
from learnctl_state.skills import inventory, usage
from learnctl_state.skills.intents import ImproveSkill
from learnctl_state.skills.inventory import Skill
from learnctl_state.store import Store

_OWN = "learnctl:"  # the plugin's skills are replaced by every install


@dataclass(frozen=True)
class Shelf:
    skills: dict[str, Skill]
    catalogue: Catalogue
    waiting: dict[int, Suggestion]
    """By proposal number, the scout's additions that wait and that the person has not edited."""

    def waiting_for(self, name: str) -> dict[int, str]:
        """The text of each for one skill."""
        return {
            number: f"{each.intent.addition.title}\n{each.intent.addition.text}"
            for number, each in self.waiting.items()
            if isinstance(each.intent, ImproveSkill) and each.skill == name
        }


def read(store: Store, project: Project) -> Shelf:
    """With how often each was used, and what was offered before. Call it in a thread."""
    skills: dict[str, Skill] = {}
    for skill in inventory.inventory(store, project):
        if skill.state in ("active", "quarantined") and not skill.name.startswith(_OWN):
            skills.setdefault(skill.name, skill)
    entries = [
        Entry(s.name, s.kind, s.description, frozenset(s.aliases), usage.of(store, s).uses)
        for s in skills.values()
    ]
    gone = (skill for skill in inventory.archived(store, project) if not skill.forked)
    offered = [offer(skill.kind, skill.name) + skill.description for skill in gone]
    earlier = proposals.offered(store, [project.id, GLOBAL.id])
    offered += [each.title for each in earlier if each.kind == "skill"]
    waiting = {
        each.id: each.latest
        for each in proposals.queued(store, [project.id])
        if each.latest.actor == "scout" and isinstance(each.latest.intent, ImproveSkill)
    }
    return Shelf(skills, Catalogue(entries, offered), waiting)
