"""What can be proposed for a skill."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from learnctl_learning.items import ItemId
from learnctl_learning.skills.authoring import Added, Addition, Kind
from learnctl_learning.trials.cases import Case
from learnctl_state.files import read_text
from learnctl_state.history.changes import Changes
from learnctl_state.hosts.said_elsewhere import all_said
from learnctl_state.projects.projects import Projects
from learnctl_state.proposals.intent import Intent
from learnctl_state.skills import additions, forks, inventory, library, suites


class AddSkill(Intent, frozen=True, tag="add_skill"):
    """A learned skill, command or agent. If its name has been taken since, it is not renewed."""

    renewable: ClassVar[bool] = False
    skill: str
    kind: Kind
    description: str
    steps: Sequence[str]
    cases: Sequence[Case] = ()

    def stage(self, changes: Changes, project: str) -> None:
        made = library.create(changes, project, self.kind, self.skill, self.description, self.steps)
        suites.stage(changes, project, made.name, self.cases)

    def item(self, project: str) -> ItemId:
        return ItemId.of("skill", project, self.skill)


class ImproveSkill(Intent, frozen=True, tag="improve_skill"):
    """It is staged on whichever skill has the name at the time."""

    skill: str
    reach: str
    """The project in which it holds, or `global`."""
    addition: Addition
    description: str
    cases: Sequence[Case] = ()

    def stage(self, changes: Changes, project: str) -> None:
        store = changes.store
        found = inventory.inventory(store, Projects(store).get(project), {self.skill})
        skill = inventory.find(found, self.skill)
        if self.addition.text:
            forks.improve(changes, skill, self.addition, self.reach)
        if self.description:
            forks.describe(changes, skill, self.description)
        suites.stage(changes, self.reach, skill.name, self.cases, self.addition.title)

    def item(self, project: str) -> ItemId:
        return ItemId.of("skill", project, self.skill)


class RemoveAddition(Intent, frozen=True, tag="remove_addition"):
    skill: str
    file: str
    """Within the project's part of the library."""
    section: str
    said_in: str = ""
    """The instruction file that says the same, if that is why."""

    def stage(self, changes: Changes, project: str) -> None:
        additions.remove(changes, project, self.file, self.section)

    def is_moot(self) -> bool:
        words = Added("", self.section).words
        return bool(self.said_in) and not all_said(read_text(Path(self.said_in)), words)

    def item(self, project: str) -> ItemId:
        return ItemId.of("skill", project, self.skill)
