"""`guard`, the pass: turning the rules that a person laid down into guards."""

from itertools import islice

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.runs.limits import Skip
from learnctl_daemon.runs.passes import Pass
from learnctl_daemon.runs.run import Run
from learnctl_learning.guards import learning
from learnctl_learning.guards.guard import Guard
from learnctl_learning.guards.learning import Rule
from learnctl_learning.transcripts.evidence import Evidence
from learnctl_state.guards import guards, past, rules, views
from learnctl_state.history.changes import Changes
from learnctl_state.projects.resolver import GLOBAL, Project
from learnctl_state.review import submission
from learnctl_state.review.suggestion import Suggestion
from learnctl_state.runs.schedule import Attempt
from learnctl_state.store import Store

_RULES = 20
_REST_SECONDS = 3600


async def work(run: Run) -> None:
    store, project = run.store, run.project.id
    found = list(islice(rules.unexamined(store, project), _RULES + 1))
    if not found:
        raise Skip("nothing_new")
    run.result.more, found = len(found) > _RULES, found[:_RULES]
    asked = await run_sync(lambda: [rules.rule_of(store, *each) for each in found])
    said = {stored.lesson.id: quotes for stored, quotes in found}
    reply = await run.ask(
        learning.SYSTEM, learning.prompt(asked), learning.GuardsReply, max_tokens=1500
    )
    changes = Changes(store)
    for rule, guard in learning.proposed(reply, asked):
        if not await run_sync(_is_covered, store, project, guard):
            await _submit(run, changes, rule, guard, said[guard.lesson])
    changes.effects.append(rules.Examined(project, [rule.lesson.fingerprint for rule in asked]))
    await run.commit(changes, "Made guards of lessons")


def _is_covered(store: Store, project: str, guard: Guard) -> bool:
    """A guard that is in force is never replaced by a learned one, which might be milder."""
    twin = guards.for_same_calls(store, [project, GLOBAL.id], guard)
    return twin is not None and not guards.why_not(store, twin, project)


async def _submit(
    run: Run, changes: Changes, rule: Rule, guard: Guard, said: list[Evidence]
) -> None:
    store, project = run.store, run.project.id
    tested = await run_sync(past.backtest, store, project, guard)
    accepted = await run_sync(past.accepted_since, store, tested, rule.said_at)
    if fault := learning.fault(rule, [step for _, step in tested.stopped], accepted):
        changes.report.append(f"Dropped a guard against {guard.what}: {fault}.")
        return
    shown = views.summed_up(tested)
    suggestion = Suggestion(
        intent=rules.AddGuard(guard),
        kind="lesson",
        actor="guard",
        project=project,
        target=f"guard {guard.name}",
        title=f"Guard against {guard.what}: {guard.line}",
        fingerprint=guards.mark(project, guard),
        reason=" ".join([shown.summary, *(f"`{line}`" for line in shown.examples[:3])]),
        evidence=said[:3],
    )
    submission.submit(changes, run.settings, suggestion)


def due(core: Core, project: Project, last: Attempt | None) -> float | None:
    if next(rules.unexamined(core.store, project.id), None) is None:
        return None
    if last is None or last.finished_at is None:
        return core.started_at
    return last.finished_at + (0 if last.more else _REST_SECONDS)


GUARD = Pass(name="guard", work=work, due=due, covers_global=True)
