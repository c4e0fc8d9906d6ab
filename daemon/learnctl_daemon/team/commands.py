"""`share`."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature, Features
from learnctl_daemon.guards.item import GuardItem
from learnctl_daemon.item import Item
from learnctl_daemon.lessons.item import LessonItem
from learnctl_daemon.mistakes.item import MistakeItem
from learnctl_daemon.team.delivery import notice, offered, top_of
from learnctl_learning.items import ItemId
from learnctl_learning.text import clip, count
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.team import (
    Candidate,
    DecideShared,
    Share,
    Shared,
    SharedRow,
    ShowTeam,
    TeamView,
    Unshare,
)
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.repositories.git import GitFailed
from learnctl_state.repositories.resolver import GLOBAL, Project
from learnctl_state.team import approvals, giving, repository
from learnctl_state.team.approvals import AcceptShared
from learnctl_state.team.giving import Own, Sharer
from learnctl_state.team.offers import Offer


async def show(core: Core, request: ShowTeam) -> TeamView:
    project, top = _checkout(core, request.scope)
    found = await notice(core, project, str(top))
    sharer = await run_sync(Sharer, core.store, project, top)
    shareables = await run_sync(sharer.worth_sharing, core.settings(project))
    return TeamView(
        [Candidate(each.id, each.item.kind, each.item.line) for each in shareables],
        [*map(_row, found)],
        (await run_sync(repository.offered, top)).faults,
    )


async def share(others: Features, core: Core, request: Share) -> Shared:
    project, top = _checkout(core, request.scope)
    sharer = await run_sync(Sharer, core.store, project, top)
    shareables = [
        sharer.shareable(_own(await others.find(request.scope, name)))
        for name in dict.fromkeys(request.ids)
    ]
    changes = Changes(core.store)
    paths = giving.stage(changes, project.id, top, shareables)
    core.projects.note(project)
    summary = f"Share {clip(', '.join(shareable.id for shareable in shareables), 200)}"
    operation = operations.apply(changes, operations.USER, project.id, summary)
    rows = [
        _row(Offer(str(path.relative_to(top)), each.item, "accepted", ""))
        for path, each in zip(paths, shareables, strict=True)
    ]
    written = f"Wrote {count(len(set(paths)), 'file')}, for you to commit."
    return Shared(written if operation else "The repository has that already.", operation, rows)


async def unshare(core: Core, request: Unshare) -> Shared:
    project, top = _checkout(core, request.scope)
    found, changes = await notice(core, project, str(top)), Changes(core.store)
    rows, still_own = [], False
    for name in dict.fromkeys(request.ids):
        offer = _named(found, name) or giving.copy_of(core.store, project.id, name, found)
        if offer is None or not (top / offer.path).exists():
            hint = "`learnctl share` lists them. Pull first, if only the default branch has it."
            raise Refusal(f"This checkout shares nothing called {clip(name, 200)}.", hint)
        giving.take_back(changes, project.id, top / offer.path, offer.item)
        rows.append(_row(offer._replace(state="rejected")))
        still_own |= offer.state == "had"
    summary = f"Stop sharing {clip(', '.join(row.id for row in rows), 200)}"
    operation = operations.apply(changes, operations.USER, project.id, summary)
    await notice(core, project, str(top))
    message = f"Removed {count(len(rows), 'file')}. Commit and push that, to end it for the team."
    return Shared(f"{message} Your own copy stays." if still_own else message, operation, rows)


def _end_shared_copies(core: Core, scope: Scope, item: ItemId, changes: Changes) -> list[str]:
    """Reject the team's copy of an item that its author ends, or it would act in its place."""
    here, ended = None if scope.all or scope.project else core.project(scope), list[str]()
    for project in core.projects.all():
        is_shared = item.name in giving.files_of_own(core.store, project.id)
        if is_shared and item.project in (project.id, GLOBAL.id):
            with suppress(GitFailed):  # the person can end their own item whatever git does
                found = offered(core, project, scope.cwd if project == here else "")
                if copy := giving.copy_of(core.store, project.id, item.name, found):
                    approvals.reject(changes, project.id, copy.item)
                    command = f"learnctl share --remove {copy.id}"
                    command += core.project_flag(project.id, scope.cwd)
                    changes.report.append(f"The team of {project.name} still has it: `{command}`")
                    ended.append(project.id)
    return ended


async def decide(core: Core, request: DecideShared) -> Shared:
    project, top = _checkout(core, request.scope)
    found = await notice(core, project, str(top))
    for name in request.ids:
        if not _named(found, name):
            hint = "It may have changed. `learnctl share` lists them."
            raise Refusal(f"The repository shares nothing called {clip(name, 200)}.", hint)
    chosen = [each for each in found if each.names & {*request.ids}]
    chosen = chosen or [each for each in found if each.state == "waiting"]
    changes = Changes(core.store)
    if not chosen:
        return Shared("No shared item waits.", None, [])
    for offer in chosen:
        if request.accept:
            AcceptShared(offer.item).stage(changes, project.id)
        else:
            approvals.reject(changes, project.id, offer.item)
    verb, items = "Accept" if request.accept else "Reject", count(len(chosen), "shared item")
    operation = operations.apply(changes, operations.USER, project.id, f"{verb} {items}")
    decided = {each.item for each in chosen}
    rows = [_row(each) for each in await notice(core, project, str(top)) if each.item in decided]
    return Shared(f"{verb}ed {items}.", operation, rows)


def _named(found: list[Offer], name: str) -> Offer | None:
    named = [each for each in found if name in each.names]
    if len(named) > 1:
        paths = ", ".join(each.path for each in named)
        raise Refusal(f"Several shared files are called {name}.", f"Give a path: {paths}")
    return next(iter(named), None)


def _checkout(core: Core, scope: Scope) -> tuple[Project, Path]:
    project = core.project(scope)
    if not project.root:
        raise Refusal(
            "This folder is no project.", "Run it in a checkout of the team's repository."
        )
    cwd = scope.cwd if core.reaches(project.id, scope.cwd) else ""
    if core.config.is_off(project, cwd):
        raise Refusal(f"learnctl is off for {project.name}.", "`learnctl status` says why.")
    return project, top_of(project, cwd)


def _own(item: Item) -> Own:
    if isinstance(item, LessonItem | MistakeItem | GuardItem):
        return item.stored
    raise Refusal(
        f"{item.id.name} is a {item.label}.", "Lessons, mistakes and guards can be shared."
    )


def _row(offer: Offer) -> SharedRow:
    item = offer.item
    return SharedRow(
        offer.id, item.kind, item.line, offer.path, offer.state, offer.conflict, item.digest
    )


def feature(others: Features) -> Feature:
    return Feature(
        commands=[
            Command(ShowTeam, show, fresh=["turns", "lessons"]),
            Command(Share, partial(share, others), fresh=["turns", "lessons"]),
            Command(Unshare, unshare, fresh=["turns", "lessons"]),
            Command(DecideShared, decide, fresh=["turns", "lessons"]),
        ],
        ends_copies=_end_shared_copies,
    )
