"""Limits are hard and survive restarts, and a run that did not finish moves no offset."""

import os
import sqlite3
import time

import pytest

from learnctl_daemon.backends import models
from learnctl_daemon.backends.base import Usage
from learnctl_protocol.messages.status import Pause, Status
from learnctl_state.locks import try_lock
from learnctl_state.settings import Model
from tests.support.mock_api import Reply
from tests.support.model import prompt_of


@pytest.fixture(autouse=True)
def distill_alone(h):
    others = ("observe", "diagnose", "scout", "propose", "consolidate", "curate")
    h.configure(passes=dict.fromkeys(others, False), reflect="off")


async def attempt(h, **options):
    h.session().chat("one", "two")
    result = await h.run_pass("distill", **options)
    return result.reason or result.outcome


def sent(h):
    return [prompt_of(call.body) for call in h.model.calls("facts")]


async def test_the_cooldown_holds_across_a_restart_until_it_is_over_or_forced(h):
    h.configure(limits={"cooldown_seconds": None})
    assert await attempt(h) == "done"
    h.restart()
    h.clock.advance(59)
    assert await attempt(h) == "cooldown"
    h.clock.advance(1)
    assert await attempt(h) == "done"
    assert sent(h)[1].count("USER: one") == 2
    assert await attempt(h, force=True) == "done"


async def test_the_cap_is_per_project_and_local_day_and_failed_runs_count(h):
    h.configure(limits={"deep_runs_per_day": 2})
    h.model.answer("facts", Reply(status=500), [])
    assert await attempt(h) == "unavailable"
    h.clock.advance(hours=1)
    assert await attempt(h) == "done"
    h.restart()
    assert await attempt(h) == "daily_cap"
    h.session(other := h.repository("other")).chat("one", "two")
    assert (await h.run_pass("distill", other)).outcome == "done"
    assert await attempt(h, force=True) == "done"
    h.clock.advance(hours=14)
    assert await attempt(h) == "done"


@pytest.mark.parametrize("limit", [{"daily_usd": 0.01}, {"daily_tokens": 5000}, {"daily_usd": 0}])
async def test_a_call_that_could_pass_the_budget_is_not_made_even_if_forced(h, limit):
    h.configure(limits=limit)
    assert await attempt(h, force=True) == "budget"
    assert h.model.requests == []


async def test_the_budget_is_shared_by_all_projects_and_survives_a_restart(h):
    h.model.answer("facts", Reply(status=200, input_tokens=990_000))
    await attempt(h)
    h.restart()
    h.session(other := h.repository("other")).chat("one", "two")
    assert (await h.run_pass("distill", other, force=True)).reason == "budget"
    assert (await h.ask(Status(h.scope()))).spend.usd == pytest.approx(1.9802)


async def test_spend_is_reserved_before_the_call(h):
    reserved = []

    def look(prompt):
        reserved.extend(sqlite3.connect(h.paths.database).execute("SELECT usd FROM calls"))
        return []

    h.model.answer("facts", look)
    await attempt(h)
    assert reserved[0][0] > 0.08 > h.spent().usd > 0


async def test_a_model_with_no_known_price_is_not_free():
    known = models.cost(Model(), "claude-opus-5-5", used := Usage(1000, 1000))
    assert models.cost(Model(), "claude-new", used).usd > known.usd == pytest.approx(0.024)


async def test_setting_the_clock_back_or_changing_zone_frees_nothing(h, monkeypatch):
    h.configure(limits={"deep_runs_per_day": 1})
    await attempt(h)
    try:
        for zone in ("UTC+12", "UTC-14"):
            monkeypatch.setitem(os.environ, "TZ", zone)
            time.tzset()
            assert await attempt(h) == "daily_cap"
    finally:
        monkeypatch.delenv("TZ")
        time.tzset()
    h.clock.advance(days=-1)
    assert await attempt(h) == "daily_cap"


async def test_a_clock_that_was_years_ahead_blocks_nothing_afterwards(h):
    h.configure(schedule="auto")
    h.clock.advance(days=1000)
    await attempt(h)
    h.clock.advance(days=-1000)
    h.session().chat("three", "four")
    await h.tick()
    h.clock.advance(hours=2)
    assert [run.outcome for run in await h.tick()] == ["done"]


async def test_too_few_turns_make_no_call_and_are_not_read_later(h):
    session = h.session().chat("tiny").user("third turn")
    assert (await h.run_pass("distill")).reason == "too_few_turns"
    assert h.model.requests == []
    session.chat("one", "two")
    await h.run_pass("distill")
    assert "tiny" not in sent(h)[0]


