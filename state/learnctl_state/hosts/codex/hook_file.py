"""learnctl's entries in Codex's `hooks.json`, which also holds the person's own.

Codex knows a hook that was trusted by its place and its text. So ours go after the person's, keep
their place, and are the same whatever guards there are.
"""

import hashlib
import json
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from learnctl_learning.text import decode
from learnctl_protocol.errors import Refusal
from learnctl_state.files import read_text
from learnctl_state.listing import Table, read_json

NAME = "hooks.json"
ARGUMENTS = ("emit", "--agent", "codex")
_TOOLS = "Bash|apply_patch"
_EVENTS = {
    "SessionStart": "",
    "SubagentStart": "",
    "UserPromptSubmit": "",
    "PreToolUse": _TOOLS,
    "PostToolUse": _TOOLS,
    "Stop": "",
    "SessionEnd": "",
}
_SECONDS, _ENDING_SECONDS = 10, 3  # Codex warns of a SessionEnd hook that asks for more


def ours(command: str) -> dict[str, Table]:
    """One group for each event."""
    groups = {}
    for event, matcher in _EVENTS.items():
        timeout = _ENDING_SECONDS if event == "SessionEnd" else _SECONDS
        hooks = [{"type": "command", "command": command, "timeout": timeout}]
        groups[event] = ({"matcher": matcher} if matcher else {}) | {"hooks": hooks}
    return groups


def parse(data: bytes, path: Path) -> Table:
    """Refuses a file that could not be edited without loss."""
    try:
        text = decode(data)
        document = json.loads(text, object_pairs_hook=_once) if text.strip() else {}
        groups = [group for each in document.get("hooks", {}).values() for group in [*each]]
        if all(isinstance(hook, dict) for group in groups for hook in group.get("hooks", [])):
            return dict(document)
        why = "a hook is not an object"
    except (ValueError, RecursionError) as error:
        why = str(error)
    except (AttributeError, TypeError):
        why = 'it is not of the form {"hooks": {"Event": [{"hooks": […]}]}}'
    raise Refusal(f"Cannot edit {path}: {why}.", "Nothing was changed. Correct the file first.")


def _once(pairs: list[tuple[str, Any]]) -> Table:
    names = [name for name, _ in pairs]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise ValueError(f'it has "{twice}" twice')
    return dict(pairs)


def with_ours(document: Table, command: str) -> Table:
    events = dict(document.get("hooks", {}))
    for event, wanted in ours(command).items():
        groups = list(events.get(event, []))
        alone = (n for n, g in enumerate(groups) if g.get("hooks") and not _theirs(g))
        if (place := next(alone, None)) is not None:
            groups[place] = wanted
        elif not any(_is_ours(hook) for group in groups for hook in group.get("hooks", [])):
            groups.append(wanted)
        events[event] = groups
    return document | {"hooks": events}


def without_ours(document: Table) -> Table:
    """Also without what is then empty, so that two files can be compared."""
    events = {
        event: kept
        for event, groups in document.get("hooks", {}).items()
        if (kept := [group | {"hooks": _theirs(group)} for group in groups if _theirs(group)])
    }
    return document | {"hooks": events}


class Installed(NamedTuple):
    command: str
    name: str
    digest: str
    """Codex records the person's trust as this digest, under that name."""


def installed(folder: Path) -> dict[str, Installed]:
    """Our hook for each event."""
    found = {}
    try:
        for event, groups in read_json(folder / NAME).get("hooks", {}).items():
            label = "".join(f"_{c.lower()}" if c.isupper() else c for c in event).lstrip("_")
            for outer, group in enumerate(groups):
                for inner, hook in enumerate(group.get("hooks", [])):
                    if _is_ours(hook):
                        name = f"{NAME}:{label}:{outer}:{inner}"
                        found[event] = Installed(hook["command"], name, _digest(label, group, hook))
    except (AttributeError, TypeError):
        return {}  # Codex does not load such a file either
    return found


def _digest(label: str, group: Table, hook: Table) -> str:
    """Of the hook with its defaults filled in, as JSON with sorted keys."""
    identity = group | {"event_name": label, "hooks": [{"async": False, "timeout": 600} | hook]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"


def missing(folder: Path) -> list[str]:
    return sorted(_EVENTS.keys() - installed(folder).keys())


def settings(folder: Path) -> Table:
    """Raises ValueError."""
    return tomllib.loads(read_text(folder / "config.toml"))


def untrusted(folder: Path) -> list[str]:
    """The events whose hooks are not trusted as they now are, or are off. Raises ValueError."""
    hooks = settings(folder).get("hooks")
    states = hooks.get("state") if isinstance(hooks, dict) else None
    trusted = {
        (name.removeprefix(f"{place}/"), str(state.get("trusted_hash")))
        for name, state in (states.items() if isinstance(states, dict) else ())
        if isinstance(state, dict) and state.get("enabled", True)
        for place in (folder, folder.resolve())
    }
    return [
        event
        for event, hook in installed(folder).items()
        if (hook.name, hook.digest) not in trusted
    ]


def _theirs(group: Table) -> list[Table]:
    return [hook for hook in group.get("hooks", []) if not _is_ours(hook)]


def _is_ours(hook: Table) -> bool:
    command = str(hook.get("command"))
    return "learnctl" in command and " ".join(ARGUMENTS) in command
