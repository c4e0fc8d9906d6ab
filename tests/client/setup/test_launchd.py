"""Against a stand-in for launchctl."""

import os
import plistlib

import pytest

from tests.support.sandbox import tree, write
from tests.support.service import fake_claude, fake_launchctl

DOMAIN = f"gui/{os.getuid()}"
JOB = f"{DOMAIN}/local.learnctl"


@pytest.fixture
def calls(box):
    """Gives the different calls that changed something since it was last asked."""
    fake_launchctl(box)

    def take():
        made = (box.root / "calls").read_text().splitlines()
        write(box.root / "calls", "")
        return [call for call in dict.fromkeys(made) if not call.startswith("print")]

    return take


def plist(box):
    return box.home / "Library/LaunchAgents/local.learnctl.plist"


def test_the_plist_has_the_paths_that_it_needs_and_no_secret(box, calls):
    claude = fake_claude(box)
    env = {"HTTPS_PROXY": "http://dev:hunter2@127.0.0.1:9", "CLAUDE_CONFIG_DIR": "~/私の <&>"}
    assert "HTTPS_PROXY holds a password" in box.run("install", "--yes", env=env).stdout
    job = plistlib.loads(plist(box).read_bytes())
    assert job["ProgramArguments"][1:] == ["-P", "-m", "learnctl_daemon", "--service"]
    assert (job["RunAtLoad"], job["KeepAlive"]) == (True, {"SuccessfulExit": False})
    assert job["EnvironmentVariables"].pop("PATH").startswith(f"{claude.parent}:")
    assert job["EnvironmentVariables"] == {
        "CLAUDE_CONFIG_DIR": "~/私の <&>",
        "LANG": "C.UTF-8",
        "LEARNCTL_HOME": str(box.paths.data),
    }
    assert box.paths.api_key.read_text() == "dummy\n"


def test_install_stop_start_and_uninstall(box, calls):
    load = [f"kickstart {JOB}", f"bootstrap {DOMAIN} {plist(box)}"]
    box.run("install", "--yes")
    assert calls() == load
    box.run("install", "--yes")
    assert calls() == [f"bootout {JOB}", *load]
    box.run("stop")
    box.emit(box.session().payload("SessionStart"))
    assert (calls(), box.daemon_is_running()) == ([f"bootout {JOB}"], False)
    box.run("start")
    assert (calls(), box.daemon_is_running()) == (load, True)
    box.run("uninstall", "--yes")
    assert (calls(), box.daemon_is_running()) == ([f"bootout {JOB}"], False)
    assert not plist(box).exists()


def test_another_homes_service_is_left_alone(box, calls):
    box.run("install", "--yes")
    before, other = tree(box.home), {"LEARNCTL_HOME": str(box.root / "other")}
    calls()
    box.run("stop", env=other)
    assert "is not for" in box.run("install", "--yes", env=other, code=1).stderr
    assert (calls(), tree(box.home)) == ([], before)
    assert box.daemon_is_running()


def test_an_upgrade_waits_for_launchd_and_leaves_the_daemon_under_it(box, calls):
    box.run("install", "--yes")
    write(box.root / "slow", "1.5")
    box.run("install", "--yes")
    assert box.json("status")["pid"] == int((box.root / "pid").read_text())


def test_doctor_names_a_daemon_that_launchd_does_not_run(box, calls):
    def service():
        checks = box.json("doctor", code=None)["checks"]
        return [c["message"] for c in checks if c["name"] == "service" and c["status"] != "ok"]

    box.run("install", "--yes")
    box.run("stop")
    write(box.root / "slow", "600")
    box.paths.stopped.unlink()
    box.emit(box.session().payload("SessionStart"))
    assert service() == ["launchd does not run this daemon, so nothing restarts it."]
    write(box.root / "slow", "0")
    box.run("install", "--yes")
    assert service() == []
