"""The daemon's heartbeat: scheduled runs, and the chores that need no model."""

from functools import partial

import anyio
from anyio.to_thread import run_sync

from learnctl_daemon import memory
from learnctl_daemon.backends.choice import Backends
from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature, Features
from learnctl_daemon.pacing import in_batches, paced
from learnctl_daemon.runs.scheduler import Scheduler
from learnctl_state import catalogue
from learnctl_state.clock import DAY, HOUR
from learnctl_state.history import ageing
from learnctl_state.lessons import deliveries
from learnctl_state.outcomes.tables import COUNTED
from learnctl_state.runs.tables import READ_BY_ALL
from learnctl_state.transcripts import retention

TICK_SECONDS = 60
_BATCH = 100


async def run_passes(scheduler: Scheduler, backends: Backends, core: Core) -> None:
    """Sleeps are short and times are compared by the wall clock, which goes on during suspend."""
    while True:
        await anyio.sleep(TICK_SECONDS)
        backends.release_idle()
        if core.consent.is_given:
            await scheduler.tick()
        core.store.drop_cache()
        memory.give_back()


async def run_chores(others: Features, core: Core) -> None:
    last = 0.0
    await anyio.sleep(TICK_SECONDS / 2)
    while True:
        if abs(core.clock() - last) >= HOUR:
            last = core.clock()
            await others.do_chores()
        await anyio.sleep(TICK_SECONDS)


async def purge_turns(scheduler: Scheduler, core: Core) -> None:
    retention.purge_aged(core.store, catalogue.TABLES, core.config.settings.retention)
    await run_sync(retention.purge_markers, core.store, core.config.settings.retention)
    async for project in paced(core, core.projects.all()):
        settings = core.settings(project)
        passes = scheduler.passes.values()
        readers = [each.name for each in passes if each.reads_turns and each.is_on(settings)]
        purge = partial(
            retention.purge_some, core.store, settings.retention, project.id, readers, READ_BY_ALL
        )
        await in_batches(core, purge)


async def purge_history(core: Core) -> None:
    kept = core.config.settings.retention
    await in_batches(core, partial(ageing.purge_some, core.store, kept, catalogue.TABLES))
    before = core.clock() - kept.history_days * DAY
    while aged := await run_sync(deliveries.aged, core.store, before, COUNTED):
        async for start in paced(core, range(0, len(aged), _BATCH)):
            deliveries.remove(core.store, aged[start : start + _BATCH])


def feature(scheduler: Scheduler, backends: Backends, others: Features) -> Feature:
    return Feature(
        tasks=[partial(run_passes, scheduler, backends), partial(run_chores, others)],
        chores=[partial(purge_turns, scheduler), purge_history],
    )
