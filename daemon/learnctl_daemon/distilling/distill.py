"""`distill`: turns in, facts with verified evidence out."""

from collections.abc import Iterator

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.distilling import reflect
from learnctl_daemon.runs.limits import Skip
from learnctl_daemon.runs.passes import Pass
from learnctl_daemon.runs.run import Run
from learnctl_daemon.scout.scout import SCOUT
from learnctl_learning.distilling import distill
from learnctl_learning.signals.rules import may_lay_down_rule
from learnctl_learning.steps.steps import turns
from learnctl_learning.text import count
from learnctl_state.clock import HOUR
from learnctl_state.distilling import findings
from learnctl_state.history.changes import Changes
from learnctl_state.repositories.resolver import Project
from learnctl_state.runs import chunks, ledger, schedule
from learnctl_state.runs.chunks import Chunk, Portion
from learnctl_state.runs.schedule import Attempt

FEWEST_TURNS = 4
PORTION = Portion(max_bytes=300_000, max_steps=2500)  # of which about a sixth is sent


async def work(run: Run) -> None:
    await run.model.backend()  # without one, even a few turns are left for when there is
    chunk = await run_sync(run.read, PORTION)
    run.model.admit()
    if _is_too_little(run, chunk):
        changes = Changes(run.store)
        for skipped in _passed_over(run, chunk):
            changes.on_commit(chunks.advance, skipped)
        await run.commit(changes)
        raise Skip("too_few_turns", f"Fewer than {FEWEST_TURNS} new turns.")
    known = await run_sync(findings.known, run.store, run.project, run.room)
    prompt = await run_sync(distill.prompt, chunk.steps, known)
    reply = await run.ask(distill.SYSTEM, prompt, distill.DistillReply)
    found = await run_sync(distill.check, reply, chunk.steps, known)
    changes = Changes(run.store)
    stager = findings.Stager(changes, run.settings, "distill", run.project.id)
    for finding in found:
        stager.stage(finding)
    run.note_checks("fact", given=len(reply.facts), kept=len(found))
    await run.commit(changes, f"Found {count(len(found), 'lesson')} in your sessions")


def due(core: Core, project: Project, last: Attempt | None) -> float | None:
    settings = core.settings(project)
    parts = [DISTILL, *DISTILL.parts_on(settings)]
    waiting = [
        item.session.first_at
        for part in parts
        if part.reads_turns
        for item in chunks.unread(core.store, settings, part.name, project.id)
    ]
    if not waiting and not reflect.ready(core, project, requested=False):
        return None
    finished = (last and last.finished_at) or 0
    # A backlog is worked off without the interval, but leaves half of the day's runs to new work.
    used = ledger.runs_today(core.store, DISTILL.name, project.id)
    if last and last.more and used < settings.pace.deep_runs / 2:
        return finished
    # Counting from the first unread session too keeps a run from landing on its opening turns.
    since = max(finished, min([*waiting, core.clock()]) if waiting else 0)
    return since + settings.pace.distill_hours * HOUR


def _is_too_little(run: Run, chunk: Chunk) -> bool:
    last = schedule.last_attempt(run.store, DISTILL.name, run.project.id)
    if chunk.steps and (chunk.more or chunk.parked or (last and last.more)):
        return False  # it is part of something larger
    few = len(list(turns(chunk.steps))) < FEWEST_TURNS
    few &= not any(map(may_lay_down_rule, chunk.steps))
    return few and not reflect.ready(run.core, run.project, run.options.requested)


def _passed_over(run: Run, chunk: Chunk) -> Iterator[Chunk]:
    """The run's later parts skip these turns too, unless they have earlier ones still to read."""
    for part in DISTILL.parts_on(run.settings):
        unread = chunks.unread(run.store, run.settings, part.name, run.project.id)
        level = {(item.session.session, item.after) for item in unread if part.reads_turns}
        spans = [span for span in chunk.spans if (span.session, span.after) in level]
        yield chunk._replace(name=part.name, spans=spans)


DISTILL = Pass(
    name="distill",
    work=work,
    due=due,
    cap=lambda settings: settings.pace.deep_runs,
    parts=[reflect.REFLECT, SCOUT],
    locks=True,
    reads_turns=True,
)
