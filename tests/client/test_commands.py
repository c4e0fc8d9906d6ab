"""The everyday commands, as a person and a program see them."""

import json
import re
import subprocess

import pytest
from click.testing import CliRunner

from learnctl_client.approval import confirm
from tests.support.mock_api import Reply
from tests.support.model import fact
from tests.support.sandbox import LEARNCTL, write


def test_from_a_run_to_its_undo(box):
    box.configure(passes={"scout": False}, reflect="off")
    box.model.answer("facts", [fact("pnpm を使う。", "pnpm を使って", key="use pnpm")])
    box.session().chat("依存を入れて", "違う、pnpm を使って")
    assert box.run("run-now", "distill").stdout == (
        "distill for app: done, 120 tokens, $0.000\n"
        "  New lesson: pnpm を使う。\n"
        "  `learnctl undo 1` takes this back.\n"
    )
    assert box.run("lessons").stdout == ("app\n  pnpm を使う。\n    use-pnpm · said in 1 session\n")
    (again,) = box.json("run-now", "distill")["runs"]
    assert (again["pass"], again["outcome"], again["reason"]) == (
        "distill",
        "skipped",
        "nothing_new",
    )
    status = box.run("status", "--full").stdout
    assert "1 session in 1 project, nothing unread" in status
    assert "$0.00 of $2.00, 120 of 2,000,000 tokens, 1 call" in status
    assert re.search(r"distill +on request +1/12 +skipped \d+ s ago \(nothing_new\)", status)
    briefing = box.emit(box.session().payload("SessionStart"))["hookSpecificOutput"]
    assert list(box.json("status")["hook_p99_ms"]) == ["SessionStart"]
    assert box.json("lessons", "--briefing")["text"] == briefing["additionalContext"]
    assert "+pnpm を使う。" in box.run("history", "1").stdout
    assert box.run("undo").stdout == (
        "Undid operation 1: Found 1 lesson in your sessions\n`learnctl undo 2` takes this back.\n"
    )
    assert box.json("lessons")["lessons"] == []
    assert [each["undone_by"] for each in box.json("history")["operations"]] == [None, 2]


def test_a_japanese_keyboards_space_is_understood(box):
    box.run("remember\u3000テストを流す")
    assert "テストを流す" in box.run("lessons").stdout


@pytest.mark.parametrize(("typed", "answer"), [("ｙ", True), ("はい", True), ("?\nＮｏ", False)])
def test_an_answer_may_be_typed_on_a_japanese_keyboard(typed, answer):
    with CliRunner().isolation(f"{typed}\n"):
        assert confirm("Go ahead?", default=not answer) == answer


def test_status_does_not_start_the_daemon(box):
    assert (
        box.run("status", code=3).stdout == "learnctl is not running. `learnctl start` starts it.\n"
    )
    assert not box.daemon_is_running()


def test_a_refusal_says_what_helps_and_is_json_on_request(box):
    assert box.run("undo", "7", code=1).stderr == (
        "There is no operation 7.\n`learnctl history --all` lists them.\n"
    )
    assert box.json("run-now", "dance", code=1)["error"] == "There is no pass dance."


def test_a_lessons_text_stays_text_in_the_terminal(box):
    write(box.paths.library / "global/facts/odd.md", "[bold]x[/bold] \x1b]0;title\x07\x9b31m end")
    write(box.paths.library / "global/facts/bad.md", "---\nstatus: maybe\n---\nx")
    shown = box.run("lessons").stdout
    assert "[bold]x[/bold]" in shown
    assert not re.search("[\x1b\x07\x9b]", shown + box.run("lessons", "--json").stdout)
    assert "bad.md is not used: status is 'maybe'; allowed: active" in box.run("status").stdout


def test_a_secret_typed_into_a_lesson_is_neither_briefed_nor_promoted(box):
    write(box.paths.library / "global/facts/db.md", "Connect to postgres://app:s3cr3tpw@db/app")
    assert "app:[REDACTED]" in box.json("lessons", "--briefing")["text"]
    box.run("promote", "db", "--to", "claude-md", "--force")
    assert "app:[REDACTED]" in (box.claude / "CLAUDE.md").read_text()


def test_logs_filter_span_rotated_files_and_follow(box):
    box.model.answer("facts", Reply(status=500))
    box.session().chat("one", "two")
    box.run("run-now", "distill", code=1)
    assert [e["event"] for e in box.json("logs", "--level", "warning")["entries"]] == ["run.failed"]
    box.run("stop")
    command = [LEARNCTL, "logs", "-f", "-n", "1", "--json"]
    with subprocess.Popen(command, env=box.env, stdout=subprocess.PIPE) as follower:
        try:
            assert json.loads(follower.stdout.readline())["event"] == "daemon.stopped"
            box.paths.log.rename(f"{box.paths.log}.1")
            box.run("start")
            assert json.loads(follower.stdout.readline())["event"] == "daemon.started"
        finally:
            follower.terminate()
    assert box.run("logs").stdout.count("daemon.started") == 2


def test_status_before_an_install_says_to_install(box):
    box.paths.consent.unlink()
    said = box.run("status", code=3).stdout
    assert said == "learnctl is not installed. `learnctl install` sets it up.\n"


def test_the_help_shows_sixteen_commands_at_most_and_the_rest_on_request(box):
    def listed(*words):
        shown = box.run(*words).stdout.partition("Options:")[2]
        return set(re.findall(r"(?m)^  ([a-z][\w-]+)  ", shown))

    assert 10 < len(listed("--help")) <= 16
    assert listed("--help") | {"promote", "export", "run-now"} <= listed("help", "--all")
