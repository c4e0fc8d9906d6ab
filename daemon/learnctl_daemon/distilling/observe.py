"""`observe`: the person's messages in, the rules that they keep having to say out."""

from collections.abc import Callable, Mapping
from math import inf

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.runs.limits import Skip
from learnctl_daemon.runs.model_access import Tier
from learnctl_daemon.runs.passes import Pass
from learnctl_daemon.runs.run import Run
from learnctl_learning.distilling import observe
from learnctl_learning.signals.rules import may_lay_down_rule
from learnctl_learning.text import count
from learnctl_state.clock import MINUTE
from learnctl_state.distilling import findings, words
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import written
from learnctl_state.repositories.resolver import Project
from learnctl_state.runs import chunks, ledger, schedule
from learnctl_state.runs.chunks import Unread
from learnctl_state.runs.schedule import Attempt
from learnctl_state.signals import sightings
from learnctl_state.transcripts import turns

MOST_STEPS = 500
ENOUGH_CALLS = 20
PATIENCE = 5 * MINUTE
FEW_SESSIONS = 5  # seeing what repeats across more than these takes the deep model


async def work(run: Run) -> None:
    await run.model.backend()
    store, project = run.store, run.project
    due_at = _timing(run.core, project, schedule.last_attempt(store, OBSERVE.name, project.id))
    chunk = await run_sync(
        run.read,
        words.portion(store, run.settings),
        lambda unread: run.options.requested or due_at(unread) <= store.clock(),
    )
    changes = Changes(store)
    sessions = {step.session for step in chunk.steps if step.spoken}
    if not sessions:
        await run.commit(changes)
        raise Skip("nothing_new")

    steps = await run_sync(words.in_context, store, run.settings, chunk, run.room)
    known = await run_sync(findings.known, store, project, run.room)
    prompt = await run_sync(observe.prompt, steps, known)
    tier: Tier = "deep" if len(sessions) > FEW_SESSIONS else "fast"
    reply = await run.ask(observe.SYSTEM, prompt, observe.ObserveReply, tier=tier)
    found = await run_sync(observe.check, reply, steps, known)
    stager = findings.Stager(changes, run.settings, OBSERVE.name, project.id)
    for finding in found:
        stager.stage(finding)
    run.note_checks("instinct", given=len(reply.instincts), kept=len(found))
    await run.commit(changes, f"Found {count(len(found), 'lesson')} in your words")
    await note_written(run, {})


async def note_written(run: Run, quotes: Mapping[str, str]) -> None:
    """Note which lessons the instruction files say. `quotes` are where a model found some."""
    if not run.options.dry_run:
        found = await run_sync(written.look, run.store, run.project, quotes)
        written.keep(run.store, run.project.id, found)


def due(core: Core, project: Project, last: Attempt | None) -> float | None:
    settings = core.settings(project)
    portion = words.portion(core.store, settings)
    waiting = chunks.unread(core.store, settings, OBSERVE.name, project.id, portion)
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
        said = [step for step in steps if step.spoken]
        urgent = any(may_lay_down_rule(s) or sightings.is_correction(store, s.id) for s in said)
        if len(steps) < MOST_STEPS and not urgent:
            return over
        if sum(step.kind == "tool" for step in steps) >= ENOUGH_CALLS:
            return now
        return min(over, max((last and last.finished_at) or 0, steps[0].at) + PATIENCE)

    return due_at


OBSERVE = Pass(
    name=words.PASS,
    work=work,
    due=due,
    cap=lambda settings: settings.pace.observe_runs,
    reads_turns=True,
)
