"""An idea as a suggestion for the library."""

from collections.abc import Callable
from typing import NamedTuple

from learnctl_learning.scout import ideas
from learnctl_learning.scout.catalogue import improvement
from learnctl_learning.scout.duplicates import offer
from learnctl_learning.scout.ideas import Creation, Idea, Update
from learnctl_learning.text import clip, fingerprint
from learnctl_learning.trials import cases
from learnctl_state.history.changes import Changes
from learnctl_state.projects.projects import Projects
from learnctl_state.proposals import submission
from learnctl_state.proposals.intent import Intent
from learnctl_state.proposals.suggestion import Suggestion
from learnctl_state.repositories.resolver import GLOBAL, Project
from learnctl_state.settings import Settings
from learnctl_state.skills import additions, library
from learnctl_state.skills.intents import AddSkill, ImproveSkill
from learnctl_state.skills.inventory import Skill


class Offer(NamedTuple):
    suggestion: Suggestion
    settings: Settings
    """Those that decide whether it waits."""


class Offers:
    def __init__(
        self, actor: str, project: Project, settings: Callable[[Project], Settings]
    ) -> None:
        self._actor, self._project, self._settings = actor, project, settings

    def create(self, changes: Changes, idea: Creation) -> Offer:
        home = GLOBAL if idea.basis.general else self._project
        name = library.free_name(changes, home.id, idea.name)
        tried_by = cases.aimed(idea.basis.cases, [name], invoked=idea.kind == "command")
        if idea.kind == "agent":
            tried_by = []
        suggestion = self._suggestion(
            AddSkill(name, idea.kind, idea.description, idea.steps, tried_by),
            idea,
            home,
            skill=name,
            title=offer(idea.kind, name) + ideas.sentence(clip(idea.description, 200)),
            mark=fingerprint("new", idea.kind, home.id, idea.name),
            where="For every project." if home == GLOBAL else "",
        )
        return self._offer(suggestion, home)

    def update(self, changes: Changes, idea: Update, skill: Skill) -> Offer | None:
        shared = skill.scope == GLOBAL.id
        reach = GLOBAL if shared and idea.basis.general else self._project
        # A description cannot differ from project to project.
        description = idea.description if skill.scope == reach.id else ""
        if not (idea.addition.text or description):
            return None
        title = idea.addition.title if idea.addition.text else "its description"
        where = "For every project." if reach == GLOBAL else "For this project only."
        names = [skill.name, *skill.aliases]
        tried_by = cases.aimed(idea.basis.cases, names, invoked=bool(idea.addition.text))
        if skill.kind == "agent":
            tried_by = []
        suggestion = self._suggestion(
            ImproveSkill(skill.name, reach.id, idea.addition, description, tried_by),
            idea,
            self._project,
            skill=skill.name,
            title=improvement(skill.name) + ideas.sentence(title),
            mark=additions.mark(reach.id, skill.name, idea.addition.text, description),
            where=where if shared else "",
        )
        Projects(changes.store).note(self._project)  # the intent finds its skill there
        return self._offer(suggestion, reach)

    def _suggestion(
        self,
        intent: Intent,
        idea: Idea,
        project: Project,
        *,
        skill: str,
        title: str,
        mark: str,
        where: str,
    ) -> Suggestion:
        return Suggestion(
            intent=intent,
            kind="skill",
            actor=self._actor,
            project=project.id,
            target=f"skill {skill}",
            title=title,
            fingerprint=mark,
            reason=f"{idea.basis.reason}\n{where}".strip(),
            evidence=idea.basis.evidence,
            doubt=idea.basis.doubt(idea.text),
        )

    def _offer(self, suggestion: Suggestion, reach: Project) -> Offer:
        # One project's autonomy is no licence to change what the others are told.
        own = self._settings(self._project)
        direct = submission.is_direct(own, suggestion)
        return Offer(suggestion, self._settings(reach) if direct else own)
