"""Purging stored turns. Evidence has its own copy of each quote, and stays."""

from collections.abc import Sequence

from learnctl_state.clock import DAY
from learnctl_state.database import to_json
from learnctl_state.settings import Retention
from learnctl_state.store import Store

_BATCH = 500
_DUE = """
    SELECT id FROM steps AS s WHERE project = ?1 AND (stored_at < ?2 OR (
        stored_at < ?3
        AND json_array_length(?4) = (
            SELECT count(*) FROM offsets AS o
            WHERE o.pass IN (SELECT value FROM json_each(?4)) AND o.project = ?1
                AND o.session = s.session AND o.step >= s.id AND o.moved_at < ?3)
        AND NOT EXISTS (SELECT 1 FROM parked AS p WHERE p.session = s.session)))
    LIMIT ?5
"""


def purge_some(store: Store, retention: Retention, project: str, readers: Sequence[str]) -> bool:
    """Purge one batch, and say whether more may be due. `readers` are the enabled passes."""
    now = store.clock()
    cutoffs = (now - retention.stored_days * DAY, now - retention.read_days * DAY)
    sql = f"DELETE FROM steps WHERE id IN ({_DUE})"
    return store.db.run(sql, project, *cutoffs, to_json(readers), _BATCH).rowcount == _BATCH
