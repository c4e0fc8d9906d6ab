"""Keeping track of which folder is which project, and saying so where that cannot be told."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import anyio
from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature
from learnctl_daemon.transcripts.reader import Reader
from learnctl_learning.text import clip
from learnctl_protocol.messages.projects import Vouch
from learnctl_protocol.messages.status import Problem
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.merging import contents, worktrees
from learnctl_state.repositories.resolver import Project, Undecided

RETRY_SECONDS = 20


async def vouch(reader: Reader, core: Core, request: Vouch) -> None:
    core.projects.vouched.update(request.places)
    reader.catch_up_soon()


async def retry(reader: Reader, core: Core) -> None:
    while True:
        await anyio.sleep(RETRY_SECONDS)
        for folder in core.projects.unseen():
            with suppress(Undecided):
                await core.projects.look(folder)
                reader.catch_up_soon()


async def look_around(core: Core) -> None:
    """So that a project that is not in use is known again after a rename, too."""
    for known in core.projects.all():
        if os.path.isdir(known.root) and not core.is_off(known):
            with suppress(Undecided):
                if (found := await core.projects.look(known.root)).id == known.id:
                    core.projects.note(found)


async def gather_worktrees(core: Core) -> None:
    """Give a repository the history of its worktrees that were gone before they were first read.

    Each is a merge, which `history` shows and `undo` takes back. One that belongs to an excluded
    project goes there too, so that it is not sent either.
    """
    known = core.projects.all()
    for stray, repository in await run_sync(list, worktrees.strays(core.store, known)):
        changes = Changes(core.store)
        await run_sync(contents.merge, changes, stray, repository)
        changes.fingerprints.append(worktrees.mark_of(stray))
        summary = f"Merged {stray.root}, a worktree that is gone, into {repository.name}"
        operations.apply(changes, "projects", repository.id, summary)


def notices(core: Core, project: Project) -> Iterator[str]:
    if rival := core.projects.take_rival(project):
        command = f"learnctl projects merge {rival.id} {project.id}"
        was = clip(rival.remote or rival.root, 90)
        yield f"this is a new project. If it continues {was}, run: {command}"


def problems(core: Core) -> list[Problem]:
    return [Problem(why.message, why.hint) for why in core.projects.unseen().values()][:3]


def feature(reader: Reader) -> Feature:
    return Feature(
        commands=[Command(Vouch, partial(vouch, reader), waits=False)],
        tasks=[partial(retry, reader), look_around],
        chores=[gather_worktrees],
        on_history=gather_worktrees,
        notices=notices,
        problems=problems,
    )
