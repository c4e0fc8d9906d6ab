import pytest

from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.remember import Remember
from learnctl_protocol.messages.search import Search
from tests.support.skills import write_skill


async def search(h, text, **scope):
    return (await h.ask(Search(h.scope(**scope), text))).hits


async def test_lessons_come_before_turns_and_skills(h):
    h.session().chat("the staging database is slow", "something else")
    write_skill(h.claude / "skills/deploy", body="Migrate the staging database first.")
    await h.ask(Remember(h.scope(), "The staging database is reset nightly."))
    assert [hit.kind for hit in await search(h, "Staging database")] == ["lesson", "turn", "skill"]


async def test_an_error_finds_its_fix_and_what_happened_next(h):
    h.session().bash("pytest", error="pytest: command not found").bash("uv run pytest")
    fix, turn = (await search(h, "how did we fix command not found last time?"))[:2]
    assert (fix.kind, "uv run pytest" in fix.text) == ("fix", True)
    assert turn.then == ["Bash: uv run pytest"]


async def test_a_rare_word_outranks_a_common_one(h):
    h.session().chat("the kafka thing", *(f"error number {n}" for n in range(5)))
    assert (await search(h, "kafka error"))[0].text == "the kafka thing"


async def test_a_long_text_does_not_win_by_holding_more_words(h):
    h.session().chat("the kafka consumer hangs")
    h.clock.advance(60)
    h.session().chat(f"fix the consumer, {'and tidy up ' * 80} then look at kafka")
    hits = await search(h, "how did we fix the consumer of kafka?")
    assert [len(hit.text) < 30 for hit in hits] == [True, False]


@pytest.mark.parametrize("text", ["認証", "認", "ﾄｰｸﾝ", "ＡＰＩ", "なおし", "認証 トークン エラー"])
async def test_short_japanese_is_found_in_any_width(h, text):
    h.session().chat("API の認証トークンをなおしてください", "請求書を作って")
    assert [hit.text for hit in await search(h, text)] == ["API の認証トークンをなおしてください"]


@pytest.mark.parametrize("text", ["%", "_", "*", '"', "';--", "NEAR(", "\\", ".*", "[", "c++"])
async def test_text_is_never_syntax(h, text):
    h.session().chat(f"see {text} there", "plain words")
    assert [hit.text for hit in await search(h, text)] == [f"see {text} there"]


async def test_other_projects_are_searched_only_on_request(h):
    h.session(h.repository("other")).chat("the zebra module")
    assert await search(h, "zebra") == []
    assert [hit.project_name for hit in await search(h, "zebra", all=True)] == ["other"]


@pytest.mark.parametrize("text", ["", "  ", "x" * 2001])
async def test_nothing_and_too_much_are_refused(h, text):
    with pytest.raises(Refusal):
        await search(h, text)
