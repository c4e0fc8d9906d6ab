"""What a prompt recalls."""

from tests.support.instincts import block
from tests.support.sandbox import write

PROMPT = "now run the tests"


async def keep(h, name, project="global", **fields):
    path = write(h.folder(project) / f"instincts/{name}.md", block(name, **fields))
    await h.index_lessons()
    return path


async def recalled(h, prompt=PROMPT, session=None):
    context = await h.context(session or h.session(), "UserPromptSubmit", prompt=prompt)
    return [line[2:] for line in context.split("\n") if line.startswith("- ")]


async def test_a_matching_lesson_is_given_once_in_a_session(h):
    await keep(h, "uv")
    session = h.session()
    assert await h.hook(session, "UserPromptSubmit", prompt="rename this function") == {}
    assert await recalled(h, session=session) == ["when running tests: Use uv run pytest."]
    assert await recalled(h, session=session) == []
    assert await recalled(h) != []


async def test_japanese_is_recalled(h):
    await keep(h, "minutes", trigger="議事録を書くとき", action="文章で書く。")
    assert await recalled(h, "今日の議事録を作って") == ["議事録を書くとき: 文章で書く。"]


async def test_only_what_the_briefing_left_out_is_recalled(h):
    h.configure(delivery={"briefing_characters": 220})
    await keep(h, "first", action="Start the database.", confidence=0.9)
    await keep(h, "second", action="Stop the web server.")
    session = h.session()
    assert "database" in await h.context(session, "SessionStart", source="startup")
    assert await recalled(h, session=session) == ["when running tests: Stop the web server."]


async def test_the_surest_few_are_given_and_the_config_says_how_many(h):
    for number in range(5, 10):
        await keep(h, f"i{number}", action=f"Step {number}.", confidence=number / 10)
    assert [line[-2] for line in await recalled(h)] == ["9", "8", "7"]
    h.configure(delivery={"recall_lessons": 0})
    assert await recalled(h) == []


async def test_what_may_not_be_delivered_here_is_not_recalled(h):
    await keep(h, "weak", confidence=0.3)
    await keep(h, "held", status="pending")
    await keep(h, "elsewhere", "0123456789ab")
    await keep(h, "hidden")
    await keep(h, "hidden", h.project_id, trigger="when deploying", action="Ask first.")
    assert await recalled(h) == []


async def test_recall_follows_edits_removals_and_a_compacted_database(h):
    gone = await keep(h, "gone", trigger="when deploying")
    await keep(h, "uv")
    gone.unlink()
    await keep(h, "uv", trigger="when releasing", action="Tag it.")
    h.db.run("VACUUM")
    assert await recalled(h) == await recalled(h, "deploy it") == []
    assert await recalled(h, "release it") == ["when releasing: Tag it."]


async def test_a_lesson_is_found_among_many_that_share_a_word_with_it(h):
    for number in range(250):
        write(h.folder("global") / f"facts/f{number}.md", f"Tests of mod{number} are slow.")
    await keep(h, "uv")
    assert await recalled(h) == ["when running tests: Use uv run pytest."]
