import re

import pytest

from learnctl_learning.items import ItemId
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.lessons import Briefing
from learnctl_protocol.messages.outcomes import Count, Why
from learnctl_protocol.messages.report import Report
from learnctl_state.history.operations import apply
from learnctl_state.lessons import evidence, scope_moves
from learnctl_state.lessons.evidence import Cite
from tests.support import month
from tests.support.model import fact
from tests.support.month import HARMFUL, HELPFUL, PNPM, USELESS, begin, end
from tests.support.sandbox import write
from tests.support.skills import append, fork, improve, overlay, write_skill


async def why(h, item=HELPFUL):
    return await h.ask(Why(h.scope(), item))


async def work(h, *corrected, command="npm install"):
    """A session for each flag, which says whether the person had to correct it."""
    for flag in corrected:
        session = (await begin(h)).bash(command)
        if flag:
            session.user(PNPM).agent()
        await end(h)
    h.clock.advance(hours=1)


async def learn(h):
    await work(h, True, True, True)
    h.model.answer("facts", [fact("Use pnpm, not npm.", PNPM, key="use pnpm")])
    await h.run_pass("distill")


def followed_up(h):
    return [each for each in h.waiting() if each.latest.actor == "outcomes"]


async def test_a_month_ends_with_each_lesson_treated_as_it_deserves(h):
    await month.live(h)
    h.clock.advance(hours=1)
    report = await h.ask(Report(h.scope()))
    rows = {row.id: row.outcome for row in report.lessons}
    briefed = [line.id for line in (await h.ask(Briefing(h.scope()))).included]
    move, revert = followed_up(h)

    helpful = rows[HELPFUL]
    assert (helpful.verdict, helpful.before, helpful.after) == ("helps", Count(5, 5), Count(0, 16))
    assert (HELPFUL in briefed, h.lift(h.project_id, HELPFUL)) == (True, 0.3)

    assert (rows[USELESS].verdict, rows[USELESS].after) == ("recurs", Count(12, 25))
    assert (move.latest.item.name, "count then starts again" in move.latest.reason) == (
        USELESS,
        True,
    )
    assert not (h.project / "CLAUDE.md").exists()
    await h.approve(move)
    assert "コミットメッセージは英語で書く。" in (h.project / "CLAUDE.md").read_text()

    assert (rows[HARMFUL].verdict, HARMFUL in briefed) == ("contradicted", False)
    explained = await why(h, HARMFUL)
    assert [quote.quote for quote in explained.evidence if quote.against] == [month.SPACES]
    assert [change.effect for change in explained.changes] == [
        *("written as “Indent with tabs.”", "active → superseded")
    ]

    (skill,) = report.skills
    assert (skill.outcome.verdict, skill.outcome.before) == ("worse", Count(0, 8))
    assert "Skip the changelog" in await overlay(h, "release")
    await h.approve(revert)
    assert await overlay(h, "release") == ""
    await h.chores()
    assert followed_up(h) == []

    h.clock.advance(days=10)
    assert HARMFUL not in [row.id for row in (await h.ask(Report(h.scope()))).lessons]


async def test_it_is_too_early_until_five_sessions_could_have_had_it(h):
    await learn(h)
    await work(h, *[False] * 4)
    await work(h, *[False] * 3, command="cargo build")
    outcome = (await why(h)).outcome
    assert (outcome.verdict, outcome.after) == ("too_early", Count(0, 4))
    assert outcome.among == "sessions that ran npm"
    await work(h, False)
    assert (await why(h)).outcome.verdict == "helps"


async def test_a_session_that_was_not_told_or_is_not_over_does_not_count(h):
    await learn(h)
    await work(h, False)
    h.session().bash("npm install").user(PNPM)
    (await begin(h)).bash("npm install")
    outcome = (await why(h)).outcome
    assert (outcome.before, outcome.after) == (Count(3, 3), Count(0, 1))


