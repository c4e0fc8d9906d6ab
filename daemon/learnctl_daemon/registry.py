"""Every feature of the daemon."""

from importlib import import_module
from pathlib import Path

from learnctl_daemon.feature import Feature

_ROOT = Path(__file__).parent
FEATURES: list[Feature] = [
    import_module(".".join(path.relative_to(_ROOT.parent).with_suffix("").parts)).FEATURE
    for path in sorted(_ROOT.rglob("*.py"))
    if b"\nFEATURE = " in path.read_bytes()
]
