import json

from tests.support.sandbox import LEARNCTL, ROOT, tree, write

INSTALL = ("install", "--yes", "--no-service")


def installed_hooks(box):
    return json.loads((box.claude / "skills/learnctl/hooks/hooks.json").read_text())["hooks"]


async def test_the_plugin_sends_just_the_events_that_the_daemon_answers(h):
    hooks = json.loads((ROOT / "plugin/hooks/hooks.json").read_bytes())["hooks"]
    assert set(hooks) == h.hook_events()


def test_hooks_run_the_script_itself_and_no_ordinary_tool_call_runs_one(box):
    box.run(*INSTALL)
    hooks = installed_hooks(box)
    (on_own_commands,) = hooks["PreToolUse"].pop()["hooks"]
    assert on_own_commands["if"] == "Bash(*learnctl*)"
    assert {event: group.get("matcher") for event, (group,) in hooks.items()} == {
        **dict.fromkeys(["SessionStart", "SubagentStart", "Stop", "SessionEnd"]),
        **dict.fromkeys(["UserPromptSubmit", "UserPromptExpansion", "PostToolUseFailure"]),
        **dict.fromkeys(["PreToolUse", "PostToolUse"], "Skill"),
    }
    for (group,) in hooks.values():
        (hook,) = group["hooks"]
        assert hook["command"] == str(LEARNCTL.resolve())
        assert hook["args"] == ["emit", "--home", str(box.paths.data)]
    assert not (box.claude / "settings.json").exists()


def test_a_skill_of_the_same_name_is_left_alone(box):
    write(box.claude / "skills/learnctl/SKILL.md", "mine")
    before = tree(box.home)
    assert "learnctl did not write it" in box.run(*INSTALL, code=1).stderr
    assert tree(box.home) == before


def test_an_upgrade_removes_files_that_are_no_longer_shipped(box):
    box.run(*INSTALL)
    before = tree(box.home)
    write(box.claude / "skills/learnctl/skills/old/SKILL.md", "old")
    box.run(*INSTALL)
    assert tree(box.home) == before


def test_claude_code_validates_the_plugin_and_its_hook_starts_the_daemon(box, claude):
    box.run(*INSTALL)
    done = claude.run("plugin", "validate", "--strict", box.claude / "skills/learnctl")
    assert done.returncode == 0, done.stdout
    box.run("stop")
    box.paths.stopped.unlink()
    claude.ask("hello", env={"LEARNCTL_HOME": ""})
    assert box.daemon_is_running()
