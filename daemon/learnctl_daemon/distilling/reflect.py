"""`reflect`: within a `distill` run, drafts from the sessions that are over."""

from itertools import groupby

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.review import upkeep
from learnctl_daemon.runs.limits import Skip
from learnctl_daemon.runs.passes import Pass
from learnctl_daemon.runs.run import Run
from learnctl_learning.distilling import reflect
from learnctl_learning.distilling.reflect import Reflected
from learnctl_learning.drafts import draft_file
from learnctl_learning.excerpts.highlights import highlights
from learnctl_learning.items import ItemId
from learnctl_learning.steps.steps import Step
from learnctl_learning.text import count
from learnctl_state.clock import MINUTE, local_day
from learnctl_state.distilling import findings, twins
from learnctl_state.drafts import drafts, reflections
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import remembered
from learnctl_state.lessons.evidence import Cite
from learnctl_state.repositories.resolver import Project
from learnctl_state.runs import chunks
from learnctl_state.runs.chunks import Chunk, Span
from learnctl_state.signals import sightings
from learnctl_state.transcripts.turns import Session

SESSIONS_PER_CALL = 16
SESSION_BYTES = 900
SIGNAL_BYTES = 200  # more for each correction or cure, up to MOST_BYTES
MOST_BYTES = 3000


async def work(run: Run) -> None:
    await run.model.backend()
    chunk = run.read() if run.options.parked else await run_sync(_read, run)
    shown = await run_sync(_shown, run, chunk)
    changes = Changes(run.store)
    if not shown:  # it has drafts already, or its turns were purged or forgotten
        await run.commit(changes)
        raise Skip("nothing_new")
    known = await run_sync(findings.known, run.store, run.project, run.room)
    reply = await run.ask(
        reflect.SYSTEM, reflect.prompt(shown, known), reflect.ReflectReply, max_tokens=6000
    )
    found = [
        each
        for each in reflect.check(reply, chunk.steps)
        if not known.rejects(each.key, each.draft.lesson)
    ]
    written = sum(_stage(changes, run.project, each) for each in found)
    await run.commit(changes, f"Wrote {count(written, 'lesson')} for review")
    if written and not run.options.dry_run:
        await upkeep.fill(run.core, run.project.id)


def ready(core: Core, project: Project, requested: bool) -> list[Session]:
    """The sessions to reflect on now. They warrant a `distill` run by themselves."""
    if not REFLECT.is_on(settings := core.settings(project)):
        return []
    due = reflections.due(core.store, settings, project.id, chunks.horizon(core.store, settings))
    idle = settings.idle_minutes * MINUTE
    return [session for session in due if requested or session.over_at(idle) <= core.clock()]


def _shown(run: Run, chunk: Chunk) -> list[Step]:
    shown = []
    for _, group in groupby(chunk.steps, key=lambda step: step.session):
        steps = list(group)
        found = sightings.among(run.store, run.project.id, steps)
        marked = {signal.step for signal in found if signal.kind in ("correction", "fix")}
        budget = min(SESSION_BYTES + SIGNAL_BYTES * len(marked), MOST_BYTES)
        shown += highlights(steps, marked, budget)
    return shown


def _read(run: Run) -> Chunk:
    """Whole sessions, where other passes read on from an offset."""
    due = ready(run.core, run.project, run.options.requested)
    if not due:
        raise Skip("nothing_new")
    batch = due[: max(1, min(SESSIONS_PER_CALL, run.room // (2 * MOST_BYTES)))]
    steps, drafted = [], drafts.sessions(run.store, run.project.id)  # files outlive the offsets
    for session in batch:
        if session.session not in drafted:
            steps += reflections.steps_of(run.store, run.project.id, session.session)
    steps = remembered.masked(run.store, steps)
    spans = [Span(session.session, 0, session.last_step) for session in batch]
    history = batch[0].last_at < run.core.clock() - chunks.FRESH
    run.chunk = Chunk(reflections.NAME, run.project.id, spans, steps, due != batch, history)
    run.result.more |= run.chunk.more
    return run.chunk


def _stage(changes: Changes, project: Project, found: Reflected) -> bool:
    store, draft = changes.store, found.draft
    name = drafts.id_for(found.key, draft)
    path = drafts.path_of(store, project.id, name)
    if drafts.is_known(changes, project.id, draft):
        return False
    if lesson := twins.lesson_for(changes, project.id, found.key, draft.lesson, found.evidence):
        changes.report.append(f"Already known as the lesson {lesson.id}: {draft.title}")
        return False
    text = draft_file.render(draft, local_day(found.evidence[0].at), project.name)
    changes.write(path, text)
    changes.fingerprints.append(draft.fingerprint)
    changes.report.append(f"For review: {draft.title}")
    changes.effects.append(Cite(ItemId.of("draft", project.id, name), found.evidence))
    return True


REFLECT = Pass(
    name=reflections.NAME,
    work=work,
    switch=lambda settings: settings.reflect == "background",
)
