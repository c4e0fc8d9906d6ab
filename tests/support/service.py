"""Stand-ins for the programs around an installation."""

import shlex
import subprocess
import sys

from tests.support.sandbox import ROOT, write


def program(box, name, body):
    """A shell script that comes first on the sandbox's PATH."""
    script = write(box.root / "bin" / name, f"#!/bin/sh\n{body}\n")
    script.chmod(0o755)
    box.env["PATH"] = f"{script.parent}:{box.env['PATH']}"
    return script


def fake_claude(box, body="exit 1", version="2.1.358"):
    """It is signed in, and runs `body` for anything but a question about itself."""
    login = '{"loggedIn": true, "authMethod": "claude.ai"}'
    cases = f"--version) echo '{version} (Claude Code)';; auth) echo '{login}';; *) {body};;"
    return program(box, "claude", f"case $1 in {cases} esac")


def fake_launchctl(box):
    command = [sys.executable, str(ROOT / "tests/support/launchctl.py"), str(box.root)]
    program(box, "launchctl", f'exec {shlex.join(command)} "$@"')


def sign_in(box):
    """A dummy subscription. Returns variables that keep every request on loopback."""
    login = {"accessToken": "dummy-login", "expiresAt": 4102444800000, "scopes": ["user:inference"]}
    write(box.claude / ".credentials.json", {"claudeAiOauth": login | {"subscriptionType": "pro"}})
    return {"HTTPS_PROXY": box.model.url, "NO_PROXY": "127.0.0.1"}


def is_alive(pid):
    """A zombie is not: in a container, nothing may be there to reap it."""
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")
