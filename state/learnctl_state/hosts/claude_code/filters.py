"""The hook entries that the daemon keeps in the installed plugin, beside `install`'s own.

Each has an `if` rule, so that Claude Code starts no process for a call that does not match it. A
running session sees a change only after `/reload-plugins`.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from learnctl_state.files import FileState, write_state
from learnctl_state.skills.listing import read_json

HOOKS = "skills/learnctl/hooks/hooks.json"
_OURS = "Bash|Edit|Write|NotebookEdit"


def set_rules(claude: Path, event: str, rules: Iterable[str]) -> bool:
    """Have the hook run on this event for the calls that these rules match. True if that is new."""
    document = read_json(claude / HOOKS)
    events: dict[str, list[dict[str, Any]]] = document.get("hooks", {})
    written = (hook for groups in events.values() for g in groups for hook in g["hooks"])
    template = next((hook for hook in written if "if" not in hook), None)
    if template is None:
        return False
    groups = [group for group in events.get(event, []) if not _is_filtered(group)]
    if hooks := [template | {"if": rule} for rule in sorted(set(rules))]:
        groups.append({"matcher": _OURS, "hooks": hooks})
    if groups == events.get(event, []):
        return False
    events[event] = groups
    text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    write_state(claude / HOOKS, FileState(text.encode()))
    return True


def _is_filtered(group: dict[str, Any]) -> bool:
    return group.get("matcher") == _OURS
