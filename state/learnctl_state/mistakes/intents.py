"""What approving a fix does."""

from pathlib import Path

from learnctl_state.history.changes import Changes
from learnctl_state.review.intent import Intent
from learnctl_state.store import Store


class RecallFix(Intent, frozen=True, tag="recall_fix"):
    fix: str
    summary: str
    """An approval holds for these very words, so they cannot be edited."""

    def stage(self, changes: Changes, project: str) -> None:
        changes.write(folder(changes.store, project) / f"{self.fix}.md", f"{self.summary}\n")

    def is_editable(self) -> bool:
        return False


def folder(store: Store, project: str) -> Path:
    return store.folder(project) / "fixes"
