"""Managing learnctl from within the real Claude Code and Codex."""

import re

import pytest

from tests.support import codex as responses
from tests.support.mock_api import say, tool

RULE = "Use pnpm, not npm."


@pytest.fixture(autouse=True)
def installed(box):
    box.configure(model={"backend": "none"}, include_automated=True)
    box.run("install", "--yes", "--no-service", "--agent", "codex", "--agent", "claude-code")
    box.run("remember", RULE)


@pytest.fixture
def learnctl(box):
    """The command, as the skill spells it."""
    skill = (box.claude / "skills/learnctl/skills/manage/SKILL.md").read_text()
    return re.search(r"`(.*) lessons --told`", skill)[1]


def lessons(box):
    return [each["text"] for each in box.json("lessons")["lessons"]]


def test_the_agent_shows_what_it_was_told_with_no_question(box, claude, learnctl):
    told = tool("Bash", command=f"{learnctl} lessons --told")
    box.model.script("Do what the user asked of learnctl", say(told), say("Done."))
    last = claude.ask("/learnctl:manage what were you told?", "--permission-mode", "manual")[-1]
    assert "use-pnpm-not-npm" in str(last.body["messages"][-1])


@pytest.mark.parametrize("daemon", ["start", "stop"])
def test_the_agent_cannot_undo_by_itself_whatever_it_is_allowed(box, claude, learnctl, daemon):
    box.run(daemon)
    undo = tool("Bash", command=f"{learnctl} start && {learnctl} undo")
    box.model.script("WORK", say(undo), say("Done."))
    assert "only the user may decide" in claude.ask("WORK", "--allowedTools", "Bash")[-1].text
    box.run("start")
    assert lessons(box) == [RULE]


def test_plain_words_and_one_yes_forget_a_lesson(box, claude, learnctl):
    forget = tool("Bash", command=f"{learnctl} forget use-pnpm-not-npm --force")
    box.model.script("忘れて", say(forget), say("It is gone."))
    with claude.terminal("--allowedTools", "Bash") as terminal:
        terminal.wait("❯")
        terminal.submit("pnpm の件は忘れて")
        terminal.wait("only the user may decide")
        assert lessons(box) == [RULE]
        terminal.accept_dialog()
        terminal.wait("It is gone.")
    assert lessons(box) == []


def test_codex_has_the_skill_and_leaves_a_change_to_the_person(box, codex, learnctl):
    calls = (responses.shell(f"{learnctl} {words}") for words in ("lessons --told", "undo"))
    first, second, third = codex.ask("$learnctl take that back", *calls)
    assert "Do what the user asked of learnctl" in first
    assert ("use-pnpm-not-npm" in second, "only the user may decide" in third) == (True, True)
    assert lessons(box) == [RULE]
    assert {each["origin"] for each in box.json("skills", "list")["skills"]} == {"plugin"}
    box.run("uninstall", "--yes")
    assert not (codex.folder / "skills/learnctl").exists()
