"""What passes have changed in the person's own files, which they are told once."""

from learnctl_state.clock import DAY
from learnctl_state.history import operations
from learnctl_state.history.operations import Operation
from learnctl_state.history.tables import TOLD_OF_CHANGES
from learnctl_state.store import Store

_DAYS = 14


def take(store: Store, project: str) -> list[tuple[Operation, str]]:
    """The files that passes changed since the last call, each with its operation.

    Changes that were undone meanwhile are left out.
    """
    sql = """
        SELECT operations.id, path FROM operations JOIN snapshots ON operation = operations.id
        WHERE operations.id > ? AND at > ? AND project IN (?, 'global') AND applied
            AND actor != ? AND undone_by IS NULL AND instr(path, ?) != 1
        ORDER BY operations.id
    """
    told, since = TOLD_OF_CHANGES.get(store.db, project) or 0, store.clock() - _DAYS * DAY
    rows = store.db.run(sql, told, since, project, operations.USER, f"{store.library}/").fetchall()
    if rows:
        store.soon(lambda: TOLD_OF_CHANGES.put(store.db, rows[-1][0], project))
    return [(operations.get(store, number), path) for number, path in rows]
