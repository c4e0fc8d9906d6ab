"""`guard`, the pass: turning the rules that a person laid down into guards."""

from itertools import islice

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.runs.limits import Skip
from learnctl_daemon.runs.passes import Pass, daily
from learnctl_daemon.runs.run import Run
from learnctl_learning.guards import learning
from learnctl_learning.guards.guard import Guard
from learnctl_learning.guards.learning import Rule
from learnctl_learning.inert import inert_line
from learnctl_state.guards import guards, past, rules, views
from learnctl_state.history.changes import Changes
from learnctl_state.proposals import submission
from learnctl_state.proposals.suggestion import Suggestion
from learnctl_state.repositories.resolver import GLOBAL, Project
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
    asked = await run_sync(lambda: [rules.rule_of(store, stored) for stored, _ in found])
    history = await run_sync(past.Past, store, project)
    # The global history may hold projects that are switched off, so none of it is sent.
    habits = "" if project == GLOBAL.id else await run_sync(rules.habits, history)
    prompt = learning.prompt(asked, habits)
    reply = await run.ask(learning.SYSTEM, prompt, learning.GuardsReply, max_tokens=4000)
    changes, seen = Changes(store), set[str]()
    for rule, guard in learning.proposed(reply, asked):
        if guard.fingerprint not in seen and not await run_sync(_is_covered, store, project, guard):
            seen.add(guard.fingerprint)
            _submit(run, changes, rule, guard, await run_sync(history.test, guard))
    changes.on_commit(rules.note_examined, project, [mark for _, mark in found])
    await run.commit(changes, "Made guards of lessons")


def _is_covered(store: Store, project: str, guard: Guard) -> bool:
    """A guard that is in force is never replaced by a learned one, which might be milder."""
    twin = guards.for_same_calls(store, [project, GLOBAL.id], guard)
    return twin is not None and not guards.why_not(store, twin, project)


def _submit(run: Run, changes: Changes, rule: Rule, guard: Guard, tested: past.Backtest) -> None:
    support, shown = learning.support(rule, tested.firings), views.summed_up(tested)
    if support.is_contradicted or not (support.before_said or rule.is_insisted_on):
        changes.report.append(f"Dropped a guard against {guard.what}. {support.summary}")
        return
    examples = (f"`{line}`" for line in shown.examples[:3])
    suggestion = Suggestion(
        intent=rules.AddGuard(guard),
        # One that acts at the end of a turn costs a turn, so only the person may decide on it.
        kind="lesson" if support.is_strong and not guard.finish else "judgement",
        actor="guard",
        project=run.project.id,
        target=f"guard {guard.name}",
        title=f"Guard against {guard.what}: {guard.line}",
        fingerprint=guards.mark(run.project.id, guard),
        reason=inert_line(" ".join([support.summary, shown.summary, *examples])),
        evidence=rule.said[-3:],
    )
    submission.submit(changes, run.settings, suggestion)


def due(core: Core, project: Project, last: Attempt | None) -> float | None:
    if next(rules.unexamined(core.store, project.id), None) is None:
        return None
    return daily(core, project, last, _REST_SECONDS)


GUARD = Pass(name="guard", work=work, due=due, covers_global=True)
