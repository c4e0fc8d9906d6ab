"""`config`, `exclude`, `pause`, `status --short` and completions."""

import subprocess
import time

import pytest

from tests.support.sandbox import LEARNCTL, wait_for, write


def test_config_needs_no_daemon_and_a_running_one_follows_it(box):
    assert box.run("config", "path").stdout == f"{box.paths.config}\n"
    box.run("config", "set", "limits.daily_usd", "0.5")
    assert box.run("config", "get", "limits.daily_usd").stdout == "0.5\n"
    assert "\nlimits.daily_usd = 0.5\n" in box.run("config", "show").stdout
    assert "Did you mean preset?" in box.run("config", "get", "presets", code=1).stderr
    assert not box.daemon_is_running()
    box.run("start")
    box.run("config", "unset", "limits.daily_usd")
    assert box.json("status")["spend"]["daily_usd"] == 2


def test_what_config_shows_is_a_config(box):
    box.run("config", "set", "passes.tidy", "true", "--project", ".")
    box.run("config", "set", "exclude", '["私の \\"folder\\""]')
    before = box.json("config", "show")
    write(box.paths.config, box.run("config", "show").stdout)
    assert box.json("config", "show") == before


def test_a_project_is_named_by_its_folder_a_worktree_or_its_name(box):
    box.session().chat("one")
    box.run("run-now", "distill")
    box.run("config", "set", "enabled", "false", "--project", ".", cwd=box.worktree())
    box.run("config", "set", "preset", "gentle", "--project", "app", cwd=box.home)
    assert box.json("config", "show")["projects"] == {
        str(box.project): {"enabled": False, "preset": "gentle"}
    }
    assert box.run("config", "get", "preset", "--project", ".").stdout == "gentle\n"
    assert "--project" in box.run("config", "get", "allow_instruction_edits", code=1).stderr
    assert box.run("status", "--short").stdout == "learnctl off here\n"


def test_an_excluded_project_is_told_nothing_until_that_ends(box):
    box.run("remember", "Use pnpm here.")
    start = box.session(box.worktree()).payload("SessionStart")
    box.run("exclude")
    assert box.emit(start) == {}
    assert "This project is excluded" in box.run("status").stdout
    box.run("exclude", box.root)
    assert "Another rule" in box.run("exclude", "--remove", code=1).stderr
    box.run("exclude", "..", "--remove")
    assert "Use pnpm here." in str(box.emit(start))
    assert "There is no folder" in box.run("exclude", "typo", code=1).stderr


def test_a_pause_outlasts_a_restart_and_stops_spending(box):
    box.session().chat("one", "two")
    until = box.json("pause", "--for", "１時間 30m")["until"]
    assert until == pytest.approx(time.time() + 5400, abs=300)
    box.run("stop")
    box.run("start")
    assert box.run("status", "--short").stdout == "learnctl paused · 0 lessons\n"
    assert box.json("run-now", "distill", "--force")["runs"][0]["reason"] == "disabled"
    assert box.model.requests == []
    box.run("resume")
    assert box.json("run-now", "distill")["runs"][0]["outcome"] == "done"


@pytest.mark.parametrize("text", ["2", "-1h", "0m", "2 months", "9999d"])
def test_a_pause_of_no_clear_length_is_refused(box, text):
    assert "30m, 2h" in box.run("pause", f"--for={text}", code=2).stderr


def test_status_says_why_the_daemon_cannot_start(box):
    box.configure(preset="warp")
    box.emit(box.session().payload("SessionStart"))
    wait_for(lambda: 'preset is "warp"' in box.run("status", code=None).stdout)
    assert box.run("status", "--short", code=None).stdout == "learnctl cannot start\n"


def test_bash_completes_commands_and_keys(box):
    script = """
        eval "$(learnctl completions bash)"
        COMP_WORDS=(learnctl "$@") COMP_CWORD=$#
        _learnctl_completion learnctl; echo "${COMPREPLY[@]}"
    """
    env = box.env | {"PATH": f"{LEARNCTL.parent}:{box.env['PATH']}"}

    def complete(*words):
        return subprocess.check_output(["bash", "-c", script, "-", *words], env=env, text=True)

    assert complete("doc") == "doctor\n"
    assert complete("config", "set", "limits.daily_u") == "limits.daily_usd\n"


def test_run_now_explains_a_reason_for_skipping_once(box):
    box.configure(model={"backend": "none"})
    box.session().chat("one", "two")
    shown = box.run("run-now").stdout
    assert shown.count("skipped (no_backend)") > 1 == shown.count("No backend is chosen")
