"""Where this installation's command and the files that it ships are."""

import os
import sys
from pathlib import Path

from learnctl_protocol.paths import Paths

_PACKAGE = Path(__file__).parents[1]


def bundled(name: str) -> Path:
    """`plugin`, `systemd` or `launchd`: inside the package in a wheel, else in the checkout."""
    packed = _PACKAGE / "bundled"
    return (packed if packed.is_dir() else _PACKAGE.parents[1]) / name


def executable() -> str:
    """The `learnctl` script itself. `python SCRIPT` would exit 2 once the script is gone."""
    return os.path.realpath(sys.argv[0])


def chosen_home(paths: Paths) -> str:
    """LEARNCTL_HOME if it is set. Claude Code and a service may lack the variable."""
    return str(paths.state) if os.environ.get("LEARNCTL_HOME") else ""
