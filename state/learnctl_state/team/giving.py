"""Making shared items of the person's own lessons, mistakes and guards."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from learnctl_learning.inert import inert_line
from learnctl_learning.mistakes.mistake import Mistake
from learnctl_learning.team import item as item_file
from learnctl_learning.team.item import Flaw, SharedItem
from learnctl_learning.team.privacy import personal
from learnctl_protocol.errors import Refusal
from learnctl_state.guards import guards
from learnctl_state.guards.guards import Kept
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import lessons
from learnctl_state.lessons.lessons import Stored
from learnctl_state.mistakes import mistakes
from learnctl_state.repositories.resolver import GLOBAL, Project
from learnctl_state.settings import Settings
from learnctl_state.store import Store
from learnctl_state.team import approvals, folder, repository
from learnctl_state.team.approvals import AcceptShared
from learnctl_state.team.folder import FILES_LIMIT, FOLDER
from learnctl_state.team.offers import Offer
from learnctl_state.team.tables import SHARED_AS

Own = Stored | Mistake | Kept


class Shareable(NamedTuple):
    id: str
    item: SharedItem
    why_not: str
    """Why it cannot be shared; empty if it can."""


class Sharer:
    """Turns the person's own items into shared ones. It starts git, so make it in a thread."""

    def __init__(self, store: Store, project: Project, top: Path) -> None:
        self._store, self._project, self._top = store, project, top
        logins = (os.environ.get(name, "") for name in ("USER", "LOGNAME"))
        self._names = {Path.home().name, repository.user_name(top), *logins}
        self._folders = sorted({str(top), project.root}, key=len, reverse=True)

    def worth_sharing(self, settings: Settings) -> list[Shareable]:
        """The project's own that have proved themselves, and that the repository lacks."""
        shareables = map(self.shareable, self._proved(settings))
        offered = [item for _, item in repository.offered(self._top).items.values()]
        told = {item.line for item in offered} | {item.failure for item in offered if item.failure}
        usable = (each for each in shareables if not each.why_not)
        return [each for each in usable if told.isdisjoint((each.item.line, each.item.failure))]

    def shareable(self, own: Own) -> Shareable:
        if isinstance(own, Kept):
            why_not = guards.why_not(self._store, own, self._project.id)
            name, item = own.id, item_file.of_guard(own.guard)
        elif isinstance(own, Mistake):
            name, why_not = own.id, _why_not_of_mistake(own)
            item = SharedItem("mistake", own.line, failure=own.key)
        else:
            lesson, name = own.lesson.without_secrets(), own.lesson.id
            text, trigger, gist = map(self._from_the_top, (lesson.text, lesson.trigger, lesson.key))
            item = SharedItem(lesson.kind, text, trigger, gist)
            why_not = own.standing.why_not and f"it is not in use: {own.standing.why_not}"
            if lesson.expires and not why_not:
                why_not = "it is a note on this machine"
        text = item_file.render(item)
        if not why_not and (found := personal(text, self._names, self._folders)):
            why_not = f"it has {found}"
        try:
            return Shareable(name, item_file.parse(text.encode()), why_not)
        except Flaw as flaw:
            return Shareable(name, item, why_not or str(flaw))

    def _from_the_top(self, text: str) -> str:
        for root in self._folders:
            text = text.replace(f"{root}/", "")
        return inert_line(text)

    def _proved(self, settings: Settings) -> Iterator[Own]:
        store, project = self._store, self._project.id
        yield from (each for each in mistakes.own(store, settings, project) if each.in_force)
        yield from guards.listed(store, [project])
        for stored in lessons.listed(store, [project]):
            if stored.standing.briefed and (stored.lesson.stated or stored.standing.sightings > 1):
                yield stored


def stage(changes: Changes, project: str, top: Path, shareables: Sequence[Shareable]) -> list[Path]:
    """Stage each item's file, and an approval so that the person is not asked about their own."""
    for shareable in shareables:
        if shareable.why_not:
            hint = "Nothing was written. `learnctl share` lists what can be shared."
            raise Refusal(f"{shareable.id} cannot be shared: {shareable.why_not}.", hint)
    if (top / FOLDER).is_symlink() or (top / FOLDER).is_file():
        raise Refusal(f"{top / FOLDER} is no plain folder.", "Move it away.")
    present, names = folder.read(top).items, files_of_own(changes.store, project)
    for shareable in shareables:
        twin = next((path for path, item in present.items() if item == shareable.item), "")
        ancestors = lessons.superseded_by(changes.store, project, shareable.id)
        old_files = (names.get(name, "") for name in (shareable.id, *ancestors))
        earlier = next((file for file in old_files if file in present), "")
        names[shareable.id] = twin or earlier or f"{FOLDER}/{shareable.item.name}.md"
        if (path := top / names[shareable.id]).is_symlink():
            raise Refusal(f"{path} is a link.", "Move it away.")
        if not twin:
            changes.allow(path)
            changes.write(path, item_file.render(shareable.item))
        AcceptShared(shareable.item).stage(changes, project)
    if len({*present, *(names[shareable.id] for shareable in shareables)}) > FILES_LIMIT:
        raise Refusal(f"{FOLDER}/ holds at most {FILES_LIMIT} files.", "Remove some first.")
    changes.on_commit(lambda store: SHARED_AS.put(store.db, names, project))
    return [top / names[shareable.id] for shareable in shareables]


def files_of_own(store: Store, project: str) -> dict[str, str]:
    """By the id of each item that the person has shared, its file from the top of the checkout."""
    return SHARED_AS.get(store.db, project) or {}


def copy_of(store: Store, project: str, name: str, offers: Sequence[Offer]) -> Offer | None:
    """The team's copy of one of the person's own items, unless someone has made it another."""
    file = files_of_own(store, project).get(name)
    alike = (each for each in offers if each.state == "had" or each.conflict)
    return next((each for each in alike if each.path == file), None)


def take_back(changes: Changes, project: str, path: Path, item: SharedItem) -> None:
    changes.allow(path)
    changes.remove(path)
    changes.remove(approvals.path_of(changes.store, project, item.digest))


def _why_not_of_mistake(mistake: Mistake) -> str:
    example = mistake.example
    of_own_setup = example.tool == "Skill" or example.tool.startswith("mcp__")
    if mistake.project == GLOBAL.id or of_own_setup or example.cause in ("forbidden", "refused"):
        return "it is true of this machine only"
    return "" if mistake.in_force else f"it is {mistake.state}"
