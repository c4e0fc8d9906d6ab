"""Keeping the review queue up to date, and saying when something waits in it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from learnctl_daemon.app import App
from learnctl_daemon.feature import Feature
from learnctl_daemon.transcripts.watcher import sync_lessons
from learnctl_learning.text import count
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.status import Problem
from learnctl_state.drafts import learnings_folder
from learnctl_state.mistakes import fixes
from learnctl_state.projects.resolver import GLOBAL, Project, checkout_of
from learnctl_state.review import proposals, queue
from learnctl_state.review.proposals import Proposal

_FOLDERS = (
    "SELECT path FROM folders WHERE project = ?1 UNION SELECT cwd FROM sessions WHERE project = ?1"
)


async def refresh(
    app: App, projects: Sequence[str] | None = None, *, looking: bool = False
) -> None:
    store, limits = app.store, app.config.settings.review
    await sync_lessons(app)
    for project in app.projects.all() if projects is None else map(app.projects.get, projects):
        seen = store.db.column(_FOLDERS, project.id)
        await pick_up(app, project, [Path(folder) for folder in (project.root, *seen) if folder])
    proposals.trim(store, limits)
    proposals.release(store)
    for listed in proposals.queued(store, projects):
        await app.give_way()
        for proposal in proposals.select(store, "id = ?", listed.id):  # as it is after the wait
            if proposal.state in proposals.NEXT:
                with app.guard("proposal.unchecked", proposal=proposal.id):
                    queue.check(store, proposal, looking=looking)
    for project_id in projects or known(app):
        await fill(app, project_id)


def known(app: App) -> list[str]:
    """By the library too, which can outlive the database."""
    return [*sorted(project.id for project in app.projects.everything()), GLOBAL.id]


async def pick_up_here(app: App, scope: Scope) -> None:
    here = app.projects.resolve(scope.cwd)
    if app.store.folder(here.id).is_dir():  # a new database has yet to learn where it is
        app.projects.note(here)
    if scope.all or here.id == app.project(scope).id:
        await pick_up(app, here, [Path(scope.cwd), top_of(scope.cwd)])


async def find(app: App, scope: Scope, name: str) -> Proposal:
    """The open proposal that a person means. A fix that waits is put back in the queue."""
    if not name.isdecimal():
        await pick_up_here(app, scope)
    store, projects, name = app.store, app.scope_ids(scope) or known(app), name.strip()
    proposals.trim(store, app.config.settings.review)
    if found := queue.find(store, projects, name):
        return found
    for project in map(app.projects.get, projects):
        settings = app.settings(project)
        for fix in fixes.of(store, settings, project.id):
            if fix.id == name and fix.state == "waiting":
                fixes.propose(store, settings, fix)
                for proposal in proposals.waiting(store, [project.id]):
                    if fix.fingerprint in proposal.fingerprints:
                        return proposal
    raise Refusal(f"Nothing called {name} waits here.", "`learnctl review list --all` shows all.")


async def fill(app: App, project: str) -> None:
    for _ in queue.fill(app.store, app.config.settings.review, project):
        await app.give_way()
    await app.give_way()


async def pick_up(app: App, project: Project, folders: Iterable[Path]) -> bool:
    """Copy what is new in these folders' `.learnings/`, and say whether there was any."""
    found = False
    for folder in dict.fromkeys(
        f.resolve() for f in folders if (f / learnings_folder.FOLDER).is_dir()
    ):
        if app.settings(project).enabled and not app.config.excludes(project, str(folder)):
            for path, stamp in learnings_folder.changed(app.store, folder):
                app.projects.note(project, str(folder))
                learnings_folder.pick_up(app.store, project, path, stamp)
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
    for path, reason in learnings_folder.unreadable(app.store)[:5]:
        yield Problem(f"{path} was not picked up: {reason}.", "Correct the file, or remove it.")


FEATURE = Feature(chores=[refresh], notices=notices, problems=problems)
