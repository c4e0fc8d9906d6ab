"""Keeping the review queue up to date, and saying when something waits in it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from learnctl_daemon.app import App
from learnctl_daemon.feature import Feature
from learnctl_daemon.watcher import sync_lessons
from learnctl_learning.text import count
from learnctl_protocol.messages.status import Problem
from learnctl_state import pickup, proposals, queue
from learnctl_state.resolver import GLOBAL, Project, checkout_of


async def refresh(
    app: App, projects: Sequence[str] | None = None, *, looking: bool = False
) -> None:
    store, limits = app.store, app.config.settings.review
    await sync_lessons(app)
    for project in app.projects.all() if projects is None else map(app.projects.get, projects):
        seen = store.db.column("SELECT path FROM folders WHERE project = ?", project.id)
        await pick_up(app, project, [Path(folder) for folder in (project.root, *seen) if folder])
    proposals.trim(store, limits)
    for listed in proposals.queued(store, projects):
        await app.give_way()
        for proposal in proposals.select(store, "id = ?", listed.id):  # as it is after the wait
            if proposal.state in proposals.NEXT:
                with app.guard("proposal.unchecked", proposal=proposal.id):
                    queue.check(store, proposal, looking=looking)
    for project_id in projects or known(app):
        await fill(app, project_id)


def known(app: App) -> list[str]:
    """By the library, which can outlive the database."""
    return [*sorted(path.name for path in app.store.library.glob("projects/*/")), GLOBAL.id]


async def fill(app: App, project: str) -> None:
    for _ in queue.fill(app.store, app.config.settings.review, project):
        await app.give_way()
    await app.give_way()


async def pick_up(app: App, project: Project, folders: Iterable[Path]) -> bool:
    """Copy what is new in these folders' `.learnings/`, and say whether there was any."""
    found = False
    for folder in dict.fromkeys(folder.resolve() for folder in folders):
        if app.settings(project).enabled and not app.config.excludes(project, str(folder)):
            for path, stamp in pickup.changed(app.store, folder):
                app.projects.note(project, str(folder))
                pickup.pick_up(app.store, project, path, stamp)
                found = True
                await app.give_way()
    return found


def top_of(cwd: str) -> Path:
    folder = Path(os.path.realpath(cwd))
    checkout = checkout_of(folder)
    return checkout.top if checkout else folder


def notices(app: App, project: Project) -> Iterator[str]:
    proposals.trim(app.store, app.config.settings.review)
    if number := len(proposals.waiting(app.store, [project.id, GLOBAL.id])):
        yield f"{count(number, 'proposal waits', 'proposals wait')} for you (learnctl review)"


def problems(app: App) -> Iterator[Problem]:
    for path, reason in pickup.unreadable(app.store)[:5]:
        yield Problem(f"{path} was not picked up: {reason}.", "Correct the file, or remove it.")


FEATURE = Feature(chores=[refresh], notices=notices, problems=problems)
