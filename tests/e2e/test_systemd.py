"""Under a real `systemd --user`, as a throwaway user in namespaces of its own."""

import json
import os
import shlex
import subprocess

import pytest

from tests.support.packaging import copy_checkout, install
from tests.support.sandbox import ROOT, wait_for

pytestmark = pytest.mark.skipif(
    os.environ.get("LEARNCTL_SYSTEMD") != "1", reason="LEARNCTL_SYSTEMD is not 1"
)

PYTHON = "/usr/bin/python3"  # that user may be unable to read the one that runs the tests
RELAY = """
import json, subprocess, sys
for line in sys.stdin:
    done = subprocess.run(json.loads(line), shell=True, capture_output=True, text=True, input="")
    print(json.dumps([done.returncode, done.stdout, done.stderr]), flush=True)
"""
UNITS = "~/.config/systemd/user"


class User:
    def __init__(self, relay, learnctl):
        self._relay = relay
        self.learnctl = learnctl
        self.env = {"PATH": f"{learnctl.parent}:/usr/bin:/bin"}

    def __call__(self, line, code=0):
        exports = "".join(f"export {k}={shlex.quote(v)}; " for k, v in self.env.items())
        print(json.dumps(exports + line), file=self._relay.stdin, flush=True)
        exited, out, err = json.loads(self._relay.stdout.readline())
        assert code in (None, exited), f"{line}\n{out}\n{err}"
        return (out + err).strip()

    def unit(self, name):
        return self(f"systemctl --user show learnctl.service --value -p {name}")

    def status(self):
        return json.loads(self("learnctl status --json", code=None))

    def briefing(self):
        payload = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": "/run/home"}
        return self(f"echo '{json.dumps(payload)}' | learnctl emit")


@pytest.fixture
def user(box):
    learnctl = install(box, PYTHON, "道具 100% it's $x", copy_checkout(box, "checkout"))
    box.root.chmod(0o755)
    command = [ROOT / "tests/support/with-systemd-user", PYTHON, "-c", RELAY]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as relay:
        yield User(relay, learnctl)


def test_the_life_of_a_service(user):
    """One test, because making an environment for that user is slow."""
    a_read_only_folder_leaves_nothing_installed(user)
    user.env["LEARNCTL_HOME"] = "/run/home/私の 100%h $HOME"
    it_installs(user)
    it_comes_back_after_a_kill(user)
    status_and_stop_hold_against_socket_activation(user)
    a_broken_config_is_reported_and_not_retried(user)
    it_upgrades(user)
    it_uninstalls(user)
    user.env["LEARNCTL_HOME"] = "/run/home/" + "長い名前" * 12
    it_works_with_a_long_path_and_no_runtime_folder_variable(user)


def a_read_only_folder_leaves_nothing_installed(user):
    for folder in ("/run/home/.claude", "/run/home/.config", "/run/home/.local"):
        user(f"mkdir -p {folder}; chmod 500 {folder}")
        assert f"The folder {folder} is read-only." in user("learnctl install -y", code=1)
        assert user(f"chmod 700 {folder}; find ~ ! -type d") == ""


def it_installs(user):
    user("learnctl start")  # one that was started on demand has to give way
    backend = "--backend anthropic --base-url http://127.0.0.1:9"
    said = user(f"ANTHROPIC_API_KEY=dummy-key learnctl install -y {backend}")
    assert "A systemd user service" in said
    user("learnctl config set schedule manual")
    assert user(f"systemd-analyze --user verify --recursive-errors=no {UNITS}/learnctl.*") == ""
    assert user("systemctl --user is-enabled learnctl.service learnctl.socket").split() == [
        "enabled",
        "enabled",
    ]
    assert "dummy-key" not in user(f"cat {UNITS}/learnctl.*")
    assert str(user.status()["pid"]) == user.unit("MainPID")
    assert (user.unit("SubState"), user.unit("Nice")) == ("running", "10")
    first = user.unit("WatchdogTimestampMonotonic")
    wait_for(lambda: user.unit("WatchdogTimestampMonotonic") != first)
    user("learnctl remember 'Use pnpm here.'")
    assert "Use pnpm here." in user.briefing()
    assert "anthropic is set up" in user("learnctl doctor")


def it_comes_back_after_a_kill(user):
    killed = user.unit("MainPID")
    user(f"kill -9 {killed}")
    wait_for(lambda: user.unit("MainPID") not in (killed, "0") and user.status()["running"])
    assert user.unit("NRestarts") == "1"
    assert "Use pnpm here." in user.briefing()


def status_and_stop_hold_against_socket_activation(user):
    user("systemctl --user stop learnctl.service")
    user("learnctl status", code=3)
    assert user.unit("MainPID") == "0"
    user.briefing()
    wait_for(lambda: user.unit("SubState") == "running")
    user("learnctl stop")
    user("systemctl --user start learnctl.socket learnctl.service")  # as at the next login
    assert user.briefing() == ""
    assert (user.unit("MainPID"), user.status()["running"]) == ("0", False)
    user("learnctl start")
    assert str(user.status()["pid"]) == user.unit("MainPID")


def a_broken_config_is_reported_and_not_retried(user):
    user("""learnctl stop; sed -i 's/"manual"/"never"/' "$LEARNCTL_HOME/config.toml" """)
    assert 'schedule is "never"' in user("learnctl start", code=1)
    wait_for(lambda: user.unit("ActiveState") == "failed")
    assert user.unit("NRestarts") == "0"
    assert "learnctl cannot start" in user.briefing()
    user("learnctl config set schedule manual && learnctl start")


def it_upgrades(user):
    old = user.status()["release"]
    (site,) = user.learnctl.parents[1].glob("lib/*/site-packages")
    for name in ("learnctl_client/__init__.py", "learnctl_protocol/wire.py"):
        (site / name).write_text((site / name).read_text().replace(f'"{old}"', '"99.0.10"'))
    status = user.status()  # the client meets an older daemon
    assert (status["release"], str(status["pid"])) == ("99.0.10", user.unit("MainPID"))
    assert f"It is version {old}" in user("learnctl doctor", code=1)
    user("learnctl install -y && learnctl doctor")
    assert "Use pnpm here." in user.briefing()


def it_uninstalls(user):
    user("learnctl uninstall -y")
    assert user.unit("LoadState") == "not-found"
    assert user.briefing() == ""
    assert user(f"find {UNITS} ~/.claude ! -type d") == ""
    assert "Use pnpm here." in user('grep -rh pnpm "$LEARNCTL_HOME/library"')
    assert user("learnctl uninstall -y --purge >/dev/null; find ~ ! -type d") == ""


def it_works_with_a_long_path_and_no_runtime_folder_variable(user):
    assert "A systemd user service" in user("env -u XDG_RUNTIME_DIR learnctl install -y")
    socket = user("systemctl --user show learnctl.socket --value -p Listen").split()[0]
    try:
        user(f"rm {socket}")  # as a cleaner of /tmp would
        user("learnctl start")
        assert str(user.status()["pid"]) == user.unit("MainPID")
        user("learnctl install -y --no-service")
        assert (user.unit("LoadState"), user.status()["running"]) == ("not-found", True)
    finally:
        user("learnctl uninstall -y --purge")
