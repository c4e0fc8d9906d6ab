"""What the scout has been asked about, so that the same question is not paid for twice."""

from collections.abc import Mapping
from dataclasses import dataclass

from learnctl_state.history.effects import Bookkeeping
from learnctl_state.store import Store


def size(store: Store, project: str, fingerprint: str) -> int:
    """How large it was when last asked about; 0 if it never was."""
    sql = "SELECT size FROM scouted WHERE project = ? AND fingerprint = ?"
    return int(store.db.value(sql, project, fingerprint) or 0)


@dataclass(frozen=True)
class Asked(Bookkeeping):
    project: str
    sizes: Mapping[str, int]
    """By fingerprint."""

    def apply(self, store: Store) -> None:
        rows = [(self.project, *each) for each in self.sizes.items()]
        store.db.run_many("INSERT OR REPLACE INTO scouted VALUES (?, ?, ?)", rows)
