"""What the person keeps having to say: its rank, its review, and when telling is not enough."""

import os

import pytest

from learnctl_protocol.messages.lessons import Briefing, Lessons, OfferHistory
from learnctl_protocol.messages.outcomes import Why
from learnctl_protocol.messages.remember import Remember
from learnctl_protocol.messages.report import Report
from learnctl_protocol.messages.review import PromoteTo
from tests.support.instincts import instinct
from tests.support.model import fact, prompt_of
from tests.support.review import approve, reject
from tests.support.sandbox import write

SAID, ID = "work on a feature branch, not main", "feature-branch"
TRIGGER, ACTION = "when committing changes", "Work on a feature branch, never on main."


def rule(*quotes, **fields):
    return instinct(TRIGGER, ACTION, *(quotes or [SAID]), **{"key": "feature branch", **fields})


async def say(h, times=1, words=SAID, *, briefed=False, **fields):
    for _ in range(times):
        h.clock.advance(hours=1)
        session = h.session()
        if briefed:
            await h.hook(session, "SessionStart", source="startup")
        session.user("fix it").bash("git commit -m x").user(words)
    h.model.answer("instincts", [rule(words, **fields)])
    await h.run_pass("observe", force=True)


def asked(h):
    return prompt_of(h.model.calls("instincts")[-1].body)


async def recalled(h):
    session = h.session()
    await h.hook(session, "SessionStart", source="startup")
    return await h.context(session, "UserPromptSubmit", prompt="commit the changes")


async def not_working(h):
    return [each.id for each in (await h.ask(Lessons(h.scope()))).lessons if each.said_again_in]


def instruct(h, text):
    os.utime(write(h.project / "CLAUDE.md", text), (h.clock(), h.clock()))


async def test_the_briefing_is_ranked_by_what_was_repeated_and_a_decision_is_left_to_recall(h):
    await say(h, 3)
    h.session().chat("always answer in Japanese", "the tagline is Know Your Code")
    tagline = fact("The tagline is Know Your Code.", "tagline is Know Your Code", one_feature=True)
    h.model.answer("facts", [fact("Answer in Japanese.", "answer in Japanese", key="ja"), tagline])
    await h.run_pass("distill")
    kept = await h.ask(Remember(h.scope(), "Staging is in Osaka."))
    assert [line.id for line in (await h.ask(Briefing(h.scope()))).included] == [kept.id, ID, "ja"]
    prompt = "put the tagline Know Your Code on the page"
    assert "The tagline is" in await h.context(h.session(), "UserPromptSubmit", prompt=prompt)


async def test_a_rule_that_was_passed_over_once_is_shown_beside_its_next_saying(h):
    h.session().chat("please keep the changelog up to date", "make the button blue")
    await h.run_pass("observe")
    h.clock.advance(days=7)
    h.session().chat("you forgot the changelog, keep it current")
    quotes = ("keep the changelog up to date", "you forgot the changelog")
    h.model.answer("instincts", [rule(*quotes)])
    await h.run_pass("observe")
    assert (quotes[0] in asked(h), "button" in asked(h)) == (True, False)
    assert h.lessons()[ID].standing.said == 2


async def test_a_rule_repeated_after_the_briefing_is_not_working_and_is_said_again(h):
    await say(h, 2)
    assert (await recalled(h), await not_working(h)) == ("", [])
    await say(h, briefed=True)
    assert f"(the user keeps having to say this) {TRIGGER}: {ACTION}" in await recalled(h)
    assert await not_working(h) == [ID]
    (listed,) = (await h.ask(Lessons(h.scope()))).lessons
    assert (listed.said_in, listed.said_again_in) == (3, 1)
    assert (await h.ask(Why(h.scope(), ID))).reasoning[0].startswith("It is not working")
    counted = (await h.ask(Report(h.scope()))).repeated_rules
    assert (counted.messages, counted.repeating, counted.after_told) == (6, 2, 1)

    for _ in range(5):
        h.clock.advance(days=7)
        h.session().chat("something else")
    await h.read()
    await h.chores()
    assert await not_working(h) == []


