"""The files in which an administrator sets what Claude Code may do on this machine."""

import sys
from collections.abc import Iterator
from pathlib import Path

from learnctl_state.listing import Table, read_json

FOLDER = Path(
    "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
)
_SKILLS_FOLDER = {"source": "skills-dir"}  # how the lists of marketplaces name our plugin's source


def settings() -> list[Table]:
    """Those of each file, the weakest first."""
    files = [FOLDER / "managed-settings.json", *sorted(FOLDER.glob("managed-settings.d/*.json"))]
    return [read_json(path) for path in files]


def against_plugin() -> Iterator[str]:
    """The keys that keep the plugin's hooks from running."""
    merged: Table = {}
    for key, value in (item for each in settings() for item in each.items()):
        both_lists = isinstance(value, list) and isinstance(merged.get(key), list)
        merged[key] = merged[key] + value if both_lists else value
    switches = ("disableAllHooks", "allowManagedHooksOnly", "strictPluginOnlyCustomization")
    yield from filter(merged.get, switches)
    allowed, blocked = merged.get("strictKnownMarketplaces"), merged.get("blockedMarketplaces")
    if isinstance(allowed, list) and _SKILLS_FOLDER not in allowed:
        yield "strictKnownMarketplaces"
    if isinstance(blocked, list) and _SKILLS_FOLDER in blocked:
        yield "blockedMarketplaces"
