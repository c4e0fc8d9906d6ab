"""`status`, and the requests about the daemon itself."""

import os
from collections.abc import Collection, Iterator

from learnctl_daemon import logs
from learnctl_daemon.app import App
from learnctl_daemon.feature import Feature
from learnctl_daemon.runs import limits
from learnctl_daemon.runs.run import Pass
from learnctl_learning.text import count
from learnctl_protocol.messages.status import (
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
from learnctl_state.database import to_json
from learnctl_state.projects.resolver import GLOBAL, Project
from learnctl_state.review import proposals
from learnctl_state.runs import chunks, ledger, schedule

_KNOWN = "SELECT 1 FROM projects WHERE id = ?"  # the schedule passes over a folder with no session


async def ping(app: App, request: Ping) -> Pong:
    return Pong(os.getpid(), RELEASE)


async def shutdown(app: App, request: Shutdown) -> Pong:
    app.stop()
    return Pong(os.getpid(), RELEASE)


async def catch_up(app: App, request: CatchUp) -> Reading:
    await app.reader.catch_up()
    return await app.reader.summary()


async def status(app: App, request: Status) -> StatusReport:
    reading = await app.reader.summary()
    store, settings = app.store, app.config.settings
    projects = app.projects.all() if request.scope.all else [app.project(request.scope)]
    local = settings if request.scope.all else app.settings(projects[0])
    ids = app.scope_ids(request.scope)
    spent = ledger.spent_today(store)
    return StatusReport(
        running=True,
        pid=os.getpid(),
        release=RELEASE,
        now=app.clock(),
        started_at=app.started_at,
        paused_until=schedule.paused_until(store),
        backend=settings.model.backend,
        schedule=local.schedule,
        excluded=not request.scope.all and app.config.excludes(projects[0]),
        enabled=local.enabled,
        transcripts=reading,
        spend=Spend(
            usd=round(spent.usd, 6),
            daily_usd=settings.limits.daily_usd,
            tokens=spent.tokens,
            daily_tokens=settings.limits.daily_tokens,
            calls=ledger.calls_today(store),
        ),
        lessons=store.db.value(
            "SELECT count(*) FROM lessons WHERE status = 'active'"
            " AND (?1 = 'null' OR project IN (SELECT value FROM json_each(?1)))",
            to_json(ids),
        ),
        waiting=len(proposals.waiting(store, ids)),
        current_run=app.scheduler.current,
        passes=[_pass(app, kind, p) for p in projects for kind in app.scheduler.leaders(p)],
        problems=app.problems(),
        errors=dict(logs.errors),
        hook_p99_ms={event: _p99_ms(times) for event, times in app.hook_seconds.items()},
    )


def _p99_ms(seconds: Collection[float]) -> float:
    return round(1000 * sorted(seconds)[int(0.99 * len(seconds))], 1)


def problems(app: App) -> Iterator[Problem]:
    backend = app.config.settings.model.backend  # which also looks at the file again
    if error := app.config_error:
        yield Problem(f"{error.message} The last good config is in force.", error.hint)
    db = app.store.db
    if pause := limits.backend_pause(app):
        hint = "Once it is put right, `learnctl resume` ends the pause."
        yield Problem(f"The {backend} backend is paused. {pause.reason}", hint)
    elif unusable := app.backends.unusable.get(to_json(app.config.settings.model)):
        yield Problem(unusable, "`learnctl doctor` checks the backend.")
    for name, parked in db.run("SELECT pass, count(DISTINCT chunk) FROM parked GROUP BY pass"):
        yield Problem(
            f"{name} parked {count(parked, 'chunk')} of turns after three invalid replies.",
            f"`learnctl run-now {name} --parked --all` tries again.",
        )
    if (kept := db.get("rebuilt_from", str)) and os.path.exists(kept):
        hint = f"The broken file is kept as {kept}. Remove it to clear this notice."
        yield Problem("The database was corrupt, and has been rebuilt.", hint)


def _pass(app: App, kind: Pass, project: Project) -> PassStatus:
    settings = app.settings(project)
    last = schedule.last_attempt(app.store, kind.name, project.id)
    scheduled = project == GLOBAL or bool(app.store.db.value(_KNOWN, project.id))
    parts = [kind, *app.scheduler.followers(kind, project)]
    return PassStatus(
        name=kind.name,
        project=project.id,
        project_name=project.name,
        enabled=kind.is_on(settings) and not app.config.excludes(project),
        next_at=app.scheduler.next_at(kind, project) if scheduled else None,
        last_at=last.at if last else None,
        last_outcome=last.outcome if last else None,
        last_reason=last.reason if last else None,
        last_detail=last.detail if last else "",
        runs_today=ledger.runs_today(app.store, kind.name, project.id),
        runs_per_day=kind.cap(settings) if kind.cap else None,
        parked_chunks=sum(chunks.count_parked(app.store, p.name, project.id) for p in parts),
    )


FEATURE = Feature(
    handlers={Ping: ping, Shutdown: shutdown, CatchUp: catch_up, Status: status},
    problems=problems,
)
