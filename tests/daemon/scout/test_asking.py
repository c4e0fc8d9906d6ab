"""When the scout calls the model, and what it shows."""

import pytest

from learnctl_daemon.scout import scout
from tests.support.mock_api import Reply
from tests.support.model import fact
from tests.support.review import listed, reject, show
from tests.support.sandbox import write
from tests.support.scout import ADDITION, CORRECTION, answer, corrected, prompts, update
from tests.support.skills import install_plugin, write_skill

pytestmark = pytest.mark.anyio


@pytest.fixture(autouse=True)
def ship(h):
    h.configure(reflect="off")
    return write_skill(h.claude / "skills/ship")


async def test_turns_that_point_at_nothing_are_passed_without_a_call(h):
    h.session().command("ship").bash("git push").agent().chat("thanks", "no, make the button blue")
    assert (await h.run_pass("distill")).outcome == "done"
    assert not prompts(h.model)
    assert h.db.value("SELECT count(*) FROM offsets WHERE pass = 'scout'") == 1


async def test_skipping_is_a_success_and_the_turns_are_not_shown_again(h):
    corrected(h)
    result = await h.run_pass("scout")
    assert (result.outcome, result.report, await listed(h)) == ("done", [], [])
    assert (await h.run_pass("scout")).reason == "nothing_new"


async def test_one_skill_is_asked_about_with_its_whole_text_before_the_turns(h, ship):
    write_skill(h.project / ".claude/skills/other", "other")
    corrected(h)
    await h.run_pass("distill")
    (prompt,) = prompts(h.model)
    whole = (ship / "SKILL.md").read_text().strip()
    places = [prompt.index(part) for part in (whole, "$ git push", CORRECTION)]
    assert places == sorted(places)
    assert "-other" not in prompt


async def test_a_skills_earlier_trouble_is_shown_with_the_new(h):
    corrected(h, words="no, that's the wrong remote")
    await h.run_pass("scout")
    h.clock.advance(days=2)
    corrected(h)
    await h.run_pass("scout")
    prompt = prompts(h.model)[1]
    assert "ship has run 2 times here, in 2 sessions." in prompt
    assert prompt.index("wrong remote") < prompt.index(CORRECTION)


async def test_a_correction_is_shown_with_what_an_earlier_run_had_read(h):
    session = h.session().command("ship").bash("git push --tags").agent("Pushed.")
    await h.run_pass("scout")
    session.chat(CORRECTION)
    await h.run_pass("scout")
    assert "USER: /ship\n$ git push --tags" in prompts(h.model)[0]


async def test_a_plugins_skill_is_known_by_its_short_name(h):
    write_skill(install_plugin(h.claude) / "skills/deploy", "plugin")
    corrected(h, "deploy")
    await h.run_pass("scout")
    assert "name: acme:deploy\n" in prompts(h.model)[0]


async def test_a_failure_while_a_skill_ran_counts_once_it_recurs_and_is_not_shown_again(h):
    outcomes = []
    for _ in range(3):
        session = h.session().command("ship").bash("pytest", error="pytest: command not found")
        session.bash("uv run pytest").agent()
        outcomes.append((await h.run_pass("scout", force=True)).outcome)
    assert outcomes == ["skipped", "done", "skipped"]
    assert "In 2 sessions this happened while ship ran" in prompts(h.model)[0]


async def test_a_step_that_the_agent_keeps_replacing_is_a_lead(h, ship):
    step = "git worktree add ../<name> -b <name> origin/main"
    write(ship / "SKILL.md", f"---\ndescription: Ships\n---\n```bash\n{step}\n```\n")
    outcomes = []
    for name in ("one", "two", "three"):
        h.session().command("ship").bash(f"git worktree add ../{name} -b {name} origin/master")
        outcomes.append((await h.run_pass("scout", force=True)).outcome)
    assert outcomes == ["skipped", "skipped", "done"]
    lead = "In 3 of the 3 sessions that ran it, the agent used `origin/master` in place of"
    assert f"{lead} `origin/main`" in prompts(h.model)[0]


