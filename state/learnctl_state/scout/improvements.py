"""An update of a skill, in a form that a proposal can keep and stage again when it goes stale."""

from msgspec import Struct

from learnctl_learning.skills.authoring import Addition
from learnctl_state.history.changes import Changes
from learnctl_state.projects.projects import Projects
from learnctl_state.skills import forks, inventory
from learnctl_state.skills.inventory import Skill


class Improvement(Struct, frozen=True):
    reach: str
    """The project in which it holds, or `global`."""
    addition: Addition
    description: str

    def stage(self, changes: Changes, skill: Skill) -> None:
        if self.addition.text:
            forks.improve(changes, skill, self.addition, self.reach)
        if self.description:
            forks.describe(changes, skill, self.description)

    def stage_again(self, changes: Changes, project: str, name: str) -> None:
        """On the skill that has the name now."""
        skills = inventory.inventory(changes.store, Projects(changes.store).get(project), {name})
        self.stage(changes, inventory.find(skills, name))
