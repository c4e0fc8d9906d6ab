"""The shared items that the person accepted.

Each is a copy in the library, `team/<digest>.md`. So it is proposed, applied and undone like any
other change, and outlives the database.
"""

from contextlib import suppress
from pathlib import Path

from learnctl_learning.guards.guard import Guard
from learnctl_learning.team.item import Flaw, SharedItem, render
from learnctl_learning.text import fingerprint
from learnctl_state.history.changes import Changes
from learnctl_state.review.intent import Intent
from learnctl_state.skills.listing import names_in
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


def guards(store: Store) -> list[Guard]:
    found = []
    for path in store.library.glob(f"projects/*/{FOLDER}/*.md"):
        with suppress(OSError, Flaw):
            found.append(folder.parse(path.read_bytes()).guard)
    return [guard for guard in found if guard]
