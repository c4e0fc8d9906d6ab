"""Guards in the real Claude Code."""

import json

import pytest

from tests.support.mock_api import say, tool
from tests.support.sandbox import tree

MESSAGE = "Use the script here."


def install(box):
    box.configure(model={"backend": "none"}, include_automated=True)
    box.run("install", "--yes", "--no-service")


def add(box, *words):
    return box.json("guard", "add", "--message", MESSAGE, *words)


def watched(box):
    hooks = json.loads((box.claude / "skills/learnctl/hooks/hooks.json").read_bytes())["hooks"]
    groups = [*hooks["PreToolUse"], *hooks["PostToolUse"]]
    return [group["matcher"] for group in groups if "if" not in group["hooks"][0]]


def run(box, claude, *calls):
    """How often the model had been given the message, at each of its requests."""
    box.model.script("WORK", *map(say, calls), say("done"))
    requests = claude.ask("WORK now", "--allowedTools", "Bash", "Write", "Monitor")
    return [request.text.count(MESSAGE) for request in requests if request.tools]


def bash(command):
    return tool("Bash", command=command)


def test_hooks_are_there_only_while_a_guard_needs_them(box):
    assert "learnctl install" in add(box, "--command", "touch")["notice"]
    install(box)
    assert watched(box) == ["Skill", "Bash", "Monitor|PowerShell", "Skill"]
    assert add(box, "--command", "rm")["notice"] == ""
    assert "/reload-plugins" in add(box, "--path", "gen/")["notice"]
    before = watched(box)
    install(box)
    assert watched(box) == before
    for row in box.json("guard", "list")["guards"]:
        box.run("guard", "remove", row["id"])
    assert watched(box) == ["Skill", "Skill"]


def test_a_running_session_is_told_once_that_it_lacks_a_new_guards_hook(box):
    install(box)
    box.emit((running := box.session()).payload("SessionStart"))
    add(box, "--command", "touch")
    prompts = [each.payload("UserPromptSubmit") for each in (running, running, box.session())]
    assert ["/reload-plugins" in str(box.emit(each)) for each in prompts] == [True, False, False]


def test_no_file_of_the_hooks_keeps_forgotten_words_and_no_guard_outlasts_uninstall(box):
    install(box)
    add(box, "--command", "zebractl deploy")
    add(box, "--command", "touch")
    box.run("forget", "--matching", "zebractl", "--force")
    assert not any(
        b"zebractl" in data for at in (box.claude, box.paths.run) for data in tree(at).values()
    )
    call = box.session().payload("PreToolUse", tool_name="Bash", tool_input={"command": "touch a"})
    assert box.emit(call)
    box.run("uninstall", "--yes")
    assert box.emit(call) == {}


def test_remind_stops_each_call_once_and_is_no_failure_or_correction(box, claude):
    install(box)
    add(box, "--command", "touch")
    for _ in range(2):
        calls = [bash("bash -c '/usr/bin/touch first'"), bash("touch second")]
        assert run(box, claude, *calls, calls[1]) == [0, 1, 2, 2]
    assert [path.name for path in box.project.glob("[fs]*")] == ["second"]
    assert box.json("fixes")["fixes"] == []
    report = box.json("report")
    assert (report["corrections"], report["guards"][0]["stopped"]) == (0, 4)


def test_block_holds_for_edits_and_in_a_subagent(box, claude):
    install(box)
    add(box, "--path", "gen/**", "--level", "block")
    edit = tool("Write", file_path=str(box.project / "gen/a.txt"), content="x")
    box.model.script("INNER", say(edit), say("could not"))
    task = tool("Agent", description="write", prompt="INNER", run_in_background=False)
    run(box, claude, edit, bash("mkdir -p gen; echo x > gen/a.txt"), task)
    assert not (box.project / "gen").exists()
    assert box.json("guard", "list")["guards"][0]["stopped"] == 3


def test_unless_after(box, claude):
    install(box)
    add(box, "--command", "touch", "--unless-after", "git status", "--level", "block")
    edit = tool("Write", file_path=str(box.project / "a.txt"), content="x")
    run(box, claude, bash("touch x1"), bash("git status"), bash("touch x2"), edit, bash("touch x3"))
    assert [path.name for path in box.project.glob("x*")] == ["x2"]


def test_ask_leaves_it_to_the_person(box, claude):
    install(box)
    add(box, "--command", "touch", "--level", "ask")
    run(box, claude, bash("touch asked"))
    assert not (box.project / "asked").exists()
    assert box.json("report")["corrections"] == 0
    with claude.terminal("--allowedTools", "Bash") as terminal:
        terminal.submit("WORK now")
        terminal.wait(MESSAGE)
        terminal.accept_dialog()
        terminal.wait("done")
    assert (box.project / "asked").exists()


def writing(box, name, content="x"):
    return tool("Write", file_path=str(box.project / name), content=content)


def subjects(box):
    return box.git("log", "--all", "--format=%s").split()