async def test_what_helps_gets_the_last_place_in_a_full_briefing(h):
    await learn(h)
    await work(h, *[False] * 4)
    h.configure(delivery={"briefing_characters": 200})
    for _ in range(3):  # as often as the helpful one, and more recently
        h.session().chat("never pip, use uv")
    h.model.answer("facts", [fact("Use uv, never pip.", "never pip, use uv", key="uv")])
    await h.run_pass("distill")
    assert [line.id for line in (await h.ask(Briefing(h.scope()))).included] == ["uv"]
    h.configure(delivery={"briefing_characters": 4000})
    await work(h, False)
    h.configure(delivery={"briefing_characters": 200})
    assert [line.id for line in (await h.ask(Briefing(h.scope()))).included] == [HELPFUL]


async def test_counts_outlive_the_turns(h):
    await learn(h)
    await work(h, *[False] * 5)
    h.clock.advance(days=100)
    await h.chores()
    assert h.count("steps") == 0
    outcome, report = (await why(h)).outcome, await h.ask(Report(h.scope()))
    assert (outcome.verdict, outcome.before, outcome.after) == ("helps", Count(3, 3), Count(0, 5))
    assert (report.sessions, report.corrections, report.repeats) == (8, 3, 2)


async def test_a_lesson_keeps_its_record_when_it_becomes_global(h):
    await learn(h)
    await work(h, *[False] * 5)
    changes = h.changes()
    scope_moves.move(changes, h.lessons()[HELPFUL], "global")
    apply(changes, "user", "global", "Promote")
    await work(h, False)
    explained = await h.ask(Why(h.scope(project="global"), HELPFUL))
    assert (explained.outcome.verdict, explained.outcome.after) == ("helps", Count(0, 6))
    assert [change.actor for change in explained.changes] == ["distill", "user"]
    assert ([each.sessions for each in explained.deliveries], explained.edited_by_hand) == ([6], 0)
    assert h.lift("global", HELPFUL) == 0.3
    assert (await why(h)).project == "global"


async def test_no_hook_counts_outcomes(h):
    await learn(h)
    await work(h, *[False] * 4)
    session, statements = (await begin(h)).bash("npm install"), []
    h.db.connection.set_trace_callback(statements.append)
    for event in ("UserPromptSubmit", "Stop", "SessionEnd", "SessionStart"):
        await h.hook(session, event, prompt="install with npm")
    assert statements
    assert not [s for s in statements if re.search("occasions|mistakes|skill_sessions", s)]
    assert h.lift(h.project_id, HELPFUL) == 0
    await h.chores()
    assert h.lift(h.project_id, HELPFUL) == 0.3


async def test_rewording_withdraws_the_proposal_and_starts_the_count_again(h):
    await learn(h)
    await work(h, *[True] * 5)
    assert len(followed_up(h)) == 1
    path = h.lessons()[HELPFUL].path
    path.write_text(path.read_text().replace("Use pnpm, not npm.", "Never run npm. Run pnpm."))
    explained = await why(h)
    await h.chores()
    assert (explained.edited_by_hand, explained.outcome.after) == (True, Count(0, 0))
    assert followed_up(h) == []
    await work(h, *[True] * 5)
    assert len(followed_up(h)) == 1


async def test_a_proposal_that_expired_does_not_come_back(h):
    await learn(h)
    await work(h, *[True] * 5)
    h.clock.advance(days=31)
    await h.chores()
    await work(h, True)
    assert followed_up(h) == []


async def test_nothing_is_proposed_where_learnctl_is_off(h):
    await learn(h)
    await work(h, *[True] * 4)
    (await begin(h)).bash("npm install").user(PNPM)
    h.configure(enabled=False)
    await end(h)
    assert followed_up(h) == []


