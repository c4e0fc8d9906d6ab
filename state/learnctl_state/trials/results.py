"""What trials have shown. A result holds for the very texts that were tried, and for no other."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec

from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.trials import TrialView
from learnctl_state.database import IN_PROJECTS, to_json
from learnctl_state.projects.projects import Projects
from learnctl_state.proposals import proposals
from learnctl_state.proposals.proposals import Proposal
from learnctl_state.store import Store
from learnctl_state.trials import subjects
from learnctl_state.trials.subjects import Subject, digest


class _Kept(NamedTuple):
    project: str
    texts: tuple[str, str]
    view: TrialView


def save(store: Store, subject: Subject, view: TrialView) -> None:
    store.db.insert(
        "trials",
        project=subject.project.id,
        skill=subject.skill,
        addition=subject.addition,
        at=view.at,
        old_text=digest(subject.before),
        new_text=digest(subject.after),
        result=to_json(view),
    )


def subject_of(store: Store, proposal: Proposal) -> Subject:
    if not (name := proposal.latest.skill):
        raise Refusal(f"Change {proposal.id} changes no skill, so there is nothing to try.")
    project = Projects(store).get(proposal.project)
    return subjects.of_change(store, project, name, proposals.files(store, proposal))


def of_proposal(store: Store, proposal: Proposal) -> TrialView | None:
    """The latest trial of just this change."""
    name = proposal.latest.skill
    kept = _select(store, "project = ? AND skill = ?", proposal.project, name) if name else []
    with suppress(Refusal, OSError):
        if kept and proposal.state == "waiting":
            subject = subject_of(store, proposal)
            texts = digest(subject.before), digest(subject.after)
            return next((each.view for each in kept if each.texts == texts), None)
    return None


def listed(
    store: Store, projects: Sequence[str] | None, *, skill: str = "", since: float = 0
) -> list[TrialView]:
    """The latest for each pair of texts, the newest first."""
    where = f"{IN_PROJECTS} AND ?2 IN ('', skill) AND at >= ?3"
    latest: dict[tuple[str, str, tuple[str, str]], TrialView] = {}
    for project, texts, view in _select(store, where, to_json(projects), skill, since):
        latest.setdefault((project, view.skill, texts), view)
    live = {key: _live(store, *key) for key in {key[:2] for key in latest}}
    for (project, name, texts), view in latest.items():
        view.outdated = not {texts, (None, texts[1])} & live[project, name]
    return list(latest.values())


def was_tried(store: Store, project: str, skill: str, addition: str, since: float) -> bool:
    where = "project = ? AND skill = ? AND addition = ? AND at >= ?"
    return bool(_select(store, where, project, skill, addition, since))


def _live(store: Store, project: str, name: str) -> set[tuple[str | None, str]]:
    """The pairs of texts that a result still holds for. None stands for any earlier text."""
    found: set[tuple[str | None, str]] = set()
    with suppress(Refusal, OSError):
        found.add((None, digest(subjects.serving(store, Projects(store).get(project), name))))
        for proposal in proposals.waiting(store, [project]):
            if proposal.latest.skill == name:
                subject = subject_of(store, proposal)
                found.add((digest(subject.before), digest(subject.after)))
    return found


def _select(store: Store, where: str, *params: object) -> list[_Kept]:
    sql = f"SELECT project, old_text, new_text, result FROM trials WHERE {where} ORDER BY id DESC"
    return [
        _Kept(project, (old, new), msgspec.json.decode(result, type=TrialView))
        for project, old, new, result in store.db.run(sql, *params)
    ]
