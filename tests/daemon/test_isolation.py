"""One feature's fault or delay does not reach the others, and no write can block the loop."""

import sqlite3
import threading
import time

import anyio
import pytest
from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.history.aside import aside
from learnctl_protocol.messages.remember import Remember
from learnctl_state.opening import close_store
from tests.support.sandbox import write


@pytest.fixture
def core(h):
    h.close()
    own = Core(h.paths, h.clock)
    yield own
    close_store(own.store)


def store_something(core):
    core.store.db.run("INSERT OR REPLACE INTO meta VALUES ('rated_on', '\"\"')")


async def test_work_that_awaited_goes_on_only_once_a_long_write_has_ended(core):
    order, began = [], threading.Event()

    def long_write():
        began.set()
        time.sleep(0.2)
        order.append("long")

    async def forgetful():
        await run_sync(began.wait)
        store_something(core)
        order.append("short")

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(core.as_writer, forgetful())
        await anyio.lowlevel.checkpoint()
        tasks.start_soon(core.as_writer, aside(core, long_write))
    assert order == ["long", "short"]


async def test_a_hook_that_writes_during_a_long_write_fails_at_once(core):
    with (
        core.leaving_writes_to_a_thread(),
        pytest.raises(sqlite3.OperationalError, match="readonly"),
    ):
        store_something(core)
    store_something(core)


async def test_slow_work_for_a_hook_is_left_to_finish_by_itself(core):
    release, finished = anyio.Event(), anyio.Event()

    async def slow():
        await release.wait()
        finished.set()
        return "late"

    assert await core.promptly(slow(), time.time() + 0.1) is None
    release.set()
    await finished.wait()


async def test_a_project_whose_facts_cannot_be_written_stops_no_other(h):
    other = h.repository("other")
    await h.ask(Remember(h.scope(other), "Use pnpm."))
    write(h.folder() / "facts", "a file where the folder should be")
    session = h.session().user("remember: deploy on Fridays")
    answer = await h.hook(session, "UserPromptSubmit", prompt="remember: deploy on Fridays")
    assert "not remembered" in answer["systemMessage"]
    h.session(other).user("remember: rebase often")
    await h.read()
    briefing = await h.briefing(other)
    assert "Use pnpm." in briefing and "rebase often" in briefing
