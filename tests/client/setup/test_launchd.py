"""Against a stand-in for launchctl, which records its calls and runs what the plist says."""

import os
import plistlib
import shlex
import sys

import pytest

from tests.support.sandbox import tree, write
from tests.support.service import fake_claude, program

DOMAIN = f"gui/{os.getuid()}"
JOB = f"{DOMAIN}/local.learnctl"
LAUNCHCTL = """
import pathlib, plistlib, subprocess, sys
calls, loaded = (pathlib.Path(__file__).with_name(name) for name in ("calls", "loaded"))
with calls.open("a") as file:
    print(*sys.argv[1:], file=file)
verb = sys.argv[1]
if verb == "bootstrap":
    loaded.write_bytes(pathlib.Path(sys.argv[3]).read_bytes())
if verb != "print" and not loaded.exists():
    sys.exit(113)
if verb == "bootout":
    loaded.unlink()
if verb in ("bootstrap", "kickstart"):
    job = plistlib.loads(loaded.read_bytes())
    env = job["EnvironmentVariables"] | {"HOME": str(pathlib.Path.home())}
    with open(job["StandardErrorPath"], "a") as log:
        subprocess.Popen(job["ProgramArguments"], env=env, stdout=log, stderr=log)
"""


@pytest.fixture
def calls(box):
    """Gives the calls made since it was last asked."""
    script = write(box.root / "launchctl.py", LAUNCHCTL)
    program(box, "launchctl", f'exec {shlex.join([sys.executable, str(script)])} "$@"')

    def take():
        made = (box.root / "calls").read_text().splitlines()
        write(box.root / "calls", "")
        return made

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
        "CLAUDE_CONFIG_DIR": f"{box.home}/私の <&>",
        "LANG": "C.UTF-8",
        "LEARNCTL_HOME": str(box.paths.data),
    }
    assert box.paths.api_key.read_text() == "dummy\n"


def test_install_stop_start_and_uninstall(box, calls):
    load = [f"kickstart {JOB}", f"bootstrap {DOMAIN} {plist(box)}"]
    box.run("install", "--yes")
    assert calls() == [f"print {DOMAIN}", *load]
    box.run("install", "--yes")
    assert calls() == [f"print {DOMAIN}", f"bootout {JOB}", *load]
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
    assert (calls(), tree(box.home)) == ([f"print {DOMAIN}"], before)
    assert box.daemon_is_running()
