"""Guards in the real Claude Code."""

import json

from tests.support.mock_api import say, tool

MESSAGE = "Use the script here."


def install(box):
    box.configure(model={"backend": "none"}, include_automated=True)
    box.run("install", "--yes", "--no-service")


def add(box, *words):
    return box.json("guard", "add", "--message", MESSAGE, *words)


def watched(box):
    hooks = json.loads((box.claude / "skills/learnctl/hooks/hooks.json").read_bytes())["hooks"]
    return [group["matcher"] for event in ("PreToolUse", "PostToolUse") for group in hooks[event]]


def run(box, claude, *calls):
    """How often the model had been given the message, at each of its requests."""
    box.model.script("WORK", *map(say, calls), say("done"))
    requests = claude.ask("WORK now", "--allowedTools", "Bash", "Write")
    return [request.text.count(MESSAGE) for request in requests if request.tools]


def bash(command):
    return tool("Bash", command=command)


def test_hooks_are_there_only_while_a_guard_needs_them(box):
    assert "learnctl install" in add(box, "--command", "touch")["notice"]
    install(box)
    assert watched(box) == ["Skill", "Bash", "Skill"]
    assert add(box, "--command", "rm")["notice"] == ""
    assert "/reload-plugins" in add(box, "--path", "gen/")["notice"]
    before = watched(box)
    install(box)
    assert watched(box) == before
    for row in box.json("guard", "list")["guards"]:
        box.run("guard", "remove", row["id"])
    assert watched(box) == ["Skill", "Skill"]


def test_remind_stops_the_first_call_and_is_no_failure_or_correction(box, claude):
    install(box)
    add(box, "--command", "touch")
    for _ in range(2):
        calls = [bash("bash -c '/usr/bin/touch first'"), bash("touch second")]
        assert run(box, claude, *calls) == [0, 1, 1]
    assert [path.name for path in box.project.glob("[fs]*")] == ["second"]
    assert box.json("fixes")["fixes"] == []
    report = box.json("report")
    assert (report["corrections"], report["guards"][0]["stopped"]) == (0, 2)


def test_block_holds_for_edits_and_in_a_subagent(box, claude):
    install(box)
    add(box, "--path", "gen/**", "--level", "block")
    writing = tool("Write", file_path=str(box.project / "gen/a.txt"), content="x")
    box.model.script("INNER", say(writing), say("could not"))
    task = tool("Agent", description="write", prompt="INNER", run_in_background=False)
    run(box, claude, writing, bash("mkdir -p gen; echo x > gen/a.txt"), task)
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
        terminal.press("Enter")
        terminal.wait("done")
    assert (box.project / "asked").exists()
