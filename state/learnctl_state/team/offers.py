"""How each item that a repository offers stands with this person. These start git."""

from pathlib import Path
from typing import Literal, NamedTuple

from learnctl_learning.lessons.lesson import id_from
from learnctl_learning.lessons.nearness import differ, nearness
from learnctl_learning.mistakes.wording import tells_a_way_round
from learnctl_learning.team.item import SharedItem
from learnctl_state.guards import guards
from learnctl_state.lessons import lessons, recall_index
from learnctl_state.mistakes import mistakes
from learnctl_state.projects.projects import Projects
from learnctl_state.settings import Settings
from learnctl_state.store import Store
from learnctl_state.team import approvals, repository

State = Literal[
    "waiting",
    "accepted",
    "rejected",
    "had",  # the person has the same of their own, so it is neither asked about nor told
]


class Offer(NamedTuple):
    path: str
    """From the top of the checkout."""
    item: SharedItem
    state: State
    conflict: str
    """What of the person's own wins over it."""

    @property
    def id(self) -> str:
        return id_from(Path(self.path).stem)

    @property
    def names(self) -> set[str]:
        """What a command may call it. A guard's notice has the item's id until git is asked."""
        return {self.id, self.path, self.item.digest, self.item.id}

    @property
    def in_force(self) -> bool:
        return self.state == "accepted" and not self.conflict


def of(store: Store, settings: Settings, project: str, top: Path) -> list[Offer]:
    accepted = approvals.of(store, project)
    found = []
    for digest, (path, item) in repository.offered(top).items.items():
        had, conflict = _against_own(store, settings, project, top, item)
        refused = store.ruled_out.has("item", approvals.mark(project, digest))
        refused |= lessons.is_ruled_out(store, project, item.lesson)
        undecided: State = "rejected" if refused else "waiting"
        state: State = "had" if had else "accepted" if digest in accepted else undecided
        found.append(Offer(path, item, state, conflict))
    return sorted(found, key=lambda offer: offer.path)


def _against_own(
    store: Store, settings: Settings, project: str, top: Path, item: SharedItem
) -> tuple[bool, str]:
    """Whether the person has it already, and what they have against it."""
    if item.guard:
        own = guards.for_same_calls(store, [project, "global"], item.guard)
        if own is None or guards.why_not(store, own, project):
            return False, ""
        same = own.guard.level == item.guard.level
        return same, "" if same else f"your {own.id} is at {own.guard.level}"
    if item.kind == "mistake":
        if tells_a_way_round(item.text):
            return False, "it tells a way round a refusal"
        met = mistakes.with_key(store, settings, project, item.failure, top=str(top))
        if met and met.state == "retired":
            return False, "it has worked here since it failed"
        return bool(met and met.in_force), ""
    alike = [each.lesson for each in recall_index.alike(store, project, item.lesson)]
    root = f"{Projects(store).get(project).root}/"  # which sharing takes out
    if any(nearness(each.line.replace(root, ""), item.line) == "same" for each in alike):
        return True, ""
    contrary = next((each for each in alike if differ(each.line, item.line)), None)
    return False, f"your {contrary.id} says “{contrary.line}”" if contrary else ""
