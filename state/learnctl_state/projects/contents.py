"""Counting what a project holds, removing it, and merging it into another.

Its files change by an operation, which can be undone. Its stored turns, and what was counted from
them, are deleted or moved for good. Evidence stays, so that a lesson comes back as sure as it was.
"""

from collections.abc import Iterator
from pathlib import Path

from learnctl_learning.mistakes import recall
from learnctl_protocol.messages.projects import ProjectView
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import lessons, scope_moves
from learnctl_state.mistakes import fixes
from learnctl_state.projects.resolver import Project
from learnctl_state.review import proposals
from learnctl_state.store import Store

# Every other table with a `project` column goes where the turns go.
_STAYING = ("calls", "operations", "proposals", "lessons", "evidence", "deliveries", "picked_up")
_SKILL_PARTS = ("skills", "commands", "agents", "provenance")

_SHARED_SESSIONS = """
    SELECT session FROM sessions WHERE project IN (?1, ?2) GROUP BY session HAVING count(*) > 1
"""
_JOIN_SESSIONS = """
    UPDATE sessions SET
        first_at = min(sessions.first_at, old.first_at),
        last_at = max(sessions.last_at, old.last_at),
        last_step = max(sessions.last_step, old.last_step),
        prompts = sessions.prompts + old.prompts,
        tool_calls = sessions.tool_calls + old.tool_calls,
        richness = sessions.richness + old.richness
    FROM sessions AS old
    WHERE old.project = ?1 AND sessions.project = ?2 AND old.session = sessions.session
"""
_COPY_DRAFT_EVIDENCE = """
    INSERT OR IGNORE INTO evidence
    SELECT ?2, item, against, quote, speaker, session, uuid, at, branch FROM evidence
    WHERE project = ?1 AND item LIKE 'draft:%'
"""


def view(store: Store, project: Project) -> ProjectView:
    db = store.db
    sql = "SELECT count(*), max(last_at) FROM sessions WHERE project = ?"
    sessions, last_seen = db.run(sql, project.id).fetchone()
    sql = (
        "SELECT kind, count(*) FROM lessons WHERE project = ? AND status IN ('active', 'pending')"
        " GROUP BY kind"
    )
    kinds = dict(db.run(sql, project.id))
    sql = "SELECT count(*) FROM steps WHERE project = ? AND kind = 'tool'"
    return ProjectView(
        *(project.id, project.name, project.root, project.remote),
        instincts=kinds.get("instinct", 0),
        facts=kinds.get("fact", 0),
        files=len(_live_files(Changes(store), project.id)),
        sessions=sessions,
        observations=db.value(sql, project.id),
        last_seen=last_seen,
    )


def is_empty(store: Store, project: Project) -> bool:
    rows = (f"SELECT 1 FROM {table} WHERE project = ? LIMIT 1" for table in ("steps", "signals"))
    return not (
        any(store.db.value(sql, project.id) for sql in rows)
        or Changes(store).tree(store.folder(project.id))
        or proposals.queued(store, [project.id])
    )


def remove(changes: Changes, project: Project) -> None:
    for path in changes.tree(changes.store.folder(project.id)):
        changes.remove(path)
    changes.then(lambda: _drop_rows(changes.store, project.id))


def merge(changes: Changes, source: Project, target: Project) -> Iterator[Path | None]:
    """Yields after each file: its path if it has to stay behind."""
    store = changes.store
    for stored in lessons.listed(store, [source.id]):
        scope_moves.move(changes, stored, target.id)
        yield None
    sql = "SELECT DISTINCT key FROM signals WHERE project = ? AND kind = 'fix'"
    marks = {
        recall.mark_of(source.id, key): recall.mark_of(target.id, key)
        for key in store.db.column(sql, source.id)
    }
    approvals = {
        fixes.approval_path(store, source.id, recall.id_of(old)): recall.id_of(new)
        for old, new in marks.items()
    }
    here, there = store.folder(source.id), store.folder(target.id)
    taken = {_unit(path.relative_to(there)) for path in _live_files(changes, target.id)}
    for path in _live_files(changes, source.id):
        name = path.relative_to(here)
        name = name.with_stem(approvals[path]) if path in approvals else name
        if _unit(name) not in taken:
            changes.move(path, there / name)
        yield path if _unit(name) in taken else None
    refused = [new for old, new in marks.items() if store.ruled_out.has("item", old)]
    changes.then(lambda: store.ruled_out.add("item", refused))
    changes.then(lambda: _move_rows(store, source.id, target.id))


def _live_files(changes: Changes, project: str) -> list[Path]:
    folder = changes.store.folder(project)
    archive = f"{folder}/archive/"
    return [path for path in changes.tree(folder) if not str(path).startswith(archive)]


def _unit(name: Path) -> str:
    """A skill's files move together or not at all."""
    in_skill = name.parts[0] in _SKILL_PARTS and len(name.parts) > 1
    return f"skill {name.parts[1].removesuffix('.md')}" if in_skill else str(name)


def _move_rows(store: Store, source: str, target: str) -> None:
    db = store.db
    # A session in both has two offsets for each pass. It is read again, and still counts once.
    sql = f"DELETE FROM offsets WHERE project IN (?1, ?2) AND session IN ({_SHARED_SESSIONS})"
    for each in (sql, _JOIN_SESSIONS, _COPY_DRAFT_EVIDENCE):
        db.run(each, source, target)
    for table in (*_tables(store), "picked_up"):
        db.run(f"UPDATE OR IGNORE {table} SET project = ?2 WHERE project = ?1", source, target)
    _drop_rows(store, source)


def _drop_rows(store: Store, project: str) -> None:
    for proposal in proposals.queued(store, [project]):
        proposals.move(store, proposal, "withdrawn")
    for table in _tables(store):
        store.db.run(f"DELETE FROM {table} WHERE project = ?", project)
    store.db.run("DELETE FROM projects WHERE id = ?", project)


def _tables(store: Store) -> list[str]:
    sql = (
        "SELECT m.name FROM sqlite_master AS m, pragma_table_info(m.name) AS c"
        " WHERE m.type = 'table' AND c.name = 'project'"
    )
    return [table for table in store.db.column(sql) if table not in _STAYING]
