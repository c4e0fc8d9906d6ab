"""Installing a copy of this checkout, as a user would."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from learnctl_protocol.paths import Paths
from tests.support.sandbox import ROOT
from tests.support.service import program

installs = pytest.mark.skipif(
    os.environ.get("LEARNCTL_PACKAGING") != "1", reason="LEARNCTL_PACKAGING is not 1"
)


def copy_checkout(box, name):
    """A git repository with the files as they are now, committed or not."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    copy = box.repository(name)
    for file in map(os.fsdecode, subprocess.check_output(listing, cwd=ROOT).split(b"\0")):
        if (ROOT / file).is_file():
            (copy / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / file, copy / file)
    box.git("add", ".", cwd=copy)
    box.git("commit", "-qm", "Copy", cwd=copy)
    return copy


def pip_variables():
    """What pip needs, in a scrubbed environment, to reach the index that this machine uses."""
    names = ("PIP_", "SSL_CERT_", "REQUESTS_CA_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
    found = {name: value for name, value in os.environ.items() if name.upper().startswith(names)}
    for file in (Path.home() / ".config/pip/pip.conf", Path.home() / ".pip/pip.conf"):
        if file.exists():
            found.setdefault("PIP_CONFIG_FILE", str(file))
    return found


def run(box, *command, code=0, env=None, cwd=None):
    done = subprocess.run(
        command,
        cwd=cwd or box.project,
        env=box.env | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == code, f"{done.stdout}\n{done.stderr}"
    return done.stdout + done.stderr * bool(code)


def install(box, python, name, requirement):
    """Into a new environment. Returns its `learnctl` script."""
    folder = box.root / name
    run(box, python, "-m", "venv", folder)
    run(box, folder / "bin/python", "-m", "pip", "install", "-q", requirement, env=pip_variables())
    run(box, folder / "bin/python", "-m", "learnctl_client.setup.shebang")
    return folder / "bin/learnctl"


def fresh_home(box, name):
    """An empty home with learnctl's usual folders, on a machine with no service manager."""
    box.home = box.root / name
    box.claude = box.home / ".claude"
    box.home.mkdir()
    program(box, "systemctl", "exit 1")
    (box.root / "bin/python3").symlink_to(os.path.realpath(sys.executable))
    box.env["HOME"] = str(box.home)
    del box.env["LEARNCTL_HOME"]
    config, state = box.home / ".config/learnctl/config.toml", box.home / ".local/state/learnctl"
    box.paths = Paths(config, box.home / ".local/share/learnctl", state / "log", state, box.claude)
