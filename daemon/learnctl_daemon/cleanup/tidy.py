"""`tidy`: the person's instruction files, memory and notes, and the drafts that wait."""

from pathlib import Path

from anyio.to_thread import run_sync

from learnctl_daemon.cleanup import cleaning
from learnctl_daemon.runs.limits import Skip
from learnctl_daemon.runs.passes import Pass
from learnctl_daemon.runs.run import Run
from learnctl_learning.text import count
from learnctl_state.cleanup import recent_drafts, sources
from learnctl_state.clock import DAY, local_day
from learnctl_state.history.changes import Changes
from learnctl_state.repositories.resolver import GLOBAL


async def work(run: Run) -> None:
    store, project, job = run.store, run.project, cleaning.Cleaning(run)
    if project != GLOBAL and not (project.root and Path(project.root).is_dir()):
        raise Skip("nothing_new", "The project's folder is gone.")
    since = local_day(store.clock() - sources.RECENT_DAYS * DAY)
    files, notes = await run_sync(sources.documents, store, project, run.settings.tidy.paths, since)
    run.result.report += notes
    plan = await job.plan(
        [*files, await run_sync(recent_drafts.document, store, project.id, since)]
    )
    # A draft waits for a person as it is, and so needs no second proposal about it.
    plan.waiting = [edit for edit in plan.waiting if not any(d.closed for d in edit.documents)]
    changes = Changes(store)
    job.carry_out(changes, plan, recent_drafts)
    await job.commit(changes, f"Tidied {count(len(changes.files), 'file')}")


TIDY = Pass(name="tidy", work=work, due=cleaning.due, locks=True, covers_global=True)
