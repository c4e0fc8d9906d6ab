"""Purging stored turns. Evidence has its own copy of each quote, and stays."""

from collections.abc import Sequence

from learnctl_state.clock import DAY
from learnctl_state.database import to_json
from learnctl_state.hosts import formats, profiles
from learnctl_state.settings import Retention
from learnctl_state.store import Store
from learnctl_state.tables import Table
from learnctl_state.transcripts import positions, transcript_file

_BATCH = 500

_PURGE = f"""
    DELETE FROM steps WHERE id IN (
        SELECT id FROM steps AS step WHERE project = :project
            AND (stored_at < :stored_before OR (stored_at < :read_before AND {{read_by_all}}))
        LIMIT {_BATCH})
"""


def purge_some(
    store: Store, retention: Retention, project: str, readers: Sequence[str], read_by_all: str
) -> bool:
    """Purge one batch, and say whether more may be due. `readers` are the enabled passes,
    and `read_by_all` is the condition that they have read a step.
    """
    now = store.clock()
    values = {
        "project": project,
        "passes": to_json(readers),
        "stored_before": now - retention.stored_days * DAY,
        "read_before": now - retention.read_days * DAY,
    }
    return (
        store.db.connection.execute(_PURGE.format(read_by_all=read_by_all), values).rowcount
        == _BATCH
    )


def purge_aged(store: Store, tables: Sequence[Table], retention: Retention) -> None:
    """What was drawn from turns, and is kept for as long as a turn can be."""
    cutoff = store.clock() - retention.stored_days * DAY
    for table in (each for each in tables if each.ages):
        store.db.run(f"DELETE FROM {table.name} WHERE at < ?", cutoff)


def purge_markers(store: Store, retention: Retention) -> None:
    """Remove the old marks of skipped sessions whose transcripts are gone. It walks the folders."""
    cutoff = store.clock() - retention.stored_days * DAY
    old = [path for path in store.paths.skipped.glob("*") if path.stat().st_mtime < cutoff]
    tops = [top for profile in store.host.profiles for top in profile.history] if old else []
    present = {formats.session_of(path) for top in tops for path in transcript_file.find(top)}
    for path in old:
        if path.name not in present:
            path.unlink(missing_ok=True)


def folders(store: Store) -> list[tuple[str, str]]:
    """Each project and folder that something is kept of."""
    sql = "SELECT DISTINCT project, cwd FROM steps UNION SELECT project, cwd FROM sessions"
    return store.db.run(sql).fetchall()


def of_withheld_profiles(store: Store) -> list[tuple[str, str]]:
    """Each project and session that was stored before its profile was made private, or removed."""
    known = store.host.profiles
    if not (withheld := profiles.withheld(known)):
        return []
    # A session from format 1 names no profile. It is known by its file, or is the only profile's.
    roots = tuple(f"{root}/" for each in withheld for root in each.roots())
    found = [formats.session_of(p) for p in positions.paths(store) if p.startswith(roots)]
    sole = all(each in withheld for each in profiles.of_claude_code(known))
    sql = (
        "SELECT project, session FROM sessions WHERE profile IN (SELECT value FROM json_each(?))"
        " OR session IN (SELECT value FROM json_each(?))"
    )
    folders = [each.folder for each in withheld] + ([""] if sole else [])
    return store.db.run(sql, to_json(folders), to_json(found)).fetchall()


def purge_session(store: Store, tables: Sequence[Table], project: str, session: str) -> None:
    """Delete its turns, and with them its signals. The mistakes that it showed stay known."""
    with store.transaction():
        for table in (each for each in tables if each.with_folder == "goes_last"):
            sql = f"DELETE FROM {table.name} WHERE project = ? AND session = ?"
            store.db.run(sql, project, session)


def purge_folder(store: Store, tables: Sequence[Table], project: str, cwd: str) -> list[str]:
    """Delete a folder's turns, and all that was drawn from their sessions other than lessons.

    Returns those sessions.
    """
    db = store.db
    there = "WHERE project = ?1 AND cwd = ?2"
    sql = f"SELECT session FROM steps {there} UNION SELECT session FROM sessions {there}"
    with db.transaction():
        sessions = db.column(sql, project, cwd)
        db.run(f"DELETE FROM steps {there}", project, cwd)
        for session in sessions:
            its = "WHERE project = ?1 AND session = ?2"
            elsewhere = db.value(f"SELECT cwd FROM steps {its} LIMIT 1", project, session)
            if elsewhere:
                db.run(f"UPDATE sessions SET cwd = ?3 {its}", project, session, elsewhere)
            going = ("goes",) if elsewhere else ("goes", "goes_last")
            for table in (each for each in tables if each.with_folder in going):
                db.run(f"DELETE FROM {table.name} {its}", project, session)
    return sessions
