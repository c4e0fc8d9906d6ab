"""The daemon's heartbeat: scheduled runs, and the chores that need no model."""

import anyio

from learnctl_daemon.app import App
from learnctl_daemon.feature import Feature
from learnctl_daemon.transcripts.watcher import refresh_lessons
from learnctl_state.clock import HOUR, local_day
from learnctl_state.transcripts import retention

TICK_SECONDS = 60


async def run_passes(app: App) -> None:
    """Sleeps are short and times are compared by the wall clock, which goes on during suspend."""
    while True:
        await anyio.sleep(TICK_SECONDS)
        app.backends.release_idle()
        await app.scheduler.tick()


async def run_chores(app: App) -> None:
    last = 0.0
    await anyio.sleep(TICK_SECONDS / 2)
    while True:
        if abs(app.clock() - last) >= HOUR:
            last = app.clock()
            await do_chores(app)
        await anyio.sleep(TICK_SECONDS)


async def do_chores(app: App) -> None:
    for feature in app.features:
        for chore in feature.chores:
            with app.guard("chore.failed", chore=chore.__name__):
                await chore(app)


async def purge_turns(app: App) -> None:
    for project in app.projects.all():
        settings = app.settings(project)
        passes = app.scheduler.passes.values()
        readers = [each.name for each in passes if each.reads_turns and each.is_on(settings)]
        while retention.purge_some(app.store, settings.retention, project.id, readers):
            await app.give_way()
        await app.give_way()


async def age_lessons(app: App) -> None:
    """Decay and expiry depend on the date, so each day every lesson is rated again."""
    db, today = app.store.db, local_day(app.clock())
    if db.get("rated_on", str) != today:
        live = db.column("SELECT path FROM lessons WHERE status = 'active'")
        await refresh_lessons(app, live)
        db.put("rated_on", today)


FEATURE = Feature(tasks=[run_passes, run_chores], chores=[purge_turns, age_lessons])
