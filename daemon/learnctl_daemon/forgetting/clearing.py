"""Clearing out what may no longer be kept: what is excluded, and secrets that were missed."""

from functools import partial

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature
from learnctl_daemon.history.aside import aside
from learnctl_daemon.history.spare_copy import Spare
from learnctl_state.forgetting import clearing


async def clear(spare: Spare, core: Core) -> None:
    """What fails, or is cut short, is taken up again within the hour."""
    store, config = core.store, core.config
    clearing.note_if_new(store)
    if await run_sync(clearing.is_due, store, config):
        await aside(core, clearing.clear_rows, store, config)
    if clearing.copies_remain(store):
        await spare.replace(core)
        await aside(core, clearing.clear_free_pages, store)


def feature(spare: Spare) -> Feature:
    return Feature(on_switch=partial(clear, spare), chores=[partial(clear, spare)])
