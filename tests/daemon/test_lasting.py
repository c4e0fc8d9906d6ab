"""Nothing fails silently, and nothing is kept for ever."""

import pytest

from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.remember import Remember
from learnctl_protocol.messages.skills import CheckSkills
from tests.support.mock_api import Reply
from tests.support.sandbox import write
from tests.support.skills import fork, improve, overlay, states, write_skill

WIDE = "---\nname: ship\ndescription: Ships\n---\nShip it.\n".encode("utf-16")


async def test_snapshots_and_deliveries_age_out(h):
    old = await h.ask(Remember(h.scope(), "Use pnpm."))
    for _ in range(3):
        await h.briefing()
        h.clock.advance(hours=1)
    h.clock.advance(days=179)
    await h.ask(Remember(h.scope(), "Use uv."))
    await h.chores()
    assert (h.count("snapshots"), h.count("deliveries")) == (2, 3)
    h.clock.advance(days=1)
    await h.chores()
    assert (h.count("snapshots"), h.count("deliveries")) == (1, 1)
    with pytest.raises(Refusal, match="aged out"):
        await h.undo(old.operation)
    await h.undo()
    assert list(h.lessons()) == ["use-pnpm"]


async def test_only_the_latest_copy_of_a_fork_is_kept_for_its_repair(h):
    write_skill(h.claude / "skills/ship")
    for words in ("First.", "Second.", "Third."):
        improve(h, "ship", words)
    h.clock.advance(days=181)
    await h.chores()
    copies = h.db.column("SELECT after FROM snapshots WHERE path LIKE '%/skills/ship/SKILL.md'")
    assert [b"Third." in data for data in copies] == [True]


async def test_a_pass_that_keeps_failing_is_a_problem_until_it_works(h):
    h.model.answer("facts", *[Reply(status=404, error=("error", "no such model"))] * 3, [])
    h.session().chat("one", "two")
    for _ in range(3):
        assert h.problems() == []
        await h.run_pass("distill", force=True)
    assert h.problems()[0].message == "distill for app keeps failing. HTTP 404: no such model"
    await h.run_pass("distill", force=True)
    assert h.problems() == []


async def test_nothing_is_read_or_sent_while_the_config_has_a_mistake(h):
    h.session().chat("one", "two")
    await h.read()
    h.configure(enabled="flase")
    h.session().chat("three")
    assert (await h.run_pass("distill")).reason == "disabled"
    assert (len(h.steps()), h.model.requests) == (4, [])
    h.configure(enabled=None)
    assert ((await h.run_pass("distill")).outcome, len(h.steps())) == ("done", 6)


async def test_a_skill_that_is_not_utf8_reaches_no_agent_and_is_named(h):
    own = write(h.folder("global") / "skills/own/SKILL.md", WIDE)
    write(h.claude / "skills/wide/SKILL.md", WIDE)
    write_skill(h.claude / "skills/ship")
    await fork(h, "ship")
    added = write(h.folder() / "additions/ship.md", WIDE)
    h.known_project()
    with pytest.raises(Refusal, match=r"wide/SKILL\.md is not saved as UTF-8"):
        await fork(h, "wide")
    problems = (await h.ask(CheckSkills(h.scope()))).problems
    assert {each.message for each in problems} == {
        f"{path} is not used: it is not saved as UTF-8." for path in (own, added)
    }
    assert ((await states(h))["own"], await overlay(h, "ship")) == ("unreadable", "")
    assert not (h.claude / "skills/own").exists()


async def test_a_call_that_no_days_budget_has_room_for_is_a_problem(h):
    h.configure(limits={"daily_usd": 0.01})
    h.session().chat("one", "two")
    await h.run_pass("distill")
    (problem,) = h.problems()
    assert problem.message.startswith("distill does not fit a whole day's budget.")
    h.configure(limits={"daily_usd": None})
    await h.run_pass("distill")
    assert h.problems() == []
