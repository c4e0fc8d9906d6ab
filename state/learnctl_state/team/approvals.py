"""The shared items that the person accepted.

Each is a copy in the library, `team/<digest>.md`. So it is proposed, applied and undone like any
other change, and outlives the database.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from learnctl_learning.guards.guard import Guard
from learnctl_learning.lessons.relevance import Profile, Sentence, profile, relevance
from learnctl_learning.team.item import Flaw, SharedItem, render
from learnctl_learning.text import fingerprint
from learnctl_state.history.changes import Changes
from learnctl_state.listing import names_in
from learnctl_state.proposals.intent import Intent
from learnctl_state.store import Store
from learnctl_state.team import folder

FOLDER = "team"


class AcceptShared(Intent, frozen=True, tag="accept_shared"):
    shared: SharedItem
    place: str = ""
    """Where it was first seen."""

    def stage(self, changes: Changes, project: str) -> None:
        changes.write(path_of(changes.store, project, self.shared.digest), render(self.shared))

    def is_editable(self) -> bool:
        return False


def path_of(store: Store, project: str, digest: str) -> Path:
    return store.folder(project) / FOLDER / f"{digest}.md"


def of(store: Store, project: str) -> set[str]:
    return {name.removesuffix(".md") for name in names_in(store.folder(project) / FOLDER)}


def mark(project: str, digest: str) -> str:
    """What is ruled out when the person rejects one."""
    return fingerprint("shared", project, digest)


def reject(changes: Changes, project: str, item: SharedItem) -> None:
    changes.remove(path_of(changes.store, project, item.digest))
    changes.rules_out.append(mark(project, item.digest))


def guards(store: Store) -> Iterator[tuple[str, SharedItem, Guard, Path]]:
    """Each with its project."""
    for accepted in sorted(store.library.glob(f"projects/*/{FOLDER}/")):
        project = accepted.parent.name
        for item in _read(sorted(accepted.glob("*.md"))):
            if item.guard:
                yield project, item, item.guard, path_of(store, project, item.digest)


def matching(store: Store, project: str, prompt: list[Sentence]) -> dict[SharedItem, float]:
    """The accepted lessons that bear on a prompt, with how much."""
    found = _read((store.folder(project) / FOLDER).glob("*.md"))
    lessons = (item for item in found if item.kind in ("fact", "instinct"))
    return {item: score for item in lessons if (score := relevance(_profile(item), prompt))}


@lru_cache(maxsize=2 * folder.FILES_LIMIT)
def _profile(item: SharedItem) -> Profile:
    return profile(item.lesson)


def _read(paths: Iterable[Path]) -> Iterator[SharedItem]:
    for path in paths:
        with suppress(OSError, Flaw):
            yield folder.parse(path.read_bytes())
