"""`guard`, the pass: turning the rules that a person laid down into guards."""

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.runs.limits import Skip
from learnctl_daemon.runs.passes import Pass, daily
from learnctl_daemon.runs.run import Run
from learnctl_learning.guards import learning
from learnctl_learning.guards.guard import Guard
from learnctl_learning.guards.learning import Rule, Support
from learnctl_learning.inert import inert_line
from learnctl_state.guards import guards, past, rules, views
from learnctl_state.guards.rules import Candidate
from learnctl_state.history.changes import Changes
from learnctl_state.proposals import proposals, submission
from learnctl_state.proposals.suggestion import Suggestion
from learnctl_state.repositories.resolver import GLOBAL, Project
from learnctl_state.runs.schedule import Attempt
from learnctl_state.store import Store

_RULES = 20
_REST_SECONDS = 3600


async def work(run: Run) -> None:
    store, project = run.store, run.project.id
    if not run.options.dry_run:
        rules.withdraw_outdated(store, project)
    asked, passed_over, run.result.more = await run_sync(_next_rules, store, project)
    if not (asked or passed_over):
        raise Skip("nothing_new")
    changes = Changes(store)
    suggestions = await _suggestions(run, changes, [*asked.values()]) if asked else []
    room, put_off, applied = rules.room(store, project), set[str](), list[str]()
    for guard, suggestion in suggestions:
        if room <= 0 and not submission.is_direct(run.settings, suggestion):
            put_off.add(guard.lesson)
        elif (verdict := submission.submit(changes, run.settings, suggestion)) == "queued":
            room -= 1
        elif verdict == "applied":
            applied.append(rules.mark_applied(guard))
    if put_off:
        changes.report.append("More guards follow once you have reviewed those that wait.")
    marks = [
        each.mark_for_later if each.stored.lesson.id in put_off else each.mark for each in asked
    ]
    changes.on_commit(rules.note_examined, project, passed_over + marks + applied)
    await run.commit(changes, "Made guards of lessons")


def _next_rules(store: Store, project: str) -> tuple[dict[Candidate, Rule], list[str], bool]:
    """The rules to ask about, the marks of those that are passed over, and whether more remain."""
    asked, passed_over = dict[Candidate, Rule](), list[str]()
    for candidate in rules.unexamined(store, project):
        if len(asked) == _RULES:
            return asked, passed_over, True
        rule = rules.rule_of(store, candidate.stored)
        if candidate.how_said != "mentioned" or rule.names_what_just_ran:
            asked[candidate] = rule
        else:
            passed_over.append(candidate.mark)
    return asked, passed_over, False


async def _suggestions(
    run: Run, changes: Changes, asked: list[Rule]
) -> list[tuple[Guard, Suggestion]]:
    """The model's guards that agree with the history, in the order of their rules."""
    store, project = run.store, run.project.id
    history = await run_sync(past.Past, store, project)
    # The global history may hold projects that are switched off, so none of it is sent.
    habits = "" if project == GLOBAL.id else await run_sync(rules.habits, history)
    prompt = learning.prompt(asked, habits)
    reply = await run.ask(learning.SYSTEM, prompt, learning.GuardsReply, max_tokens=4000)
    found, seen = [], set[str]()
    earlier = await run_sync(rules.proposed_before, store, project)
    for rule, guard in learning.proposed(reply, asked):
        if any(learning.is_near_copy(guard, each) for each in earlier):
            continue
        if guard.fingerprint in seen or await run_sync(_is_covered, store, project, guard):
            continue
        seen.add(guard.fingerprint)
        tested = await run_sync(history.test, guard)
        support = learning.support(rule, tested.firings, tested.requests)
        if learning.is_worth_offering(rule, support):
            found.append((guard, _suggestion(store, project, rule, guard, support, tested)))
        else:
            changes.report.append(f"Dropped a guard against {guard.what}. {support.summary}")
    return found


def _is_covered(store: Store, project: str, guard: Guard) -> bool:
    """Whether a guard for the same calls waits or is in force. A learned one never replaces it."""
    if proposals.open_for(store, project, f"guard {guard.name}"):
        return True
    twin = guards.for_same_calls(store, [project, GLOBAL.id], guard)
    return twin is not None and not guards.why_not(store, twin, project)


def _suggestion(
    store: Store, project: str, rule: Rule, guard: Guard, support: Support, tested: past.Backtest
) -> Suggestion:
    # A guard at the end of a turn costs a turn. A rule's second guard may replace a removed one.
    is_for_the_person = guard.finish or rules.follows_one_applied(store, project, guard)
    shown = views.summed_up(tested)
    examples = (f"`{line}`" for line in shown.examples[:3])
    return Suggestion(
        intent=rules.AddGuard(guard),
        kind="lesson" if support.is_strong and not is_for_the_person else "judgement",
        actor="guard",
        project=project,
        target=f"guard {guard.name}",
        title=f"Guard against {guard.what}: {guard.line}",
        fingerprint=guards.mark(project, guard),
        reason=inert_line(" ".join([support.summary, shown.summary, *examples])),
        evidence=rule.said[-3:],
    )


def due(core: Core, project: Project, last: Attempt | None) -> float | None:
    if next(rules.unexamined(core.store, project.id), None) is None:
        return None
    return daily(core, project, last, _REST_SECONDS)


GUARD = Pass(name="guard", work=work, due=due, covers_global=True)
