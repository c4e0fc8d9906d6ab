"""While a thread writes, hooks are answered and whatever else would write waits its turn."""

import os
import threading
import time
from contextlib import asynccontextmanager, suppress

import anyio
import pytest
from anyio.to_thread import run_sync

from learnctl_daemon.distilling import propose
from learnctl_learning.distilling import distill
from learnctl_protocol.messages.forget import Forget
from learnctl_protocol.messages.guards import AddGuard, ListGuards
from learnctl_protocol.messages.instincts import Entry, Import
from learnctl_protocol.messages.remember import Remember
from learnctl_protocol.messages.runs import RunNow
from learnctl_state.forgetting import files, in_transcripts
from learnctl_state.guards import past
from learnctl_state.history import snapshots

NPM = {"tool_name": "Bash", "tool_input": {"command": "npm install"}}


@pytest.fixture
def importing(h, monkeypatch):
    """An import that is held inside its transaction. It gives the task group that it runs in."""
    began, may_end, save = threading.Event(), threading.Event(), snapshots.save

    def held(*args):
        began.set()
        assert may_end.wait(30)
        save(*args)

    @asynccontextmanager
    async def during():
        monkeypatch.setattr(snapshots, "save", held)
        entry = Entry("a.yaml", {"id": "gauge", "trigger": "when tuning"}, "Mind the gauge.")
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(h.ask, Import(h.scope(), [entry]))
            assert await run_sync(began.wait, 30)
            try:
                yield tasks
            finally:
                may_end.set()

    return during


async def test_hooks_are_answered_and_their_bookkeeping_follows(h, importing):
    await h.ask(Remember(h.scope(), "Use uv."))
    await h.ask(AddGuard(h.scope(), "No.", command="npm install", level="block"))
    session = h.session()
    async with importing():
        assert "Use uv." in await h.context(session, "SessionStart", source="compact")
        answer = await h.hook(session, "PreToolUse", **NPM)
        assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert [row.stopped for row in (await h.ask(ListGuards(h.scope()))).guards] == [1]


async def test_a_reminder_is_given_only_once_meanwhile(h, importing):
    await h.ask(AddGuard(h.scope(), "No.", command="npm install"))
    session = h.session()
    async with importing():
        assert await h.hook(session, "PreToolUse", **NPM) != {}
        assert await h.hook(session, "PreToolUse", **NPM) == {}
    await h.hook(session, "SessionStart", source="compact")
    assert await h.hook(session, "PreToolUse", **NPM) != {}


@pytest.mark.parametrize(
    ("module", "step", "asked"),
    [
        (distill, "prompt", lambda scope: RunNow(scope, "distill", force=True)),
        (propose, "_shown", lambda scope: RunNow(scope, "propose", force=True)),
        (past, "backtest", lambda scope: AddGuard(scope, "No.", command="npm install")),
    ],
)
async def test_work_that_comes_back_from_a_thread_holds_up_no_hook(
    h, importing, monkeypatch, module, step, asked
):
    h.session().chat("hello", "go on", "thanks")
    began, may_end, real = threading.Event(), threading.Event(), getattr(module, step)

    def slow(*args):
        began.set()
        assert may_end.wait(30)
        return real(*args)

    monkeypatch.setattr(module, step, slow)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(h.ask, asked(h.scope()))
        assert await run_sync(began.wait, 30)
        async with importing():
            may_end.set()
            since = time.monotonic()
            await anyio.sleep(0.3)
            assert time.monotonic() - since < 5  # SQLite would wait for 10


async def test_forget_waits_for_the_disk_only_in_threads(h, monkeypatch):
    session = h.session().chat("the client is zanzibar")
    await h.ask(Remember(h.scope(), "Bill zanzibar monthly."))
    await h.read()
    session.path.unlink()  # so that the record is known only from its row
    threads = []
    monkeypatch.delattr("fcntl.F_FULLFSYNC", raising=False)
    monkeypatch.setattr(os, "fsync", lambda _: threads.append(threading.current_thread()))
    await h.ask(Forget(h.scope(), "matching", "zanzibar"))
    assert threads
    assert threading.current_thread() not in threads


@pytest.mark.parametrize("ending", ["fails", "is cancelled"])
async def test_no_thread_is_left_in_the_store_when_forget(h, monkeypatch, ending):
    began, ended, scope = threading.Event(), threading.Event(), anyio.CancelScope()

    def in_store(*_):
        began.set()
        time.sleep(0.2)
        ended.set()

    def cut_short(*_):
        assert began.wait(30)
        if ending == "fails":
            raise OSError
        anyio.from_thread.run_sync(scope.cancel)
        return []

    monkeypatch.setattr(files, "edits", in_store)
    monkeypatch.setattr(in_transcripts, "search", cut_short)
    with scope, suppress(OSError):
        await h.ask(Forget(h.scope(), "matching", "zanzibar"))
    assert ended.is_set()


async def test_what_is_to_be_remembered_is_stored_afterwards(h, importing):
    async with importing() as tasks:
        tasks.start_soon(h.ask, Remember(h.scope(), "Use uv."))
        answer = await h.hook(h.session(), "UserPromptSubmit", prompt="remember: deploy on Monday")
        await anyio.wait_all_tasks_blocked()
        assert ("to be remembered" in answer["systemMessage"], h.lessons()) == (True, {})
    assert len(h.lessons()) == 3


async def test_a_session_that_ends_meanwhile_is_read_afterwards(h, importing):
    session = h.session().chat("hello")
    async with importing() as tasks:
        tasks.start_soon(h.hook, session, "SessionEnd")
        await anyio.sleep(0.05)
        assert h.steps() == []
    assert [step.text for step in h.steps("prompt")] == ["hello"]
