"""The hook entries that the daemon keeps in the installed plugin, beside `install`'s own.

They are there only while something needs them, so that an ordinary call starts no process. Each
group is known by its matcher. A running session sees a change only after `/reload-plugins`.
"""

import json
from pathlib import Path
from typing import Any

from learnctl_state.files import FileState, write_state
from learnctl_state.hosts.host import Watching
from learnctl_state.listing import read_json

HOOKS = "skills/learnctl/hooks/hooks.json"
COMMANDS = "Bash"
EDITS = "Edit|MultiEdit|Write|NotebookEdit"
OTHER_COMMANDS = "Monitor|PowerShell"
OWN_COMMANDS = "Bash(*learnctl*)"
"""The calls that are checked even with no guard: an agent may not change learnctl unasked."""
RESULTS = f"{COMMANDS}|{EDITS}"
_MATCHERS = (COMMANDS, OTHER_COMMANDS, EDITS, RESULTS)

Events = dict[str, list[dict[str, Any]]]


def set_group(claude: Path, event: str, matcher: str, wanted: bool) -> Watching:
    """Add or remove the hook for every call of the tools that `matcher` names."""
    document = read_json(claude / HOOKS)
    events: Events = document.get("hooks", {})
    if not events:
        return "no_hooks"
    if not _put(events, event, matcher, wanted):
        return "unchanged"
    text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    write_state(claude / HOOKS, FileState(text.encode()))
    return "changed"


def carry_over(claude: Path, events: Events) -> None:
    """Add the installed groups to those that are about to replace them."""
    for event, groups in read_json(claude / HOOKS).get("hooks", {}).items():
        for group in groups:
            for_every_call = not any("if" in hook for hook in group["hooks"])
            if for_every_call and group.get("matcher") in _MATCHERS:
                _put(events, event, group["matcher"], wanted=True)


def _put(events: Events, event: str, matcher: str, wanted: bool) -> bool:
    first = next(hook for groups in events.values() for group in groups for hook in group["hooks"])
    plain = {key: value for key, value in first.items() if key != "if"}
    hooks = [plain] if wanted else []
    if not wanted and (event, matcher) == ("PreToolUse", COMMANDS):
        hooks = [plain | {"if": OWN_COMMANDS}]
    old = events.get(event, [])
    if hooks == [hook for g in old if g.get("matcher") == matcher for hook in g["hooks"]]:
        return False
    others = [group for group in old if group.get("matcher") != matcher]
    events[event] = [*others, {"matcher": matcher, "hooks": hooks}] if hooks else others
    return True
