"""An idea as a change to the library, made at once or filed for review as the policy says."""

from collections.abc import Callable

from msgspec.structs import replace

from learnctl_learning.scout import ideas
from learnctl_learning.scout.duplicates import offer
from learnctl_learning.scout.ideas import Creation, Idea, Update
from learnctl_learning.text import clip, fingerprint
from learnctl_state.history.changes import Changes
from learnctl_state.projects.resolver import GLOBAL, Project
from learnctl_state.review import proposals
from learnctl_state.review.proposals import Stage, Suggestion
from learnctl_state.scout.improvements import Improvement
from learnctl_state.settings import Settings
from learnctl_state.skills import library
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
        where = " For every project." if home == GLOBAL else ""
        suggestion = self._suggestion(
            idea,
            home,
            skill=name,
            title=offer(idea.kind, name) + ideas.sentence(clip(idea.description, 200)),
            mark=fingerprint("new", idea.kind, home.id, idea.name),
            where=where,
        )

        def stage(changes: Changes) -> None:
            library.create(changes, home.id, idea.kind, name, idea.description, idea.steps)

        self._submit(suggestion, home, stage)

    def update(self, idea: Update, skill: Skill) -> None:
        shared = skill.scope == GLOBAL.id
        reach = GLOBAL if shared and idea.basis.general else self._project
        # A description cannot differ from project to project.
        description = idea.description if skill.scope == reach.id else ""
        if not (idea.addition.text or description):
            return
        title = idea.addition.title if idea.addition.text else "its description"
        where = " For every project." if reach == GLOBAL else " For this project only."
        suggestion = self._suggestion(
            idea,
            self._project,
            skill=skill.name,
            title=f"Improve {skill.name}: {ideas.sentence(title)}",
            mark=fingerprint("improve", reach.id, skill.name, idea.addition.text, description),
            where=where if shared else "",
        )
        improvement = Improvement(reach.id, idea.addition, description)
        suggestion = replace(suggestion, improvement=improvement)
        self._submit(suggestion, reach, lambda changes: improvement.stage(changes, skill))

    def _suggestion(
        self, idea: Idea, project: Project, *, skill: str, title: str, mark: str, where: str
    ) -> Suggestion:
        return Suggestion(
            kind="skill",
            actor=self._actor,
            project=project.id,
            target=f"skill {skill}",
            title=title,
            fingerprint=mark,
            reason=(idea.basis.reason + where).strip(),
            evidence=idea.basis.evidence,
            doubt=idea.basis.doubt(idea.text),
            skill=skill,
        )

    def _submit(self, suggestion: Suggestion, reach: Project, stage: Stage) -> None:
        stage(Changes(self.changes.store, base=self.changes))  # so that no half of it is staged
        # One project's autonomy is no licence to change what the others are told.
        settings = self._settings(self._project)
        if proposals.is_direct(settings, suggestion):
            settings = self._settings(reach)
        if proposals.submit(self.changes, settings, suggestion, stage) == "ruled_out":
            self.changes.report.append(f"Left out, as you turned it down: {suggestion.title}")
