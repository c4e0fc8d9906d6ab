"""`run-now`, and what keeps runs from working."""

from collections.abc import Iterator
from functools import partial

from learnctl_daemon.backends.choice import Backends
from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature
from learnctl_daemon.runs import limits
from learnctl_daemon.runs.passes import Pass
from learnctl_daemon.runs.run import Options
from learnctl_daemon.runs.scheduler import Scheduler
from learnctl_learning.text import count
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.runs import RunNow, Runs
from learnctl_protocol.messages.status import Problem
from learnctl_state.database import to_json
from learnctl_state.repositories.resolver import GLOBAL, Project
from learnctl_state.runs import chunks, ledger, schedule


async def run_now(scheduler: Scheduler, core: Core, request: RunNow) -> Runs:
    passes = scheduler.passes
    if request.name and request.name not in passes:
        raise Refusal(f"There is no pass {request.name}.", f"The passes: {', '.join(passes)}.")
    projects = (
        [*core.projects.all(), GLOBAL] if request.scope.all else [core.project(request.scope)]
    )
    options = Options(
        requested=True, force=request.force, dry_run=request.dry_run, parked=request.parked
    )
    return Runs(
        [
            await scheduler.run(kind, project, options)
            for project in projects
            for kind in _chosen(scheduler, core, project, request.name)
        ]
    )


def _chosen(scheduler: Scheduler, core: Core, project: Project, name: str | None) -> list[Pass]:
    if name:
        kind = scheduler.passes[name]
        return [kind] if project != GLOBAL or kind.covers_global else []
    leaders = scheduler.leaders(project)
    return [kind for kind in leaders if kind.is_on(core.settings(project))] or leaders


def problems(backends: Backends, core: Core) -> Iterator[Problem]:
    backend = core.config.settings.model.backend
    if pause := limits.backend_pause(core):
        hint = "Once it is put right, `learnctl resume` ends the pause."
        yield Problem(f"The {backend} backend is paused. {pause.reason}", hint)
    elif unusable := backends.unusable.get(to_json(core.config.settings.model)):
        yield Problem(unusable, "`learnctl doctor` checks the backend.")
    if not pause:
        for last in schedule.stuck(core.store)[:3]:
            project = core.projects.get(last.project)
            counted_elsewhere = chunks.count_parked(core.store, last.name, project.id)
            if backend != "none" and not counted_elsewhere and not core.is_off(project):
                yield Problem(
                    f"{last.name} for {project.name} keeps failing. {last.detail}",
                    "`learnctl doctor --call` tries the backend, and `learnctl logs` has more.",
                )
    if not ledger.calls_today(core.store):
        for last in schedule.over_budget(core.store):
            if core.config.settings.limits.daily_usd and last.detail.startswith(limits.TOO_DEAR):
                yield Problem(
                    f"{last.name} does not fit a whole day's budget. {last.detail}",
                    "Raise limits.daily_usd or limits.daily_tokens, or choose a cheaper model.",
                )
                break
    if (dropped := schedule.dropped_in_a_row(core.store, limits.model_fingerprint(core))) >= 5:
        yield Problem(
            f"The model's findings keep being dropped: the last {dropped} all failed the checks.",
            "It does not quote your sessions exactly. Choose a larger model.",
        )
    for name, parked in chunks.parked_by_pass(core.store).items():
        yield Problem(
            f"{name} parked {count(parked, 'chunk')} of turns after three failed tries.",
            f"`learnctl run-now {name} --parked --all` tries again.",
        )


def feature(scheduler: Scheduler, backends: Backends) -> Feature:
    return Feature(
        commands=[Command(RunNow, partial(run_now, scheduler), fresh=["turns", "lessons"])],
        problems=partial(problems, backends),
    )
