"""A guard as `guard`, `why` and `report` show it."""

from collections.abc import Sequence

from learnctl_learning.text import clip, count, one_line
from learnctl_protocol.messages.guards import Backtest, GuardRow
from learnctl_state.guards import guards, past, stops
from learnctl_state.guards.guards import Kept
from learnctl_state.projects.projects import Projects
from learnctl_state.store import Store

_EXAMPLES = 5


def rows(store: Store, projects: Sequence[str] | None, since: float = 0) -> list[GuardRow]:
    return [row(store, kept, since) for kept in guards.listed(store, projects)]


def row(store: Store, kept: Kept, since: float = 0) -> GuardRow:
    guard, tally = kept.guard, stops.tally(store, kept, since)
    return GuardRow(
        id=kept.id,
        project=kept.project,
        project_name=Projects(store).get(kept.project).name,
        command=guard.command,
        path=guard.path,
        unless_after=guard.unless_after,
        level=guard.level,
        message=guard.line,
        what=guard.what,
        lesson=guard.lesson,
        why_not=guards.why_not(store, kept, kept.project),
        stopped=tally.stopped,
        overridden=tally.overridden,
        flagged=tally.flagged and guard.level == "remind",
        file=str(kept.path),
    )


def summed_up(tested: past.Backtest) -> Backtest:
    steps = (step for _, step in reversed(tested.stopped))
    lines = (s.text if s.tool == "Bash" else f"{s.tool} {s.text}" for s in steps)
    examples = [*dict.fromkeys(clip(one_line(line), 160) for line in lines)][:_EXAMPLES]
    summary = f"It matches {len(tested.stopped):,} of {count(tested.calls, 'past call')}."
    return Backtest(tested.calls, len(tested.stopped), examples, summary)