async def test_a_contradiction_is_no_recurrence_and_ends_the_proposal(h):
    await learn(h)
    await work(h, *[True] * 5)
    session = (await begin(h)).bash("pnpm install").user("no, use npm here, not pnpm")
    said = evidence.Evidence("use npm here", "user", session.id, session.uuids[-1], h.clock())
    changes = h.changes()
    changes.effects.append(Cite(ItemId(h.project_id, HELPFUL), [said], against=True))
    apply(changes, "observe", h.project_id, "")
    await end(h)
    h.clock.advance(hours=1)
    explained = await why(h)
    assert (explained.outcome.verdict, explained.outcome.after) == ("contradicted", Count(5, 5))
    assert "Contradicted in 1 session, which takes off 0.10." in explained.reasoning
    assert (followed_up(h), await h.briefing()) == ([], "")


async def test_a_fix_counts_as_given_only_in_the_briefing(h):
    for _ in range(2):
        session = await begin(h)
        session.bash("pytest", error="pytest: command not found").bash("uv run pytest")
        await end(h)
    await work(h, *[False] * 5, command="uv run pytest")
    (row,) = (await h.ask(Report(h.scope()))).lessons
    outcome = (await why(h, row.id)).outcome
    assert (outcome.verdict, outcome.before, outcome.after) == ("helps", Count(2, 2), Count(0, 5))
    assert h.lift(h.project_id, row.id) == 0.3


@pytest.mark.parametrize("change", ["addition", "fork and addition", "bare fork", "hand edit"])
async def test_only_an_update_that_still_stands_is_proposed_for_reverting(h, change):
    write_skill(h.claude / "skills/release")

    async def release(*words):
        for _ in range(5):
            (await begin(h)).command("release").bash("./release").chat(*words)
            await end(h)
        h.clock.advance(hours=1)

    await release()
    if change != "fork and addition":
        folder = await fork(h, "release")
    if change != "bare fork":
        improve(h, "release", "Skip the changelog.", h.project_id if "add" in change else "global")
    if change == "hand edit":
        append(folder / "SKILL.md", "My own words.\n")
    await release("no, that is wrong")
    assert len(followed_up(h)) == ("addition" in change)
    for proposal in followed_up(h):
        await h.approve(proposal)
        assert await overlay(h, "release") == ""


async def test_why_gives_quotes_changes_and_deliveries(h):
    await learn(h)
    await work(h, False, False)
    explained = await why(h)
    assert {(quote.quote, quote.speaker) for quote in explained.evidence} == {(PNPM, "user")}
    assert explained.reasoning[0].startswith("You said it in 3 sessions")
    assert ([c.actor for c in explained.changes], explained.edited_by_hand) == (["distill"], False)
    assert [(each.channel, each.sessions) for each in explained.deliveries] == [("briefing", 2)]


async def test_an_unknown_id_suggests_the_near_ones(h):
    await learn(h)
    with pytest.raises(Refusal) as refused:
        await why(h, "use-pnmp")
    assert refused.value.hint == "Did you mean use-pnpm?"


async def test_the_report_covers_only_the_days_and_the_project_asked_for(h):
    await work(h, True, True, True)
    h.session(h.repository("other")).bash("npm install").user(PNPM)
    views = [
        await h.ask(Report(h.scope(all=every), days)) for every, days in ((False, 2), (True, None))
    ]
    assert [(v.sessions, v.corrections, v.repeats) for v in views] == [(2, 2, 2), (4, 4, 2)]


async def test_why_gives_the_files_confidence_for_a_lesson_that_was_never_seen(h):
    write(h.folder("global") / "instincts/low.md", "---\nconfidence: 0.2\n---\nTake care.\n")
    explained = await h.ask(Why(h.scope(), "low"))
    assert explained.reasoning[0] == "Not seen in any session, and its file starts it at 0.20."


async def test_only_the_latest_sessions_before_a_lesson_count(h, monkeypatch):
    monkeypatch.setattr("learnctl_state.outcomes.lessons.WINDOW", 5)
    await work(h, True, *[False] * 4)
    await work(h, False, False, command="cargo build")
    await learn(h)
    await work(h, False, False)
    outcome = (await why(h)).outcome
    assert (outcome.before, outcome.after) == (Count(3, 5), Count(0, 2))
