"""What the scout has been asked about, so that the same question is not paid for twice."""

from collections.abc import Mapping

from learnctl_state.store import Store


def size(store: Store, project: str, fingerprint: str) -> int:
    """How large it was when last asked about; 0 if it never was."""
    sql = "SELECT size FROM scouted WHERE project = ? AND fingerprint = ?"
    return int(store.db.value(sql, project, fingerprint) or 0)


def keep(store: Store, project: str, sizes: Mapping[str, int]) -> None:
    """Note what was asked about. `sizes` are by fingerprint."""
    rows = [(project, *each) for each in sizes.items()]
    store.db.run_many("INSERT OR REPLACE INTO scouted VALUES (?, ?, ?)", rows)
