"""What passes have changed in the person's own files, which they are told once."""

from learnctl_state.clock import DAY
from learnctl_state.history import operations
from learnctl_state.history.tables import TOLD_OF_CHANGES
from learnctl_state.store import Store

_DAYS = 14


def take(store: Store, project: str) -> list[tuple[int, str, str]]:
    """The operation, actor and file of each change that a pass made since the last call.

    Changes that were undone meanwhile are left out.
    """
    sql = """
        SELECT operation, actor, path FROM operations JOIN snapshots ON operation = operations.id
        WHERE operations.id > ? AND at > ? AND project IN (?, 'global') AND applied
            AND actor != ? AND undone_by IS NULL AND instr(path, ?) != 1
        ORDER BY operations.id
    """
    told, since = TOLD_OF_CHANGES.get(store.db, project) or 0, store.clock() - _DAYS * DAY
    rows = store.db.run(sql, told, since, project, operations.USER, f"{store.library}/").fetchall()
    if rows:
        store.soon(lambda: TOLD_OF_CHANGES.put(store.db, rows[-1][0], project))
    return rows
