import json
import re
import shutil
import sqlite3
import subprocess
import time
from types import SimpleNamespace

import pytest

from learnctl_client.setup.checks import storage
from learnctl_protocol.errors import Refusal
from learnctl_state.opening import open_store
from tests.support.mock_api import Reply
from tests.support.sandbox import LEARNCTL, write
from tests.support.service import fake_claude


@pytest.fixture
def installed(box):
    fake_claude(box)
    box.run("install", "--yes", "--no-service")
    return box


def faults(box, code=1, **options):
    checks = box.json("doctor", code=code, **options)["checks"]
    found = [check for check in checks if check["status"] != "ok"]
    assert all(check["fix"] for check in found)
    return found


def obey(box, fault):
    """Run the command that a fault names."""
    command = re.search("`(.+?)`", fault["fix"])[1].replace("install", "install -y --no-service")
    env = box.env | {"PATH": f"{box.env['PATH']}:{LEARNCTL.parent}"}
    subprocess.run(command, shell=True, env=env, check=True, capture_output=True)


def test_a_good_installation_passes_with_no_model_call(installed):
    said = installed.run("doctor").stdout
    assert re.search(r"^ok +hooks +A round trip took \d+ ms$", said, re.MULTILINE)
    assert "ok    Claude Code  2.1.358\n" in said
    assert said.endswith("\nlearnctl works.\n")
    assert (faults(installed, code=0), installed.model.requests) == ([], [])


def move_the_program(box):
    hooks = box.claude / "skills/learnctl/hooks/hooks.json"
    write(hooks, hooks.read_text().replace(str(LEARNCTL.resolve()), "/gone/learnctl"))


def corrupt_the_database(box):
    box.run("stop")
    write(box.paths.database, "garbage" * 1000)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("daemon", lambda box: box.run("stop")),
        ("plugin", lambda box: shutil.rmtree(box.claude / "skills")),
        ("hooks", move_the_program),
        ("permissions", lambda box: box.paths.library.chmod(0o755)),
        ("database", corrupt_the_database),
    ],
)
def test_the_command_that_a_failure_names_fixes_it(installed, name, damage):
    damage(installed)
    first = faults(installed)[0]
    assert first["name"] == name
    obey(installed, first)
    assert name not in [fault["name"] for fault in faults(installed, code=None)]


def test_it_reports_the_config_the_backend_and_what_features_find(installed):
    installed.configure(model={"api_key_command": "exit 3"})
    write(installed.paths.library / "global/facts/bad.md", "---\nstatus: maybe\n---\nx")
    installed.run("lessons")
    backend, lesson = faults(installed)
    assert backend["message"] == "model.api_key_command exited with 3."
    assert "bad.md is not used" in lesson["message"]
    installed.configure(preset="warp")
    assert 'preset is "warp"' in faults(installed)[0]["message"]


def test_it_reports_what_keeps_claude_code_from_running_the_hooks(installed):
    fake_claude(installed, version="2.1.100")
    write(installed.claude / "settings.json", {"disableAllHooks": True})
    assert [each["message"] for each in faults(installed, env={"LEARNCTL_SKIP": "1"})] == [
        "Claude Code 2.1.100 does not load the plugin, and learnctl needs 2.1.163.",
        "All hooks are off.",
        "Sessions with LEARNCTL_SKIP=1 are not learned from.",
    ]


def test_it_notices_a_profile_that_is_not_installed(installed):
    (installed.home / ".claude-work").mkdir()
    [found] = faults(installed, 0, env={"CLAUDE_CONFIG_DIR": "~/.claude-work"})
    assert found["message"] == "Claude Code (~/.claude-work) is not read or served."


def test_eccs_observer_is_a_warning(installed):
    log = installed.home / ".local/share/ecc-homunculus/projects/abc/observations.jsonl"
    write(log, json.dumps({"event": "tool_start"}))
    assert [(each["name"], each["status"]) for each in faults(installed, 0)] == [("ECC", "warn")]


@pytest.mark.parametrize(("free", "status"), [(1e6, "fail"), (1e8, "warn"), (1e9, "ok")])
def test_a_disk_that_fills_up(box, monkeypatch, free, status):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=free))
    assert [check.status for check in storage.disk(box.paths)] == [status]


def test_a_claude_code_that_drops_the_answer_to_stop_is_too_old(installed):
    fake_claude(installed, version="2.1.160")
    (fault,) = faults(installed)
    assert "inline reflection takes 2.1.163" in fault["message"]


def test_on_request_one_call_from_the_daemon_proves_the_backend(installed):
    installed.model.answer("words", Reply(status=401, error=("error", "invalid x-api-key")), [])
    wrong = installed.json("doctor", "--call", code=1)["checks"][-1]
    assert (wrong["name"], wrong["message"]) == ("call", "HTTP 401: invalid x-api-key")
    installed.run("resume")
    said = installed.run("doctor", "--call", env={"ANTHROPIC_API_KEY": "only-in-the-shell"}).stdout
    assert "ok    call         The model answered: 120 tokens" in said
    assert [r.headers["authorization"] for r in installed.model.requests] == ["Bearer dummy"] * 2
    assert installed.json("status")["spend"]["calls"] == 2


def test_an_old_sqlite_is_named_before_the_store_is_touched(box, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    for attempt in (
        lambda: list(storage.database(box.paths)),
        lambda: open_store(box.paths, time.time),
    ):
        with pytest.raises(Refusal, match=r"SQLite 3\.34\.1, and learnctl needs 3\.35"):
            attempt()
    assert not box.paths.database.exists()
