"""Giving a repository the history of its worktrees that were gone before they were first read."""

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.merging import contents, worktrees

ACTOR = "projects"


async def gather(core: Core) -> None:
    """Each is a merge, which `history` shows and `undo` takes back.

    One that belongs to an excluded project goes there too, so that it is not sent either.
    """
    known = core.projects.all()
    for stray, repository in await run_sync(list, worktrees.strays(core.store, known)):
        changes = Changes(core.store)
        await run_sync(contents.merge, changes, stray, repository)
        changes.fingerprints.append(worktrees.mark_of(stray))
        summary = f"Merged {stray.root}, a worktree that is gone, into {repository.name}"
        operations.apply(changes, ACTOR, repository.id, summary)
