"""Keeping the review queue up to date, and saying when something waits in it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature
from learnctl_daemon.mistakes.following import offer_mends
from learnctl_daemon.pacing import paced
from learnctl_daemon.team.delivery import notice
from learnctl_learning.text import count
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.status import Problem
from learnctl_state.drafts import learnings_folder
from learnctl_state.lessons.instruction_intents import MendLine
from learnctl_state.mistakes import asking, mistakes
from learnctl_state.proposals import proposals, submission
from learnctl_state.proposals.proposals import Proposal
from learnctl_state.repositories.resolver import GLOBAL, Project, checkout_of
from learnctl_state.review import outdated, queue
from learnctl_state.transcripts import turns

OUTDATED_LIMIT = 5


async def refresh(
    core: Core, projects: Sequence[str] | None = None, *, looking: bool = False
) -> None:
    store, limits = core.store, core.config.settings.review
    for project in core.projects.all() if projects is None else map(core.projects.get, projects):
        seen = core.projects.folders_of(project.id) + turns.folders_of(store, project.id)
        await pick_up(core, project, [Path(folder) for folder in (project.root, *seen) if folder])
        with core.guard("mends.failed", project=project.id):
            await offer_mends(core, project)
        with core.guard("fixes.unchecked", project=project.id):
            asking.withdraw_needless(store, core.settings(project), project.id)
        with core.guard("instructions.unchecked", project=project.id):
            await offer_outdated(core, project)
        with core.guard("shared.failed", project=project.id):
            await notice(core, project)
    proposals.trim(store, limits)
    proposals.release(store)
    async for listed in paced(core, proposals.queued(store, projects)):
        with core.guard("proposal.unchecked", proposal=listed.id):
            proposal = proposals.find(store, listed.id)  # as it is after the wait
            if proposal and proposal.is_open:
                queue.check(store, proposal, looking=looking)
    for project_id in projects or known(core):
        await fill(core, project_id)


async def offer_outdated(core: Core, project: Project) -> None:
    """Propose mending outdated lines, a few at a time, so that they cannot fill the queue."""
    store, settings = core.store, core.settings(project)
    if not core.may_read() or core.is_off(project) or not settings.passes.propose:
        return
    found = await run_sync(outdated.suggestions, store, project)
    queued = proposals.queued(store, [project.id]) if found else []
    room = OUTDATED_LIMIT - sum(isinstance(each.latest.intent, MendLine) for each in queued)
    async for each in paced(core, found):
        if room > 0 and not proposals.was_offered(store, each):
            with suppress(Refusal):  # such as a line that stands twice, or a file that is read-only
                if submission.submit_alone(store, settings, each) == "queued":
                    room -= 1


def known(core: Core) -> list[str]:
    """The ids of all projects, with any that only the library still knows of."""
    return [*sorted(project.id for project in core.projects.everything()), GLOBAL.id]


async def pick_up_here(core: Core, scope: Scope) -> None:
    here = core.projects.resolve(scope.cwd)
    if core.store.folder(here.id).is_dir():  # a new database has yet to learn where it is
        core.projects.note(here)
    if scope.all or here.id == core.project(scope).id:
        await pick_up(core, here, [Path(scope.cwd), top_of(scope.cwd)])
        await notice(core, here, scope.cwd)


async def collect(core: Core, project: Project, cwd: str, *more: Path) -> None:
    """Queue the drafts that were left in a folder, at its checkout's top, or in `more`."""
    if cwd and await pick_up(core, project, [Path(cwd), top_of(cwd), *more]):
        await fill(core, project.id)


async def find(core: Core, scope: Scope, name: str) -> Proposal:
    """The open proposal that a person means. A mistake that waits is put back in the queue."""
    if not name.isdecimal():
        await pick_up_here(core, scope)
    store, projects, name = core.store, core.scope_ids(scope) or known(core), name.strip()
    proposals.trim(store, core.config.settings.review)
    if found := queue.find(store, projects, name):
        return found
    for project in map(core.projects.get, projects):
        settings = core.settings(project)
        mistake = mistakes.with_id(store, settings, project.id, name)
        if mistake and mistake.question:
            asking.propose(store, settings, mistake)
            for proposal in proposals.waiting(store, [mistake.project]):
                if mistake.question.fingerprint in proposal.fingerprints:
                    return proposal
    raise Refusal(f"Nothing called {name} waits here.", "`learnctl review list --all` shows all.")


async def fill(core: Core, project: str) -> None:
    """Put waiting drafts and lessons into the queue, as far as it has room."""
    if core.config.excludes(core.projects.get(project)):
        return
    found = await run_sync(queue.unqueued, core.store, project)
    async for item, each in paced(core, found.items()):
        if each.why == "no_room" and proposals.room(core.store, core.config.settings.review) > 0:
            queue.enqueue(core.store, item)


async def pick_up(core: Core, project: Project, folders: Iterable[Path]) -> bool:
    """Copy what is new in these folders' `.learnings/`, and say whether there was any."""
    found = False
    for folder in dict.fromkeys(
        f.resolve() for f in folders if (f / learnings_folder.FOLDER).is_dir()
    ):
        if not core.config.is_off(project, str(folder)):
            async for path, stamp in paced(core, learnings_folder.changed(core.store, folder)):
                core.projects.note(project, str(folder))
                learnings_folder.pick_up(core.store, project, path, stamp)
                found = True
    return found


def top_of(cwd: str) -> Path:
    folder = Path(os.path.realpath(cwd))
    checkout = checkout_of(folder)
    return checkout.top if checkout else folder


def notices(core: Core, project: Project) -> Iterator[str]:
    if not core.writing_aside:
        proposals.trim(core.store, core.config.settings.review)
    waiting = [each.id for each in proposals.waiting(core.store, [project.id, GLOBAL.id])]
    if new := proposals.take_news(core.store, project.id, waiting):
        in_all = f", {len(waiting)} in all" if len(waiting) > new else ""
        changes = count(new, "new change waits", "new changes wait")
        yield f"{changes} for you{in_all} (learnctl review)"


def problems(core: Core) -> Iterator[Problem]:
    for path, reason in learnings_folder.unreadable(core.store)[:5]:
        yield Problem(f"{path} was not picked up: {reason}.", "Correct the file, or remove it.")


FEATURE = Feature(chores=[refresh], notices=notices, problems=problems, on_visit=collect)
