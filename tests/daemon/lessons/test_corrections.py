"""A correction acts before the third time."""

from tests.support.instincts import instinct
from tests.support.model import fact, prompt_of

SAID = "Don't run the migrations by hand on the server"
ACTION = "Leave migrations to the deploy job."
PROMPT = "apply the new migrations on the server"


async def say(h, words=SAID, **relation):
    h.session().user("deploy it").bash("ssh db migrate").user(words).agent()
    found = instinct("when running migrations on the server", ACTION, words, **relation)
    h.model.answer("instincts", [found])
    await h.run_pass("observe", force=True)
    h.clock.advance(hours=1)
    [stored] = h.lessons().values()
    return stored


async def recalled(h):
    return await h.context(h.session(), "UserPromptSubmit", prompt=PROMPT)


async def test_it_is_recalled_as_tentative_after_one_session_and_briefed_after_two(h):
    first = await say(h)
    assert (await h.briefing(), first.standing.confidence) == ("", 0.3)
    assert f"(tentative: the user said this once) {first.lesson.line}" in await recalled(h)
    second = await say(h, relation="same", known_id=first.lesson.id)
    assert (ACTION in await h.briefing(), second.standing.confidence) == (True, 0.3)
    assert "tentative" not in await recalled(h)


async def test_a_step_that_was_asked_for_counts_like_a_correction(h):
    first = await say(h, "Please list the migrations on the server")
    assert (first.standing.tentative, await h.briefing()) == (True, "")
    await say(h, "List the migrations first", relation="same", known_id=first.lesson.id)
    assert ACTION in await h.briefing()


async def test_the_explanation_around_a_request_to_remember_reaches_reflection_whole(h):
    def long(middle):
        return f"{'It went like this. ' * 40}{middle} {'And so on. ' * 60}"

    session = h.session().user("deploy it").agent(long("AN ASIDE")).user("go on")
    session.agent(long("THE CAUSE")).user("make sure this never happens again")
    session.agent(long("THE CURE"))
    await h.run_pass("distill")
    prompt = prompt_of(h.model.calls("drafts")[0].body)
    assert [words in prompt for words in ("AN ASIDE", "THE CAUSE", "THE CURE")] == [
        False,
        True,
        True,
    ]


DRAFT = {
    "quotes": [SAID],
    "key": "migrations by deploy job",
    "type": "mistake",
    "title": "Migrations",
    "happened": "They were run by hand.",
    "lesson": "Never start the migrations on the server by hand: the deploy job runs them.",
    "home": "claude-md",
}


async def test_one_lesson_waits_once_as_a_fact_or_as_a_draft(h):
    h.configure(autonomy="strict")
    h.session().chat("deploy it", SAID, "thanks")
    h.model.answer("facts", [fact("The deploy job runs migrations, never a hand.", SAID)])
    h.model.answer("drafts", [DRAFT, DRAFT | {"key": "tag first", "lesson": "Tag each release."}])
    await h.run_pass("distill")
    assert sorted(each.target.split()[0] for each in h.waiting()) == ["draft", "lesson"]
    assert "tag-first" in "".join(each.target for each in h.waiting())


async def test_a_lesson_does_not_join_its_draft_in_the_queue(h):
    h.configure(autonomy="strict")
    h.session().chat("deploy it", SAID, "thanks")
    h.model.answer("drafts", [DRAFT])
    await h.run_pass("distill")
    h.model.answer("instincts", [instinct("when deploying", ACTION, SAID)])
    await h.run_pass("observe")
    assert [each.target.split()[0] for each in h.waiting()] == ["draft"]


async def test_a_lesson_takes_the_place_of_a_draft_that_says_it(h):
    h.session().chat("deploy it", SAID, "thanks")
    h.model.answer("drafts", [DRAFT])
    await h.run_pass("distill")
    (draft,) = h.waiting()
    known = {"relation": "same", "known_id": draft.latest.item.key}
    stored = await say(h, "デプロイのジョブに任せて", **known)
    assert draft.latest.item.key in prompt_of(h.model.calls("instincts")[-1].body)
    await h.chores()
    assert (stored.standing.said, h.waiting()) == (2, [])


async def test_no_draft_restates_a_lesson_that_is_in_use(h):
    await say(h, key="migrations by deploy job")
    h.model.answer("drafts", [DRAFT])
    await h.run_pass("distill")
    assert "migrations by deploy job" in prompt_of(h.model.calls("drafts")[-1].body)
    assert h.waiting() == []
