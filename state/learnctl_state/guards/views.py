"""A guard as `guard`, `why` and `report` show it."""

from collections.abc import Iterable, Sequence

from learnctl_learning.guards import learning
from learnctl_learning.text import count
from learnctl_protocol.messages.guards import Backtest, GuardRow
from learnctl_state.guards import guards, past, rules, stops
from learnctl_state.guards.guards import Kept
from learnctl_state.lessons import lessons
from learnctl_state.projects.projects import Projects
from learnctl_state.store import Store

_EXAMPLES = 5


def rows(store: Store, projects: Sequence[str] | None, since: float = 0) -> list[GuardRow]:
    return [row(store, kept, since) for kept in guards.listed(store, projects)]


def row(store: Store, kept: Kept, since: float = 0) -> GuardRow:
    guard, record = kept.guard, stops.record_of(store, kept, since)
    return GuardRow(
        id=kept.id,
        project=kept.project,
        project_name=Projects(store).get(kept.project).name,
        command=guard.command,
        path=guard.path,
        content=guard.content,
        on_branch=guard.on_branch,
        exceptions=guard.exceptions,
        unless_after=guard.unless_after,
        unless_changed=guard.unless_changed,
        finish=guard.finish,
        main_agent=guard.main_agent,
        level=guard.level,
        message=guard.line,
        what=guard.what,
        lesson=guard.lesson,
        why_not=guards.why_not(store, kept, kept.project),
        stopped=record.stopped,
        overridden=record.overridden,
        flagged=record.flagged and guard.level == "remind",
        file=str(kept.path),
    )


def reasoning(store: Store, kept: Kept) -> list[str]:
    """What `why` says of a guard: what it does, what it has done, and its back-test."""
    shown = row(store, kept)
    found = past.backtest(store, kept.project, kept.guard)
    tested = summed_up(found)
    lines = [f"It acts on {shown.what}, at the level {shown.level}."]
    if shown.lesson:
        lines.append(f"It was made from the lesson {shown.lesson}, and follows it.")
    if source := lessons.get(store, kept.project, shown.lesson):
        rule = rules.rule_of(store, source)
        if rule.said:
            lines.append(learning.support(rule, found.firings, found.requests).summary)
    doubt = ", so it may be wrong" if shown.flagged else ""
    lines.append(
        f"It has stopped {count(shown.stopped, 'turn' if shown.finish else 'call')}. The agent"
        f" overrode it, with no objection from you, in {count(shown.overridden, 'session')}{doubt}."
    )
    return [*lines, tested.summary, *(f"`{example}`" for example in tested.examples)]


def summed_up(tested: past.Backtest) -> Backtest:
    matched = len(tested.firings)
    summary = f"It matches {matched:,} of {count(tested.looked_at, f'past {tested.unit}')}."
    if tested.untested:
        summary += (
            f" {tested.untested:,} could not be tested, as the transcript or branch is unknown."
        )
    if tested.usual_branch:
        summary += f" None was made on that branch; most were on `{tested.usual_branch}`."
    examples = _latest(each.shown for each in tested.firings)
    return Backtest(
        tested.looked_at,
        matched,
        examples,
        summary,
        _latest([*tested.worded, *tested.near]),
        tested.untested,
    )


def _latest(lines: Iterable[str]) -> list[str]:
    return [*dict.fromkeys(reversed([*lines]))][:_EXAMPLES]
