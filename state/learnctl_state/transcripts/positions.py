"""How far each transcript has been read."""

from collections.abc import Iterable, Mapping

from learnctl_protocol.messages.status import Reading
from learnctl_state.store import Store
from learnctl_state.transcripts.transcript_file import Position


def get(store: Store, path: str) -> Position:
    found = store.db.one(Position, "SELECT * FROM transcripts WHERE path = ?", path)
    return found or Position(path)


def by_path(store: Store) -> dict[str, Position]:
    return {each.path: each for each in store.db.rows(Position, "SELECT * FROM transcripts")}


def paths(store: Store) -> list[str]:
    return store.db.column("SELECT path FROM transcripts")


def origins(store: Store) -> list[tuple[str, str, str]]:
    """The first folder, the remote and the commit of each session that recorded either."""
    fields = ", ".join(f"json_extract(given, '$.{name}')" for name in ("start", "remote", "commit"))
    sql = f"SELECT {fields} FROM (SELECT CAST(carry AS TEXT) AS given FROM transcripts)"
    return [row for row in store.db.run(sql) if any(row[1:])]


def save(store: Store, position: Position) -> None:
    store.db.insert("transcripts", position, replace=True)


def drop(store: Store, gone: Iterable[str]) -> None:
    store.db.run_many("DELETE FROM transcripts WHERE path = ?", ([path] for path in gone))


def unread(store: Store, files: Mapping[str, tuple[int, int]]) -> dict[str, int]:
    """The bytes that wait in each transcript, given its size and its time of change."""
    waiting = {path: size for path, (size, _) in files.items()}
    for path, offset, *stamp in store.db.run("SELECT path, offset, size, mtime FROM transcripts"):
        if files.get(path) == tuple(stamp):
            del waiting[path]
        elif waiting.get(path, 0) > offset:
            waiting[path] -= offset
    return waiting


def summary(store: Store, unread: Iterable[str], unread_bytes: int) -> Reading:
    sql = "SELECT total(offset), total(broken), total(unknown), total(oversized) FROM transcripts"
    read, broken, unknown, oversized = map(int, store.db.run(sql).fetchall()[0])
    return Reading(
        files=len({*paths(store), *unread}),
        unread_bytes=unread_bytes,
        read_bytes=read,
        sessions=store.db.value("SELECT count(DISTINCT session) FROM sessions"),
        projects=store.db.value("SELECT count(DISTINCT project) FROM sessions"),
        broken_lines=broken,
        unknown_records=unknown,
        oversized_lines=oversized,
    )