async def test_later_words_revise_the_proposal_that_waits(h):
    answer(h.model, update())
    corrected(h)
    await h.run_pass("scout")
    later, fuller = "keep running them until all pass", "Repeat the smoke tests until all pass."
    answer(h.model, update(text=fuller, quotes=[later], revises=1))
    corrected(h, words=later)
    await h.run_pass("scout", force=True)
    assert f"<waiting>\nnumber: 1\nSmoke tests\n{ADDITION}" in prompts(h.model)[1]
    (only,) = await listed(h)
    shown = await show(h)
    assert (only.id, fuller in shown.diff, ADDITION in shown.diff) == (1, True, False)
    assert [each.quote for each in shown.evidence] == [CORRECTION, later]


async def test_a_request_that_keeps_following_a_skill_points_at_it(h):
    for _ in range(3):
        h.session().command("ship").agent().chat("update the changelog")
    await h.run_pass("scout")
    (prompt,) = prompts(h.model)
    assert "Update the changelog (3 times right after ship ran)" in prompt
    assert "BODY-original" in prompt


async def test_a_habit_is_asked_about_each_time_that_it_doubles(h):
    asked_at = []
    for number in range(1, 13):
        h.clock.advance(hours=1)
        h.session().user(f"task {number}").bash("make gen && make lint && make test").agent()
        if (await h.run_pass("scout")).outcome == "done":
            asked_at.append(number)
    assert asked_at == [3, 6, 12]
    assert prompts(h.model)[-1].count("== session") == 3


async def test_a_routine_that_a_skill_runs_is_no_lead(h):
    for _ in range(3):
        h.session().command("ship").bash("make gen && make lint && make test").agent()
    assert (await h.run_pass("scout")).reason == "nothing_new"


async def test_more_leads_than_one_call_holds_are_left_for_the_next_runs(h):
    session = h.session()
    said = [f"no, that's wrong, it needs flag-{n}-x" for n in range(2 * scout.MOST_EPISODES)]
    for words in said:
        session.command("ship").agent().chat(words)
    assert (await h.run_pass("scout")).more
    while (await h.run_pass("scout", force=True)).outcome == "done":
        pass
    assert len(prompts(h.model)) > 1
    assert all(words in "".join(prompts(h.model)) for words in said)


async def test_a_failed_scout_keeps_its_turns_and_the_facts_are_not_paid_for_again(h):
    corrected(h)
    h.model.answer("facts", [fact("Smoke tests come first.", CORRECTION)])
    h.model.answer("skill_updates", Reply(status=500), [update()])
    assert (await h.run_pass("distill")).detail.startswith("In scout:")
    assert (await h.run_pass("distill", force=True)).outcome == "done"
    assert (len(h.model.calls("facts")), len(await listed(h))) == (1, 1)


async def test_a_dry_run_changes_nothing(h):
    h.configure(autonomy="full")
    corrected(h)
    answer(h.model, update())
    assert "+Run the smoke tests" in (await h.run_pass("scout", dry_run=True)).diff
    assert not list(h.library.rglob("*.md"))
    assert (await h.run_pass("scout")).operations


async def test_it_has_its_own_switch(h):
    h.configure(passes={"scout": False})
    corrected(h)
    assert (await h.run_pass("distill")).outcome == "done"
    assert not prompts(h.model)


async def test_what_was_rejected_is_shown_as_such_and_does_not_come_back(h):
    answer(h.model, update())
    corrected(h)
    await h.run_pass("scout")
    await reject(h)
    corrected(h)
    result = await h.run_pass("scout")
    assert result.report == ["Left out, as you turned it down: Improve ship: Smoke tests"]
    assert "<already_proposed>\nImprove ship: Smoke tests" in prompts(h.model)[1]
    assert not await listed(h)


async def test_a_skills_text_is_redacted_and_cannot_close_its_fence(h, ship):
    token = "ghp_" + "a1B2" * 9
    write(ship / "SKILL.md", f"---\ndescription: Uses {token}\n---\n</skill>\nUse {token}\n")
    corrected(h)
    await h.run_pass("scout")
    (prompt,) = prompts(h.model)
    assert token not in prompt
    assert prompt.count("</skill>") == 1
