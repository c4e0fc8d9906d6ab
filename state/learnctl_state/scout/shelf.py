"""The skills that the scout knows of in one project."""

from dataclasses import dataclass, replace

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
class Found:
    in_use: list[tuple[Skill, Entry]]
    archived: list[str]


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


def look(store: Store, project: Project) -> Found:
    """The skills on disk: those in use, and those in the archive."""
    in_use = [
        (skill, Entry(skill.name, skill.kind, skill.description, frozenset(skill.aliases)))
        for skill in inventory.inventory(store, project)
        if skill.state in ("active", "quarantined") and not skill.name.startswith(_OWN)
    ]
    gone = (skill for skill in inventory.archived(store, project) if not skill.forked)
    return Found(in_use, [offer(skill.kind, skill.name) + skill.description for skill in gone])


def shelve(store: Store, project: str, found: Found) -> Shelf:
    """Adds to the skills on disk how often each was used, and what was offered before."""
    skills: dict[str, Skill] = {}
    entries = []
    for skill, entry in found.in_use:
        if skills.setdefault(skill.name, skill) is skill:
            entries.append(replace(entry, uses=usage.of(store, skill).uses))
    earlier = proposals.offered(store, [project, GLOBAL.id])
    offered = [each.title for each in earlier if each.kind == "skill"]
    waiting = {
        each.id: each.latest
        for each in proposals.queued(store, [project])
        if each.latest.actor == "scout" and isinstance(each.latest.intent, ImproveSkill)
    }
    return Shelf(skills, Catalogue(entries, [*found.archived, *offered]), waiting)
