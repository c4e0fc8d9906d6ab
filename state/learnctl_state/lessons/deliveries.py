"""What each session was told."""

from collections.abc import Iterable, Sequence
from typing import Literal

from learnctl_learning.items import ItemId
from learnctl_protocol.messages.outcomes import Deliveries
from learnctl_state.database import to_json
from learnctl_state.lessons.tables import ANNOUNCED
from learnctl_state.store import Store

_AGED_AT_ONCE = 20_000

RowKey = tuple[str, str, str, str]
Channel = Literal["briefing", "prompt", "failure", "skill"]


def record(store: Store, session: str, channel: Channel, items: Iterable[ItemId]) -> None:
    rows = [(session, project, item, channel, store.clock()) for project, item in items]

    def write() -> None:
        with store.db.transaction():
            store.db.run_many("INSERT OR IGNORE INTO deliveries VALUES (?, ?, ?, ?, ?)", rows)

    store.soon(write)


def given(store: Store, session: str) -> set[ItemId]:
    sql = "SELECT project, item FROM deliveries WHERE session = ?"
    return {ItemId(*row) for row in store.db.run(sql, session)}


def never_given(store: Store, items: Iterable[ItemId]) -> list[ItemId]:
    sql = "SELECT 1 FROM deliveries WHERE project = ? AND item = ? LIMIT 1"
    return [item for item in items if not store.db.value(sql, *item)]


def told(store: Store, session: str) -> list[tuple[ItemId, Channel, float]]:
    """All that a session was told, in order."""
    sql = "SELECT project, item, channel, at FROM deliveries WHERE session = ? ORDER BY at, item"
    rows = store.db.run(sql, session)
    return [(ItemId(project, item), channel, at) for project, item, channel, at in rows]


def latest_session(store: Store, project: str) -> str:
    """The last one that was told anything of this project."""
    sql = "SELECT session FROM deliveries WHERE project = ? ORDER BY at DESC LIMIT 1"
    return store.db.value(sql, project) or ""


def of(store: Store, items: Sequence[ItemId]) -> list[Deliveries]:
    """How often these items were delivered, counted together, for each channel."""
    sql = (
        "SELECT channel, count(DISTINCT session) AS sessions, min(at) AS first_at,"
        " max(at) AS last_at FROM json_each(?) JOIN deliveries"
        " ON project = json_extract(value, '$[0]') AND item = json_extract(value, '$[1]')"
        " GROUP BY channel"
    )
    return store.db.rows(Deliveries, sql, to_json(items))


def first_told(
    store: Store, items: Iterable[ItemId], channel: Channel | None = None
) -> dict[str, float]:
    """When each session was first told of any of these."""
    sql = (
        "SELECT at, session FROM deliveries"
        " WHERE project = ? AND item = ? AND channel = coalesce(?, channel)"
    )
    rows = sorted(
        (row for item in items for row in store.db.run(sql, *item, channel)), reverse=True
    )
    return {session: at for at, session in rows}


def sessions_by_item(store: Store, project: str) -> dict[str, int]:
    sql = "SELECT item, count(DISTINCT session) FROM deliveries WHERE project = ? GROUP BY item"
    return dict(store.db.run(sql, project))


def announced(store: Store, project: str) -> int:
    """The last operation whose results the person was told of."""
    return ANNOUNCED.get(store.db, project) or 0


def announce(store: Store, project: str, operation: int) -> None:
    store.soon(lambda: ANNOUNCED.put(store.db, operation, project))


def aged(store: Store, before: float, counted: str) -> list[RowKey]:
    """A batch of old deliveries that can be deleted.

    An item's first delivery stays, and so does any in a session that an outcome was counted from.
    `counted` is the query for those sessions and items.
    """
    sql = f"""
        SELECT session, project, item, channel FROM deliveries AS d WHERE at < ?1
        AND EXISTS (
            SELECT 1 FROM deliveries WHERE (project, item) = (d.project, d.item) AND at < d.at)
        AND (session, item) NOT IN ({counted} UNION SELECT session, item FROM evidence)
        LIMIT ?2
    """
    return store.db.run(sql, before, _AGED_AT_ONCE).fetchall()


def remove(store: Store, keys: Sequence[RowKey]) -> None:
    sql = "DELETE FROM deliveries WHERE (session, project, item, channel) = (?, ?, ?, ?)"
    with store.db.transaction():
        store.db.run_many(sql, keys)
