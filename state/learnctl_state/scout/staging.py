"""An idea as a change to the library, made at once or filed for review as the policy says."""

from collections.abc import Callable

from learnctl_learning.scout import ideas
from learnctl_learning.scout.duplicates import offer
from learnctl_learning.scout.ideas import Creation, Idea, Update
from learnctl_learning.text import clip, fingerprint
from learnctl_state.history.changes import Changes
from learnctl_state.projects.projects import Projects
from learnctl_state.projects.resolver import GLOBAL, Project
from learnctl_state.review import submission
from learnctl_state.review.intent import Intent
from learnctl_state.review.suggestion import Suggestion
from learnctl_state.settings import Settings
from learnctl_state.skills import additions, library
from learnctl_state.skills.intents import AddSkill, ImproveSkill
from learnctl_state.skills.inventory import Skill


class Stager:
    """If a skill cannot be written, it raises `Refusal` or `OSError` and stages nothing."""

    def __init__(
        self,
        changes: Changes,
        actor: str,
        project: Project,
        settings: Callable[[Project], Settings],
    ) -> None:
        self.changes = changes
        self._actor, self._project, self._settings = actor, project, settings

    def create(self, idea: Creation) -> None:
        home = GLOBAL if idea.basis.general else self._project
        name = library.free_name(self.changes, home.id, idea.name)
        where = "For every project." if home == GLOBAL else ""
        suggestion = self._suggestion(
            AddSkill(name, idea.kind, idea.description, idea.steps),
            idea,
            home,
            skill=name,
            title=offer(idea.kind, name) + ideas.sentence(clip(idea.description, 200)),
            mark=fingerprint("new", idea.kind, home.id, idea.name),
            where=where,
        )
        self._submit(suggestion, home)

    def update(self, idea: Update, skill: Skill) -> None:
        shared = skill.scope == GLOBAL.id
        reach = GLOBAL if shared and idea.basis.general else self._project
        # A description cannot differ from project to project.
        description = idea.description if skill.scope == reach.id else ""
        if not (idea.addition.text or description):
            return
        title = idea.addition.title if idea.addition.text else "its description"
        where = "For every project." if reach == GLOBAL else "For this project only."
        suggestion = self._suggestion(
            ImproveSkill(skill.name, reach.id, idea.addition, description),
            idea,
            self._project,
            skill=skill.name,
            title=f"Improve {skill.name}: {ideas.sentence(title)}",
            mark=additions.mark(reach.id, skill.name, idea.addition.text, description),
            where=where if shared else "",
        )
        Projects(self.changes.store).note(self._project)  # the intent finds its skill there
        self._submit(suggestion, reach)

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

    def _submit(self, suggestion: Suggestion, reach: Project) -> None:
        # One project's autonomy is no licence to change what the others are told.
        settings = self._settings(self._project)
        if submission.is_direct(settings, suggestion):
            settings = self._settings(reach)
        if submission.submit(self.changes, settings, suggestion) == "ruled_out":
            self.changes.report.append(f"Left out, as you turned it down: {suggestion.title}")
