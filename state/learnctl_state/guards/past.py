"""What the stored turns say of a guard: which calls it would have stopped, and who objected."""

import os
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from learnctl_learning.guards.attempts import Attempt, attempt
from learnctl_learning.guards.guard import Guard
from learnctl_learning.guards.matching import Matcher, is_excused
from learnctl_learning.projects.place import Place
from learnctl_learning.transcripts.steps import EDITS, Call, Step
from learnctl_state.projects.place import place_of
from learnctl_state.projects.projects import Projects
from learnctl_state.projects.resolver import GLOBAL
from learnctl_state.signals import sightings
from learnctl_state.store import Store
from learnctl_state.transcripts import turns

CALLS_LIMIT = 20_000


class Backtest(NamedTuple):
    calls: int
    """How many of the kinds that it checks were looked at."""
    stopped: list[tuple[str, Step]]
    """Each with its project."""


def backtest(store: Store, project: str, guard: Guard) -> Backtest:
    """On a project's latest calls or, for `global`, on those of all."""
    scope, projects = None if project == GLOBAL.id else project, Projects(store)
    after = turns.before_last_calls(store, scope, CALLS_LIMIT)
    matcher, calls, stopped = Matcher([(None, guard)]), 0, []
    done: dict[str, list[Attempt]] = defaultdict(list)

    @cache
    def place(owner: str, cwd: str) -> Place:
        home = projects.get(owner)
        return place_of(home, cwd, "" if os.path.isdir(cwd) else home.root)

    for owner, step in turns.tool_calls(store, scope, after, CALLS_LIMIT):
        if step.tool != "Bash" and step.tool not in EDITS:
            continue
        made = attempt_of(step, place(owner, step.cwd))
        calls += step.tool == "Bash" or bool(guard.path)
        if any(
            not is_excused(each, reversed(done[step.session])) for each in matcher.matches(made)
        ):
            stopped.append((owner, step))
        if step.outcome == "ok":
            done[step.session].append(made)
    return Backtest(calls, stopped)


def attempt_of(step: Step, place: Place) -> Attempt:
    command, path = (step.text, "") if step.tool == "Bash" else ("", step.text)
    return attempt(step.tool, Call(command, path, cwd=step.cwd), place)


def accepted_since(store: Store, tested: Backtest, since: float) -> bool:
    """Whether one of those calls ran after that moment, and the person let it pass."""
    return any(
        step.at > since
        and step.outcome not in ("rejected", "denied")
        and not was_objected_to(store, project, step.session, step.at)
        for project, step in tested.stopped
    )


def was_objected_to(store: Store, project: str, session: str, at: float) -> bool:
    """Whether the next thing that the person did after that moment was to correct the agent."""
    said = turns.first_spoken(store, project, session, at)
    return said is not None and sightings.is_correction(store, said.id)
