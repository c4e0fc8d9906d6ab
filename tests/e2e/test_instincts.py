"""Instincts reach the real Claude Code: in the briefing, and with the prompt that they match."""

from tests.support.instincts import block, instinct
from tests.support.sandbox import write

WORDINGS = [
    "no, use pnpm, not npm",
    "we install with pnpm in this repo",
    "why is there a package-lock? it should be pnpm",
    "npm じゃなくて pnpm を使って",
]
ACTION = "Install packages with pnpm, not npm."


def first_request(claude, prompt):
    return next(request for request in claude.ask(prompt) if request.tools).text


def test_a_preference_in_four_sessions_becomes_one_instinct_that_is_briefed(box, claude):
    box.configure(include_automated=True)
    box.run("install", "--yes", "--no-service")
    for seen, words in enumerate(WORDINGS):
        first_request(claude, words)
        if not seen:
            assert ACTION not in box.json("lessons", "--briefing")["text"]
        relation = {"relation": "same", "known_id": "pnpm"} if seen else {}
        found = instinct("when installing", ACTION, words, key="pnpm", **relation)
        box.model.answer("instincts", [found])
        assert box.json("run-now", "observe")["runs"][0]["outcome"] == "done"
    assert [each["sightings"] for each in box.json("instincts")["instincts"]] == [4]
    assert first_request(claude, "hello").count(ACTION) == 1


def test_a_lesson_that_is_not_briefed_comes_with_the_prompt_that_it_matches(box, claude):
    box.configure(delivery={"briefing_characters": 0})
    box.run("install", "--yes", "--no-service")
    minutes = block("minutes", "議事録を書くとき", "決定事項を先頭に置く。")
    box.run("import", write(box.root / "team.md", minutes), "--force")
    assert "決定事項を先頭に置く。" in first_request(claude, "今日の議事録を書いて")
    assert "決定事項を先頭に置く。" not in first_request(claude, "今日の予定を教えて")


def test_an_at_sign_from_a_hook_arrives_as_typed_and_attaches_no_file(box, claude):
    lesson = f"Import from @acme/pkg, as @{write(box.project / 'notes.txt', 'FILE-TEXT')} says"
    box.run("install", "--yes", "--no-service")
    box.run("remember", lesson)
    briefed = first_request(claude, "hello")
    box.configure(delivery={"briefing_characters": 0})
    recalled = first_request(claude, "import from acme pkg")
    for sent in (briefed, recalled):
        assert (lesson in sent, "FILE-TEXT" in sent) == (True, False)
