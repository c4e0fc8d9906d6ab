"""`observe`: signals and the turns around them in, instincts with verified evidence out."""

from collections.abc import Callable
from math import inf

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.runs.limits import Skip
from learnctl_daemon.runs.passes import Pass
from learnctl_daemon.runs.run import Run
from learnctl_learning.lessons import observe
from learnctl_learning.lessons.findings import dropped
from learnctl_learning.text import count
from learnctl_state.clock import MINUTE
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import findings, observed_steps
from learnctl_state.projects.resolver import Project
from learnctl_state.runs import chunks, ledger, schedule
from learnctl_state.runs.chunks import Unread
from learnctl_state.runs.schedule import Attempt
from learnctl_state.signals import sightings
from learnctl_state.transcripts import turns

MOST_STEPS = 500
ENOUGH_CALLS = 20
PATIENCE = 5 * MINUTE


async def work(run: Run) -> None:
    await run.model.backend()
    store, project = run.store, run.project.id
    due_at = _timing(run.core, run.project, schedule.last_attempt(store, OBSERVE.name, project))
    chunk = run.read(
        max_steps=MOST_STEPS,
        ready=lambda unread: run.options.requested or due_at(unread) <= store.clock(),
    )
    marked = sightings.among(store, project, chunk.steps)
    changes = Changes(store)
    if not marked and not any(step.spoken for step in chunk.steps):
        await run.commit(changes)
        raise Skip("nothing_new")
    steps = observed_steps.around(store, run.settings, chunk, marked)
    known = findings.known(store, project)
    prompt = await run_sync(observe.prompt, steps, marked, known)
    reply = await run.ask(
        observe.SYSTEM, prompt, observe.ObserveReply, tier="fast", max_tokens=4000
    )
    found = observe.check(reply, steps, known)
    for finding in found:
        findings.stage(changes, run.settings, OBSERVE.name, project, finding)
    changes.report += dropped("instinct", given=len(reply.instincts), kept=len(found))
    await run.commit(changes, f"Observed {count(len(found), 'instinct')}")


def due(core: Core, project: Project, last: Attempt | None) -> float | None:
    waiting = chunks.unread(core.store, core.settings(project), OBSERVE.name, project.id)
    soonest = min(map(_timing(core, project, last), waiting), default=inf)
    return None if soonest == inf else soonest


def _timing(core: Core, project: Project, last: Attempt | None) -> Callable[[Unread], float]:
    """When a session's unread steps are worth a run."""
    store, settings, now = core.store, core.settings(project), core.clock()
    # History leaves half of the day's runs to new work.
    spent = ledger.runs_today(store, OBSERVE.name, project.id) >= settings.pace.observe_runs / 2

    def due_at(unread: Unread) -> float:
        session, after = unread
        if spent and session.last_at < now - chunks.FRESH:
            return inf
        over = session.over_at(settings.idle_minutes * MINUTE)
        if over <= now:
            return over
        steps = turns.of_session(store, project.id, session.session, after=after, limit=MOST_STEPS)
        if len(steps) < MOST_STEPS and not sightings.among(store, project.id, steps):
            return over
        if sum(step.kind == "tool" for step in steps) >= ENOUGH_CALLS:
            return now
        return min(over, max((last and last.finished_at) or 0, steps[0].at) + PATIENCE)

    return due_at


OBSERVE = Pass(
    name="observe",
    work=work,
    due=due,
    cap=lambda settings: settings.pace.observe_runs,
    reads_turns=True,
)
