"""`import` and `export`."""

from pathlib import Path

from anyio.to_thread import run_sync

from learnctl_daemon import progress
from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature, reading
from learnctl_daemon.history.aside import aside
from learnctl_learning.lessons import sharing
from learnctl_learning.lessons.confidence import strength
from learnctl_learning.text import count, fold
from learnctl_protocol.messages.instincts import Export, Exported, Import, Imported
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import importing, lessons
from learnctl_state.lessons.lessons import Stored
from learnctl_state.projects.projects import Projects
from learnctl_state.repositories.resolver import GLOBAL

_PREAMBLE = (
    "# Instincts exported by learnctl. `learnctl import FILE` reads them, and so does ECC.\n"
)


async def import_instincts(core: Core, request: Import) -> Imported:
    changes = Changes(core.store)
    importer = await run_sync(_staged, core, changes, request)
    result = importer.result
    if result.imported and not request.dry_run:
        filled = {arrival.project for arrival in result.imported}
        for project in {project for project, _ in importer.chosen.values()}:
            if project.id in filled:
                changes.on_commit(lambda store, each: Projects(store).note(each), project)
        home = filled.pop() if len(filled) == 1 else GLOBAL.id
        summary = f"Imported {count(len(result.imported), 'instinct')}"
        result.operation = await aside(
            core, operations.apply, changes, operations.USER, home, summary
        )
    return result


def _staged(core: Core, changes: Changes, request: Import) -> importing.Importer:
    importer = importing.Importer(changes, request.min_confidence, dry_run=request.dry_run)
    named = {entry.project for entry in request.entries if entry.project}
    homes = {each: importing.project_for(core.projects, each) for each in named}
    here = core.project(request.scope)
    for entry in request.entries:
        importer.consider(entry, homes[entry.project] if entry.project else here)
    for project, lesson in progress.counted("Importing", importer.chosen.values()):
        importer.stage(project, lesson)
    return importer


def export(core: Core, request: Export) -> Exported:
    """In the order of their ids and with no date, so that git shows only what changed."""
    if request.level == "global" or request.scope.all:
        found = lessons.listed(core.store, [GLOBAL.id] if request.level == "global" else None)
    else:
        found = lessons.in_force(core.store, core.project(request.scope).id)
    chosen = [stored for stored in found if _is_wanted(stored, request)]
    chosen.sort(key=lambda stored: (stored.lesson.id, stored.project))
    blocks = [_PREAMBLE]
    for project, lesson, standing, _ in chosen:
        name = core.projects.get(project).name
        own = {"scope": "project", "project_id": project, "project_name": name}
        scope = {"scope": "global"} if project == GLOBAL.id else own
        confidence, home = strength(lesson, standing), str(Path.home())
        blocks.append(sharing.exported(lesson, confidence, standing.sightings, scope, home))
    return Exported([stored.lesson.id for stored in chosen], "\n".join(blocks))


def _is_wanted(stored: Stored, request: Export) -> bool:
    """What waits for review, or was contradicted, would be in force wherever it was imported."""
    project, lesson, standing, _ = stored
    return (
        (lesson.kind, lesson.status) == ("instinct", "active")
        and standing.why_not not in ("contradicted", "expired")
        and (request.level != "project" or project != GLOBAL.id)
        and (not request.domain or fold(request.domain) == fold(lesson.domain or "general"))
        and strength(lesson, standing) >= request.min_confidence
    )


FEATURE = Feature(
    commands=[
        Command(Import, import_instincts, fresh=["lessons"]),
        Command(Export, reading(export), fresh=["lessons"]),
    ]
)
