"""With no backend and the real Claude Code."""

from tests.support.mock_api import say, tool
from tests.support.sandbox import LEARNCTL


def install(box):
    box.configure(model={"backend": "none"})
    box.run("install", "--yes", "--no-service")
    box.run("start")


def test_what_one_session_is_asked_to_remember_the_next_is_told(box, claude):
    install(box)
    box.configure(include_automated=True)
    claude.ask("覚えてる?")
    claude.ask("覚えて：本番は東京リージョン")
    assert "- 本番は東京リージョン" in claude.ask("hello")[-1].text
    assert len(box.json("lessons")["lessons"]) == 1


def test_a_script_cannot_have_something_remembered(box, claude):
    install(box)
    claude.ask("remember: text that was piped in")
    assert box.json("lessons")["lessons"] == []


def test_the_agent_can_search_this_project_and_must_ask_for_the_others(box, claude):
    box.session().chat("認証エラーが出る", "rotating the signing key solved it")
    box.session(box.repository("other")).chat("認証 in the secret project")
    install(box)
    learnctl = f"env LEARNCTL_HOME={box.paths.data} {LEARNCTL}"
    commands = (f"{learnctl} search -- '認証'", f"{learnctl} search --all -- '認証'")
    calls = [tool("Skill", skill="learnctl:search"), *(tool("Bash", command=c) for c in commands)]
    box.model.script("LAST TIME", *map(say, calls), say("done"))
    flags = ("--permission-mode", "default", "--allowedTools", "Skill")
    last = claude.ask("how did we fix it LAST TIME?", *flags)[-1].text
    assert f"{learnctl} search -- 'a few words'" in last
    assert "then user: rotating the signing key solved it" in last
    assert "secret project" not in last
