"""An idea as a suggestion for the library."""

from typing import NamedTuple

from learnctl_learning.scout import ideas
from learnctl_learning.scout.catalogue import improvement
from learnctl_learning.scout.duplicates import offer
from learnctl_learning.scout.ideas import Creation, Idea, Update
from learnctl_learning.skills.authoring import Kind
from learnctl_learning.text import clip, fingerprint
from learnctl_learning.trials import cases
from learnctl_learning.trials.cases import Case
from learnctl_state.history.changes import Changes
from learnctl_state.projects.projects import Projects
from learnctl_state.proposals.suggestion import Suggestion
from learnctl_state.repositories.resolver import GLOBAL, Project
from learnctl_state.skills import additions, library
from learnctl_state.skills.intents import AddSkill, ImproveSkill
from learnctl_state.skills.inventory import Skill

_Intent = AddSkill | ImproveSkill


class Offer(NamedTuple):
    suggestion: Suggestion
    reach: Project
    """Where it would hold."""


def create(changes: Changes, actor: str, project: Project, idea: Creation) -> Offer:
    home = GLOBAL if idea.basis.general else project
    name = library.free_name(changes, home.id, idea.name)
    tried_by = _cases(idea, idea.kind, [name], invoked=idea.kind == "command")
    intent = AddSkill(name, idea.kind, idea.description, idea.steps, tried_by)
    title = offer(idea.kind, name) + ideas.sentence(clip(idea.description, 200))
    mark = fingerprint("new", idea.kind, home.id, idea.name)
    where = "For every project." if home == GLOBAL else ""
    return Offer(_suggestion(actor, home.id, idea, intent, title, mark, where), home)


def update(
    changes: Changes, actor: str, project: Project, idea: Update, skill: Skill
) -> Offer | None:
    shared, addition = skill.scope == GLOBAL.id, idea.addition
    reach = GLOBAL if shared and idea.basis.general else project
    # A description cannot differ from project to project.
    description = idea.description if skill.scope == reach.id else ""
    if not (addition.text or description):
        return None
    tried_by = _cases(idea, skill.kind, [skill.name, *skill.aliases], invoked=bool(addition.text))
    intent = ImproveSkill(skill.name, reach.id, addition, description, tried_by)
    what = ideas.sentence(addition.title) if addition.text else "its description"
    mark = additions.mark(reach.id, skill.name, addition.text, description)
    where = "For every project." if reach == GLOBAL else "For this project only." if shared else ""
    Projects(changes.store).note(project)  # the intent finds its skill there
    title = improvement(skill.name) + what
    return Offer(_suggestion(actor, project.id, idea, intent, title, mark, where), reach)


def _cases(idea: Idea, kind: Kind, names: list[str], *, invoked: bool) -> list[Case]:
    """An agent cannot be tried."""
    return [] if kind == "agent" else cases.aimed(idea.basis.cases, names, invoked=invoked)


def _suggestion(
    actor: str, project: str, idea: Idea, intent: _Intent, title: str, mark: str, where: str
) -> Suggestion:
    return Suggestion(
        intent=intent,
        kind="skill",
        actor=actor,
        project=project,
        target=f"skill {intent.skill}",
        title=title,
        fingerprint=mark,
        reason=f"{idea.basis.reason}\n{where}".strip(),
        evidence=idea.basis.evidence,
        doubt=idea.basis.doubt(idea.text),
    )
