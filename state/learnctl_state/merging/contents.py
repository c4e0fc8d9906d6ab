"""Counting what a project holds, removing it, and merging it into another.

Its files, its stored turns and what was counted from them change in one operation, which can be
undone. Evidence stays where it is, and a moved lesson cites it there.
"""

from pathlib import Path

from learnctl_protocol.messages.projects import ProjectView
from learnctl_state import catalogue
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import evidence, lessons, scope_moves
from learnctl_state.projects.projects import Projects
from learnctl_state.proposals import proposals
from learnctl_state.repositories.resolver import Project
from learnctl_state.runs import chunks
from learnctl_state.signals import sightings
from learnctl_state.store import Store
from learnctl_state.transcripts import turns

_GOING = [each.name for each in catalogue.TABLES if each.with_project == "goes"]
_MOVING = [each.name for each in catalogue.TABLES if each.with_project != "stays"]
_SKILL_PARTS = ("skills", "commands", "agents", "provenance")


def view(store: Store, project: Project) -> ProjectView:
    kinds = lessons.count_by_kind(store, project.id)
    return ProjectView(
        project.id,
        project.name,
        project.root,
        project.remote,
        instincts=kinds.get("instinct", 0),
        facts=kinds.get("fact", 0),
        files=len(_live_files(Changes(store), project.id)),
        sessions=len(turns.last_steps(store, project.id)),
        observations=turns.count_calls(store, project.id),
        last_seen=turns.last_active(store, project.id) or None,
    )


def is_empty(store: Store, project: Project) -> bool:
    return not (
        turns.has_any(store, project.id)
        or sightings.has_any(store, project.id)
        or Changes(store).tree(store.folder(project.id))
        or proposals.queued(store, [project.id])
    )


def remove(changes: Changes, project: Project) -> None:
    for path in changes.tree(changes.store.folder(project.id)):
        changes.remove(path)
    _drop(changes, project.id)


def merge(changes: Changes, source: Project, target: Project) -> list[Path]:
    """Returns the files that have to stay behind."""
    store, left = changes.store, []
    for stored in lessons.listed(store, [source.id]):
        scope_moves.move(changes, stored, target.id)
    here, there = store.folder(source.id), store.folder(target.id)
    taken = {_unit(path.relative_to(there)) for path in _live_files(changes, target.id)}
    for path in _live_files(changes, source.id):
        name = path.relative_to(here)
        if _unit(name) in taken:
            left.append(path)
        else:
            changes.move(path, there / name)
    changes.on_commit(_move_rows, source.id, target.id, undoable=[*_MOVING, "evidence"])
    _drop(changes, source.id)
    changes.on_commit(lambda store: Projects(store).note(target))
    return left


def _live_files(changes: Changes, project: str) -> list[Path]:
    folder = changes.store.folder(project)
    archive = f"{folder}/archive/"
    return [path for path in changes.tree(folder) if not str(path).startswith(archive)]


def _unit(name: Path) -> str:
    """A skill's files move together or not at all."""
    in_skill = name.parts[0] in _SKILL_PARTS and len(name.parts) > 1
    return f"skill {name.parts[1].removesuffix('.md')}" if in_skill else str(name)


def _move_rows(store: Store, source: str, target: str) -> None:
    # A session in both has two offsets for each pass. It is read again, and still counts once.
    chunks.start_over(store, [source, target], turns.join_sessions(store, source, target))
    evidence.copy_of_drafts(store, source, target)
    for table in _MOVING:
        store.db.run(f"UPDATE OR IGNORE {table} SET project = ? WHERE project = ?", target, source)


def _drop(changes: Changes, project: str) -> None:
    """Stage withdrawing its proposals, and deleting its rows."""

    def delete(store: Store) -> None:
        for table in _GOING:
            store.db.run(f"DELETE FROM {table} WHERE project = ?", project)
        for key in (key for key in catalogue.KEYS if key.per == "project"):
            key.put(store.db, None, project)
        Projects(store).remove(project)

    changes.effects.append(proposals.Withdraw(proposals.queued(changes.store, [project])))
    changes.on_commit(delete, undoable=[*_GOING, "projects", "meta"])