async def test_distill_backs_off_from_the_memory_lock_and_catches_up(h):
    with try_lock(h.paths.memory_lock):
        assert await attempt(h, force=True) == "locked"
    assert (await h.run_pass("distill")).outcome == "done"
    assert "USER: one" in sent(h)[0]


async def test_distill_holds_the_memory_lock_during_its_call(h):
    free = []

    def look(prompt):
        with try_lock(h.paths.memory_lock) as got:
            free.append(got)
        return []

    h.model.answer("facts", look)
    await attempt(h)
    assert free == [False]


@pytest.mark.parametrize(
    ("off", "on", "reason"),
    [
        ({"passes": {"distill": False}}, {"passes": {"distill": True}}, "disabled"),
        ({"model": {"backend": None}}, {"model": {"backend": "anthropic"}}, "no_backend"),
        ({"model": {"api_key_file": "/none"}}, {"model": {"api_key_file": None}}, "no_backend"),
    ],
)
async def test_a_switch_stops_the_call_and_loses_no_turn(h, off, on, reason):
    h.configure(**off)
    assert await attempt(h, force=True) == reason
    assert h.model.requests == []
    h.configure(**on)
    assert (await h.run_pass("distill")).outcome == "done"


async def test_a_project_overrides_the_master_switch(h):
    h.configure(enabled=False, projects={str(h.project): {"enabled": True}})
    assert await attempt(h) == "done"


async def test_a_manual_schedule_and_a_pause_run_nothing_by_themselves(h):
    h.session().chat("one", "two")
    h.clock.advance(hours=3)
    assert await h.tick() == []
    h.configure(schedule="auto")
    await h.ask(Pause(60))
    assert await h.tick() == []
    h.clock.advance(61)
    assert len(await h.tick()) == 1


@pytest.mark.parametrize(("preset", "hours"), [("gentle", 4), ("standard", 2), ("aggressive", 1)])
async def test_distill_runs_on_the_presets_interval(h, preset, hours):
    h.configure(schedule="auto", preset=preset)
    for _ in range(2):
        h.session().chat("one", "two")
        h.clock.advance(-1, hours=hours)
        assert await h.tick() == []
        (status,) = (p for p in (await h.ask(Status(h.scope()))).passes if p.name == "distill")
        assert status.next_at == h.clock() + 1
        h.clock.advance(1)
        assert [run.outcome for run in await h.tick()] == ["done"]


async def test_after_sleep_a_missed_pass_runs_once(h):
    h.configure(schedule="auto")
    h.session().chat("one", "two")
    await h.read()
    h.clock.advance(days=3)
    h.restart()
    assert [len(await h.tick()) for _ in range(3)] == [1, 0, 0]


async def test_history_is_read_back_to_backfill_days_with_fresh_sessions_first(h):
    for name, days in (("ancient", 15), ("older", 5), ("fresh", 0)):
        h.clock.advance(days=-days)
        h.session().chat(name, "two")
        h.clock.advance(days=days)
    await h.run_pass("distill")
    (prompt,) = sent(h)
    assert "ancient" not in prompt
    assert prompt.index("fresh") < prompt.index("older")


async def test_a_backlog_goes_in_bounded_chunks_in_order_and_fairly(h):
    h.configure(schedule="auto")
    for folder in (h.project, h.repository("other")):
        h.session(folder).chat(*(f"<{n}> " + "word " * 700 for n in range(70)))
    h.clock.advance(hours=2)
    order = []
    while runs := await h.tick():
        order += [run.project_name for run in runs]
        h.clock.advance(minutes=1)
    assert order[0] != order[1] and order == order[:2] * (len(order) // 2) != order[:2]
    assert max(map(len, sent(h))) < 100_000
    numbers = [line.split()[1] for p in sent(h)[::2] for line in p.split("\n") if "USER: <" in line]
    assert numbers == [f"<{n}>" for n in range(70)]


async def test_a_backlog_leaves_the_daily_passes_their_share(h):
    h.clock.advance(days=-3)
    h.session().chat("one", "two")
    h.clock.advance(days=3)
    h.spend_elsewhere(1.45)
    assert (await h.run_pass("distill")).reason == "budget"
    assert await attempt(h) == "done"  # fresh work may use it


async def test_a_run_that_is_skipped_leaves_the_answers_of_a_dry_run_for_the_next(h):
    h.configure(limits={"cooldown_seconds": None})
    assert await attempt(h, dry_run=True) == "done"
    assert (await h.run_pass("distill")).reason == "cooldown"
    h.clock.advance(60)
    assert (await h.run_pass("distill")).outcome == "done"
    assert len(sent(h)) == 1