async def test_a_rule_repeated_although_a_file_says_it_is_not_left_out(h):
    instruct(h, f"- {ACTION}\n")
    await say(h, stated=True)
    assert h.lessons()[ID].standing.unheeded == 1
    assert ACTION in await h.briefing() and ACTION in await recalled(h)


async def test_a_rule_that_was_written_down_afterwards_is_left_to_the_file(h):
    await say(h, stated=True)
    h.clock.advance(hours=1)
    instruct(h, f"- {ACTION}\n")
    h.session().chat("hello")
    await h.run_pass("observe", force=True)
    assert (h.lessons()[ID].standing.unheeded, await h.briefing()) == (0, "")


@pytest.mark.parametrize(
    ("quote", "unheeded"), [("main には直接コミットしない", 2), ("invented", 0)]
)
async def test_a_model_finds_a_rule_in_a_files_other_words(h, quote, unheeded):
    instruct(h, "- main には直接コミットしない。\n")
    await say(h, 2, "no, never commit on main")
    found = {"instruction_edits": [], "already_written": [{"known_id": ID, "quote": quote}]}
    h.model.answer("instruction_edits", found)
    await h.run_pass("propose")
    assert h.lessons()[ID].standing.unheeded == unheeded


async def test_a_rule_that_was_moved_to_a_file_comes_back_when_it_is_said_again(h):
    await say(h, 2)
    h.clock.advance(hours=1)
    await h.ask(PromoteTo(h.scope(), ID, "claude-md", dry_run=False))
    instruct(h, (h.project / "CLAUDE.md").read_text())
    assert h.lessons() == {}
    await say(h, relation="same", known_id=ID)
    assert (h.lessons()[ID].standing.said, h.lessons()[ID].standing.unheeded) == (3, 1)


async def test_a_lesson_that_was_approved_is_briefed_whatever_its_confidence(h):
    h.configure(autonomy="strict")
    await say(h)
    await approve(h)
    assert (h.lessons()[ID].standing.confidence, ACTION in await h.briefing()) == (0.3, True)


@pytest.mark.parametrize("named", [{"relation": "same", "known_id": ID}, {}])
async def test_a_lesson_that_was_rejected_does_not_return_in_other_words(h, named):
    h.configure(autonomy="strict")
    await say(h)
    await reject(h)
    h.session().chat("branch first, please")
    again = instinct("before work", "Branch first.", "branch first", key="feature branch", **named)
    h.model.answer("instincts", [again])
    await h.run_pass("observe", force=True)
    assert f"{ACTION} (rejected)" in asked(h)
    assert (h.lessons(), h.waiting()) == ({}, [])


@pytest.mark.parametrize(
    ("words", "stated", "briefed"),
    [("now push it", False, False), ("now push it", True, False), ("always push it", True, True)],
)
async def test_leave_to_push_needs_the_persons_standing_word(h, words, stated, briefed):
    await say(h, 3, words, stated=stated, gives_leave=True)
    assert (ACTION in await h.briefing(), len(h.waiting())) == (briefed, int(not briefed))


async def test_all_of_the_history_is_read_only_once_the_person_has_agreed(h):
    h.clock.advance(days=-100)
    h.session().chat("something ancient")
    h.clock.advance(days=100)
    h.configure(schedule="auto")
    offer = await h.ask(OfferHistory())
    assert (offer.messages, offer.calls, offer.by_default) == (1, 1, True)
    assert (await h.run_pass("observe")).reason == "nothing_new"
    assert not (await h.ask(OfferHistory(accept=False))).by_default
    assert (await h.run_pass("observe")).reason == "nothing_new"

    await h.ask(OfferHistory(accept=True))
    run = await h.run_pass("observe")
    assert "something ancient" in asked(h) and 0 < run.usd < offer.most_usd
    assert (await h.run_pass("distill")).reason == "nothing_new"
