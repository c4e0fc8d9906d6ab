"""Letting go of the copies that `undo` needs. An operation's own line stays in the history."""

from collections.abc import Sequence

from learnctl_state.clock import DAY
from learnctl_state.database import to_json
from learnctl_state.history import snapshots
from learnctl_state.settings import Retention
from learnctl_state.store import Store
from learnctl_state.tables import Table

_BATCH = 20
# A fork that is gutted is repaired from the latest copy of its SKILL.md, however old that is.
_DUE = """
    SELECT id FROM operations AS o WHERE applied AND at < ?
    AND EXISTS (SELECT 1 FROM snapshots WHERE operation = o.id)
    AND NOT EXISTS (
        SELECT 1 FROM snapshots AS s
        WHERE operation = o.id AND path LIKE '%/SKILL.md' AND path NOT LIKE '%/base/SKILL.md'
        AND after IS NOT NULL
        AND NOT EXISTS (SELECT 1 FROM snapshots WHERE path = s.path AND operation > o.id))
    LIMIT ?
"""


def purge_some(store: Store, retention: Retention, tables: Sequence[Table]) -> bool:
    """Purge one batch, and say whether more may be due."""
    db, now = store.db, store.clock()
    cutoff = now - retention.history_days * DAY
    with db.transaction():
        for operation in (due := db.column(_DUE, cutoff, _BATCH)):
            snapshots.drop(store, "operation", operation)
        db.run(
            "DELETE FROM row_snapshots WHERE (name IN (SELECT value FROM json_each(?)) AND at < ?)"
            " OR operation IN (SELECT id FROM operations AS o WHERE at < ?"
            " AND NOT EXISTS (SELECT 1 FROM snapshots WHERE operation = o.id))",
            to_json([each.name for each in tables if each.with_folder != "stays"]),
            now - retention.stored_days * DAY,
            cutoff,
        )
    return len(due) == _BATCH
