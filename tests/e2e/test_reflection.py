"""From heavy work in the real Claude Code to a rule in the next session, and back."""

import re
import shutil

import pytest

from tests.support.mock_api import say, tool
from tests.support.model import prompt_of
from tests.support.review import LESSON, draft_text, drafted, leave_draft
from tests.support.sandbox import write

OLD = b"\xef\xbb\xbf# App\r\n\r\nNo line ending here"
ASKED = "Note what this session taught you"
TASK = "make the failing tests pass"


@pytest.fixture
def installed(box):
    box.configure(include_automated=True)
    box.run("install", "--yes", "--no-service")
    box.run("start")


def main_requests(requests):
    return [request for request in requests if request.tools]


@pytest.mark.parametrize("mode", ["background", "inline"])
def test_heavy_work_becomes_a_rule_with_approval_and_undo_restores_the_bytes(
    box, claude, installed, mode
):
    box.configure(reflect=mode)
    rules = write(box.project / "CLAUDE.md", OLD)
    box.git("add", ".")
    box.git("commit", "-qm", "rules")
    calls = [tool("Bash", command=f"echo {number}") for number in range(15)]
    box.model.script(TASK, say(*calls[:8]), say(*calls[8:]), say("They pass."))
    draft = tool("Write", file_path=str(box.project / ".learnings/gen.md"), content=draft_text())
    box.model.script(ASKED, say(draft), say("I wrote one draft."))
    box.model.answer("drafts", [drafted(TASK)])

    def reflections():
        box.run("run-now", "distill", "--force")
        newest = (str(request.body["messages"][-1]) for request in box.model.requests)
        return len(box.model.calls("drafts")) + sum(ASKED in message for message in newest)

    claude.ask("what does this project do?")
    assert reflections() == 0
    claude.ask(TASK, "--permission-mode", "acceptEdits")
    claude.ask("and now the docs", "--continue")
    assert reflections() == 1
    assert box.git("status", "--short") == ""

    (proposal,) = box.json("review", "list")["proposals"]
    assert LESSON not in main_requests(claude.ask("hello"))[0].text
    box.run("review", "approve", proposal["id"])
    assert LESSON in main_requests(claude.ask("hello"))[0].text
    box.run("undo")
    assert rules.read_bytes() == OLD


@pytest.mark.parametrize("home", ["memory", "auto-memory", "claude-md", "rule", "skill"])
def test_each_target_reaches_the_next_session_and_agents_md_stays_on(box, claude, installed, home):
    write(box.project / "AGENTS.md", "Indent with three spaces.\n")
    leave_draft(box.project)
    box.run("promote", "generate-first", "--to", home)
    sent = main_requests(claude.ask("/generate-first" if home == "skill" else "hello"))[0].text
    assert (LESSON in sent, "Indent with three spaces." in sent) == (True, True)


def test_only_the_user_invokes_review_and_it_approves_nothing_unasked(box, claude, installed):
    leave_draft(box.project)
    skill = (box.claude / "skills/learnctl/skills/review/SKILL.md").read_text()
    learnctl = skill.partition("1. Run `")[2].partition(" review list")[0]
    steps = ("list --json", "show 1 --json", "approve 1")
    replies = (say(tool("Bash", command=f"{learnctl} review {step}")) for step in steps)
    box.model.script("Walk the user through", *replies, say("Done."))
    last = main_requests(claude.ask("/learnctl:review", "--permission-mode", "manual"))[-1]
    assert f"+- {LESSON}" in last.text
    assert "review approve 1" in last.text
    assert not (box.project / "CLAUDE.md").exists()

    box.model.script("tidy up", say(tool("Skill", skill="learnctl:review")), say("Done."))
    first, *_, last = main_requests(claude.ask("tidy up", "--allowedTools", "Skill"))
    assert ("learnctl:status" in first.text, "learnctl:review" in first.text) == (True, False)
    assert "Walk the user through" not in last.text


def test_the_status_skill_reads_what_was_learned_without_asking(box, claude, installed):
    leave_draft(box.project, where="memory")
    box.run("review", "approve", box.json("review", "list")["proposals"][0]["id"])
    skill = (box.claude / "skills/learnctl/skills/status/SKILL.md").read_text()
    commands = [line.split("`")[1] for line in skill.splitlines() if line.startswith("- `")]
    box.model.script("Run these, each", *(say(tool("Bash", command=c)) for c in commands))
    last = main_requests(claude.ask("/learnctl:status", "--permission-mode", "manual"))[-1]
    for field in ('"running": true', '"id": "generate-first"', '"summary": "Mistake'):
        assert field in last.text


def test_reflecting_on_the_whole_corpus_sends_under_250_kb(box, corpus):
    for source in (corpus / "transcripts").iterdir():
        shutil.copytree(source, box.transcripts / source.name, copy_function=shutil.copyfile)
    box.configure(backfill_days=36_500)

    def a_draft_for_each_session(prompt):
        found = re.findall(r"(?m)^== session .*\n(?:.*\n)*?USER: (.{20,200})", prompt)
        return [drafted(words[:20], lesson=words, title=words) for words in found]

    box.model.answer("drafts", a_draft_for_each_session)  # their titles are sent in later calls
    reasons = {None}
    while reasons != {"nothing_new"}:
        runs = box.json("run-now", "reflect", "--all", "--force")["runs"]
        reasons = {run["reason"] for run in runs}
        assert reasons <= {None, "nothing_new"}
    calls = box.model.calls("drafts")
    sessions = sum(prompt_of(call.body).count("\n== session ") for call in calls)
    sent = sum(int(call.headers["content-length"]) for call in calls)
    print(f"sent {sent} bytes in {len(calls)} calls about {sessions} sessions")
    assert box.json("review", "list", "--all")["proposals"]
    assert sent < 250_000
