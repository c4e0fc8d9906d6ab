import pytest

from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.remember import Remember
from tests.support.model import fact
from tests.support.sandbox import tree, write

TOKEN = "ghp_" + "a1B2" * 9


async def test_a_fact_is_briefed_at_once_even_when_strict_and_can_be_undone(h):
    h.configure(autonomy="strict")
    stored = await h.ask(Remember(h.scope(), "本番は東京リージョン"))
    assert "- 本番は東京リージョン" in await h.briefing()
    assert await h.briefing(h.repository("other")) == ""
    await h.undo(stored.operation)
    assert (await h.briefing(), h.model.calls()) == ("", [])


async def test_the_same_fact_is_kept_once(h):
    first, again = [await h.ask(Remember(h.scope(), words)) for words in ("Use uv", " Use  uv\n")]
    assert (again.id, again.operation, len(h.lessons())) == (first.id, None, 1)


@pytest.mark.parametrize("words", ["", " \u200b", "x " * 201, TOKEN])
async def test_nothing_and_too_much_are_refused(h, words):
    with pytest.raises(Refusal):
        await h.ask(Remember(h.scope(), words))
    assert h.lessons() == {}


async def test_a_prompt_stores_its_fact_without_the_secret(h):
    prompt = f"remember: the bot signs in with {TOKEN}"
    answer = await h.hook(h.session(), "UserPromptSubmit", prompt=prompt)
    assert "remembered" in answer["systemMessage"]
    assert "the bot signs in with" in await h.briefing()
    assert not [path for path, data in tree(h.paths.data).items() if b"a1b2a1b2" in data.lower()]


async def test_a_question_stores_nothing(h):
    assert await h.hook(h.session(), "UserPromptSubmit", prompt="覚えていますか") == {}
    assert h.lessons() == {}


@pytest.mark.parametrize(("hooked", "source"), [(True, "remember"), (False, "distill")])
async def test_distill_stores_it_only_if_the_hook_did_not(h, hooked, source):
    session, prompt = h.session(), "覚えて：デプロイは金曜日にしない"
    if hooked:
        await h.hook(session, "UserPromptSubmit", prompt=prompt)
    session.chat(prompt, "now the docs")
    h.model.answer("facts", [fact("No deploys on Fridays.", "デプロイは金曜日にしない")])
    await h.run_pass("distill")
    assert [stored.lesson.source for stored in h.lessons().values()] == [source]


async def test_a_briefing_full_of_sure_instincts_makes_room_for_it(h):
    for number in range(60):
        text = f"---\nconfidence: 1\n---\n## Action\nHabit {number}. {'Take care. ' * 8}"
        write(h.folder("global") / f"instincts/habit-{number}.md", text)
    await h.chores()
    assert 30 < (await h.briefing()).count("Habit ") < 60
    words = "Staging is in Tokyo. " + "Ask first. " * 9
    await h.ask(Remember(h.scope(), words))
    assert words.strip() in await h.briefing()
