"""`diagnose`: a model reads each failure that recurs, and says why or that it is no mistake."""

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.runs.limits import Skip
from learnctl_daemon.runs.passes import Pass, daily
from learnctl_daemon.runs.run import Run
from learnctl_learning.items import ItemId
from learnctl_learning.mistakes import diagnosis
from learnctl_learning.mistakes.failure import Failure
from learnctl_learning.mistakes.mistake import Mistake
from learnctl_state.clock import DAY, HOUR
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import deliveries
from learnctl_state.mistakes import asking, failures, mistakes
from learnctl_state.repositories.resolver import Project
from learnctl_state.runs import chunks
from learnctl_state.runs.schedule import Attempt
from learnctl_state.settings import Settings
from learnctl_state.store import Store
from learnctl_state.transcripts import turns

_GROUPS_A_RUN = 12


async def work(run: Run) -> None:
    store, settings, project = run.store, run.settings, run.project.id
    wanted = await run_sync(_wanted, store, settings, project)
    if not wanted:
        raise Skip("nothing_new")
    groups = wanted[:_GROUPS_A_RUN]
    asked = {mistake.key for mistake, _ in groups}
    in_force = await run_sync(mistakes.in_force, store, settings, project)
    told = [e.line for e in in_force if e.key not in asked and e.diagnosis and e.diagnosis.sentence]
    prompt = diagnosis.prompt(groups, told)
    reply = await run.ask(diagnosis.SYSTEM, prompt, diagnosis.DiagnosisReply)
    run.result.more = len(wanted) > len(groups)
    changes, findings = Changes(store), {each.group: each for each in reply.diagnoses}
    for number, (mistake, examples) in enumerate(groups, 1):
        found = diagnosis.checked(findings.get(number), mistake, store.clock())
        changes.on_commit(failures.save_diagnosis, project, examples[-1], found)
        if found.sentence:
            changes.report.append(
                f"{'For review' if found.doubt else 'Explained'}: {found.sentence}"
            )
    await run.commit(changes, "Explained mistakes")
    if not run.options.dry_run:
        for mistake, _ in groups:
            if explained := mistakes.with_key(store, settings, project, mistake.key):
                asking.propose(store, settings, explained)


def _wanted(store: Store, settings: Settings, project: str) -> list[tuple[Mistake, list[Failure]]]:
    """Each mistake to ask about, with its examples.

    These come only from the project's stored sessions. So none is from a private profile, or from
    a project in which the model is switched off.
    """
    readable = {each.session for each in turns.sessions_of(store, project)}
    horizon, found = chunks.horizon(store, settings), []
    for mistake in filter(diagnosis.is_wanted, mistakes.listed(store, settings, project)):
        shown = [each for each in mistake.failures if each.session in readable and each.output]
        examples = diagnosis.examples([each for each in shown if each.at >= horizon])
        if examples and (mistake.diagnosis is None or _still_recurs(store, mistake)):
            found.append((mistake, examples))
    return found


def _still_recurs(store: Store, mistake: Mistake) -> bool:
    """Whether sessions that were told its sentence met it all the same.

    The count has to double each time, so a mistake that no sentence stops is asked about rarely.
    """
    last = mistake.diagnosis
    if not (last and last.sentence) or last.doubt:
        return False
    told = deliveries.first_told(store, [ItemId(mistake.project, mistake.id)], "briefing")
    again = {each.session for each in mistake.failures if told.get(each.session, 0) >= last.at}
    return len(again) >= last.sessions


def due(core: Core, project: Project, last: Attempt | None) -> float | None:
    """At most hourly, so that the groups of a working session go in one request."""
    finished_at = (last and last.finished_at) or 0
    has_worked_since = turns.last_active(core.store, project.id) > finished_at - HOUR
    return daily(core, project, last, HOUR if has_worked_since else DAY)


DIAGNOSE = Pass(name="diagnose", work=work, due=due)
