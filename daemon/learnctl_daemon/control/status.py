"""`status`, and the requests about the daemon itself."""

import os
from collections import Counter
from collections.abc import Collection, Iterator
from functools import partial

from anyio.to_thread import run_sync

from learnctl_daemon import logs
from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature, Features
from learnctl_daemon.hooks import Hooks
from learnctl_daemon.runs.passes import Pass
from learnctl_daemon.runs.runner import Runner
from learnctl_daemon.runs.scheduler import Scheduler
from learnctl_daemon.transcripts.reader import Reader
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.status import (
    AgentStatus,
    CatchUp,
    PassStatus,
    Ping,
    Pong,
    Problem,
    Reading,
    Shutdown,
    Spend,
    Status,
    StatusReport,
)
from learnctl_protocol.wire import RELEASE
from learnctl_state.guards import views
from learnctl_state.lessons import lessons
from learnctl_state.opening import rebuilt_from
from learnctl_state.proposals import proposals
from learnctl_state.repositories.git import GitFailed
from learnctl_state.repositories.resolver import GLOBAL, Project, Undecided
from learnctl_state.runs import chunks, ledger, schedule
from learnctl_state.transcripts import turns


async def ping(core: Core, request: Ping) -> Pong:
    return Pong(os.getpid(), RELEASE)


async def shutdown(core: Core, request: Shutdown) -> Pong:
    core.stop()
    return Pong(os.getpid(), RELEASE)


async def catch_up(reader: Reader, core: Core, request: CatchUp) -> Reading:
    return await reader.summary()


async def status(
    reader: Reader,
    hooks: Hooks,
    runner: Runner,
    scheduler: Scheduler,
    others: Features,
    core: Core,
    request: Status,
) -> StatusReport:
    reading = await reader.summary()
    store, settings = core.store, core.config.settings
    try:
        projects = core.projects.all() if request.scope.all else [core.project(request.scope)]
    except Undecided:  # which is among the problems
        projects = [GLOBAL]
    local = settings if request.scope.all else core.settings(projects[0])
    ids = None if request.scope.all else [projects[0].id, GLOBAL.id]
    cwd = "" if request.scope.project else request.scope.cwd
    guards = [row for row in await run_sync(views.rows, store, ids) if not row.why_not]
    labels, uncounted = await run_sync(_in_force, others, request.scope)
    spent = ledger.spent_today(store)
    return StatusReport(
        running=True,
        pid=os.getpid(),
        release=RELEASE,
        now=core.clock(),
        started_at=core.started_at,
        paused_until=schedule.paused_until(store),
        backend=settings.model.backend,
        schedule=local.schedule,
        excluded=not request.scope.all and core.config.excludes(projects[0], cwd),
        enabled=local.enabled,
        transcripts=reading,
        agents=list(_agents(core, hooks)),
        spend=Spend(
            usd=round(spent.usd, 6),
            daily_usd=settings.limits.daily_usd,
            tokens=spent.tokens,
            daily_tokens=settings.limits.daily_tokens,
            calls=ledger.calls_today(store),
        ),
        lessons=lessons.count_active(store, ids)
        + labels["shared fact"]
        + labels["shared instinct"],
        mistakes=labels["fix"] + labels["shared mistake"],
        guards=len(guards) + labels["shared guard"],
        flagged_guards=[row.id for row in guards if row.flagged],
        waiting=len(proposals.waiting(store, ids)),
        current_run=runner.current,
        passes=[_pass(scheduler, core, kind, p) for p in projects for kind in scheduler.leaders(p)],
        problems=[*others.problems(), *uncounted],
        errors=dict(logs.errors),
        hook_p99_ms={event: _p99_ms(times) for event, times in hooks.seconds.items()},
    )


def _in_force(others: Features, scope: Scope) -> tuple[Counter[str], list[Problem]]:
    """How many mistakes and shared items are in force, by label, and why any were not counted."""
    labels: Counter[str] = Counter()
    problems = []
    for kind in ("mistake", "shared"):
        try:
            items = {item.id: item for item in others.listed(kind, scope) if not item.why_not}
            labels.update(item.label for item in items.values())
        except Undecided:  # which is among the problems already
            pass
        except GitFailed as error:
            problems.append(Problem(f"No {kind} item is counted, as {error.message}", error.hint))
    return labels, problems


def _agents(core: Core, hooks: Hooks) -> Iterator[AgentStatus]:
    sessions = turns.count_by_profile(core.store)
    for each in (host.profile for host in core.store.host.all):
        stored = sessions.get(each.folder, 0) + sessions.pop("", 0)  # format 1 read one profile
        heard = hooks.heard_at.get(each.folder)
        yield AgentStatus(each.agent, each.folder, each.title, each.private, stored, heard)


def _p99_ms(seconds: Collection[float]) -> float:
    return round(1000 * sorted(seconds)[int(0.99 * len(seconds))], 1)


def problems(core: Core) -> Iterator[Problem]:
    if error := core.config_error():
        yield Problem(f"{error.message} Nothing is read or sent meanwhile.", error.hint)
    yield from core.store.host.problems()
    if kept := rebuilt_from(core.store):
        hint = f"The broken file is kept as {kept}. Remove it to clear this notice."
        yield Problem("The database was corrupt, and has been rebuilt.", hint)


def _pass(scheduler: Scheduler, core: Core, kind: Pass, project: Project) -> PassStatus:
    settings = core.settings(project)
    last = schedule.last_attempt(core.store, kind.name, project.id)
    scheduled = project == GLOBAL or core.projects.is_known(project.id)
    parts = [kind, *kind.parts_on(settings)]
    return PassStatus(
        name=kind.name,
        project=project.id,
        project_name=project.name,
        enabled=kind.is_on(settings) and not core.config.excludes(project),
        next_at=scheduler.next_at(kind, project) if scheduled else None,
        last_at=last.at if last else None,
        last_outcome=last.outcome if last else None,
        last_reason=last.reason if last else None,
        last_detail=last.detail if last else "",
        runs_today=ledger.runs_today(core.store, kind.name, project.id),
        runs_per_day=kind.cap(settings) if kind.cap else None,
        parked_chunks=sum(chunks.count_parked(core.store, p.name, project.id) for p in parts),
    )


def feature(
    reader: Reader, hooks: Hooks, runner: Runner, scheduler: Scheduler, others: Features
) -> Feature:
    return Feature(
        commands=[
            Command(Ping, ping, waits=False),
            Command(Shutdown, shutdown, waits=False),
            Command(CatchUp, partial(catch_up, reader), fresh=["turns"]),
            Command(
                Status,
                partial(status, reader, hooks, runner, scheduler, others),
                fresh=["folder"],
                waits=False,
            ),
        ],
        problems=problems,
    )