def test_on_branch(box, claude):
    install(box)
    add(box, "--command", "git commit", "--on-branch", "main", "--level", "block")
    commit = "git commit --allow-empty -m"
    calls = f"{commit} a", f"git switch -c x && {commit} b", f"git switch main && {commit} c"
    assert run(box, claude, *map(bash, calls)) == [0, 1, 1, 2]
    assert sorted(subjects(box)) == ["b", "init"]


def test_content(box, claude):
    install(box)
    add(box, "--path", "tests/**", "--content", "it.skip(", "--level", "block")
    add(box, "--command", "git commit", "--content", "Co-Authored-By", "--level", "block")
    commit = "git commit --allow-empty -m"
    edits = writing(box, "tests/a", "it.skip(x)"), writing(box, "tests/b", "it(x)")
    run(box, claude, *edits, bash(f"{commit} a -m 'Co-Authored-By: A'"), bash(f"{commit} b"))
    assert [path.name for path in box.project.glob("tests/*")] == ["b"]
    assert sorted(subjects(box)) == ["b", "init"]
    assert add(box, "--path", "**", "--content", "it.skip(")["backtest"]["matched"] == 1


def test_except(box, claude):
    install(box)
    add(box, "--command", "git stash", "--except", "git stash list", "--level", "block")
    assert run(box, claude, bash("git stash list"), bash("git stash")) == [0, 0, 1]


@pytest.mark.parametrize("daemon", ["start", "stop"])
def test_finish_gives_one_more_go(box, claude, daemon):
    install(box)
    add(box, "--finish", "--path", "src/**", "--unless-changed", "tests/**")
    box.run(daemon)
    assert run(box, claude) == [0]
    assert run(box, claude, writing(box, "src/a")) == [0, 0, 1]
    assert run(box, claude, writing(box, "src/b"), writing(box, "tests/b")) == [0, 0, 0]
    box.run("start")
    assert box.json("report")["corrections"] == 0


def test_finish_unless_after_counts_what_a_subagent_changed(box, claude):
    install(box)
    add(box, "--finish", "--path", "src/**", "--unless-after", "git status")
    assert run(box, claude, writing(box, "src/a"), bash("git status")) == [0, 0, 0]
    box.model.script("INNER", say(writing(box, "src/b")), say("written"))
    task = tool("Agent", description="write", prompt="INNER", run_in_background=False)
    assert run(box, claude, task)[-2:] == [0, 1]


def test_finish_takes_a_cd_from_where_the_call_began(box, claude):
    install(box)
    add(box, "--finish", "--path", "/src/*.py")
    assert run(box, claude, bash("mkdir src && cd src && echo x > a.py")) == [0, 0, 1]
    assert run(box, claude, bash("cd src"), bash("cd .. && echo y > src/a.py")) == [0, 0, 0, 1]


def test_a_check_that_timed_out_into_the_background_has_not_worked(box, claude):
    install(box)
    add(box, "--command", "touch", "--unless-after", "python3", "--level", "block")
    slow = tool("Bash", command="python3 -c 'import time; time.sleep(5)'", timeout=500)
    run(box, claude, slow, bash("touch x"))
    assert not (box.project / "x").exists()


def test_an_empty_condition_is_refused(box):
    words = "--command", "git commit", "--on-branch", "", "--message", MESSAGE
    assert "is empty" in box.run("guard", "add", *words, code=2).stderr


def test_finish_after_a_command(box, claude):
    install(box)
    add(box, "--finish", "--command", "git init", "--unless-after", "git status")
    assert run(box, claude, bash("git init -q")) == [0, 0, 1]
    assert run(box, claude, bash("git init -q"), bash("git status")) == [0, 0, 0]


def test_main_agent(box, claude):
    install(box)
    add(box, "--path", "src/**", "--main-agent", "--level", "block")
    box.model.script("INNER", say(writing(box, "src/theirs")), say("written"))
    task = tool("Agent", description="write", prompt="INNER", run_in_background=False)
    run(box, claude, writing(box, "src/own"), task)
    assert [path.name for path in (box.project / "src").iterdir()] == ["theirs"]


def test_a_session_keeps_its_guards_in_another_repository_with_the_daemon_down(box, claude):
    install(box)
    add(box, "--command", "touch", "--level", "block")
    inner = box.repository("app/inner")
    box.run("stop")
    assert run(box, claude, bash("cd inner"), bash("touch x")) == [0, 0, 1]
    assert not (inner / "x").exists()


def test_the_person_sees_the_guard_and_a_call_that_was_not_checked(box, claude):
    install(box)
    add(box, "--command", "touch", "--level", "block")
    monitor = tool("Monitor", command="touch x", description="watch", timeout_ms=1000)
    box.model.script("WORK", say(monitor), say(bash("eval " * 20 + "true")), say("done"))
    with claude.terminal(
        "--permission-mode", "default", "--allowedTools", "Bash", "Monitor"
    ) as terminal:
        terminal.submit("WORK now")
        terminal.wait("guard-touch stopped a call")
        terminal.wait("this call was not checked")
    assert not (box.project / "x").exists()
