"""The plugin in Claude Code's `skills/` folder, which loads with no change to settings.json."""

import json
import os
import shlex
from pathlib import Path
from typing import Any

from learnctl_client import __version__
from learnctl_client.setup.installation import bundled, chosen_home, executable
from learnctl_client.setup.plan import Plan
from learnctl_protocol.errors import Refusal
from learnctl_protocol.paths import Paths
from learnctl_state.files import FileState
from learnctl_state.hosts.claude_code import filters
from learnctl_state.listing import files_below, read_json

MANIFEST = ".claude-plugin/plugin.json"
HOOKS = "hooks/hooks.json"
FOLDER = "skills/learnctl"
"""Within a profile."""


def manifest(profile: Path) -> dict[str, Any]:
    return read_json(profile / FOLDER / MANIFEST)


def is_installed(profile: Path) -> bool:
    return manifest(profile).get("name") == "learnctl"


def hooks(paths: Paths, *, shell: bool = False) -> dict[str, Any]:
    """The shell form suits any Claude Code. One older than 2.1.139 would drop `args`."""
    home = chosen_home(paths)
    arguments = ["emit", "--home", home] if home else ["emit"]
    document = read_json(bundled("plugin") / HOOKS)
    for groups in document["hooks"].values():
        for hook in (hook for group in groups for hook in group["hooks"]):
            hook.update(command=executable(), args=arguments)
            if shell:
                hook["command"] = shlex.join([hook["command"], *hook.pop("args")])
    return document


def _hook_commands(document: dict[str, Any]) -> dict[str, list[str]]:
    """By event, what a hooks.json or a settings.json runs to reach learnctl."""
    found = {}
    try:
        for event, groups in document.get("hooks", {}).items():
            for hook in (hook for group in groups for hook in group.get("hooks", ())):
                command = hook.get("command", "")
                words = [command, *hook["args"]] if "args" in hook else ["/bin/sh", "-c", command]
                if "learnctl" in command and " emit" in " ".join(words):
                    found[event] = words
    except (AttributeError, TypeError):
        return {}  # Claude Code does not load such a file either
    return found


def own_hooks(profile: Path) -> dict[str, list[str]]:
    """Those that the user keeps in settings.json."""
    return _hook_commands(read_json(profile / "settings.json"))


def plugin_hooks(profile: Path) -> dict[str, list[str]]:
    return _hook_commands(read_json(profile / FOLDER / HOOKS))


def is_hooked(profile: Path) -> bool:
    return is_installed(profile) or bool(own_hooks(profile))


def plan(paths: Paths, profile: Path) -> Plan:
    target, source = profile / FOLDER, bundled("plugin")
    present = list(files_below(target))
    if os.path.islink(target) or (present and not is_installed(profile)):
        raise Refusal(f"{target} exists, and learnctl did not write it.", "Move it away.")
    skills = files_below(source / "skills")
    files = {target / path.relative_to(source): filled_in(paths, path) for path in skills}
    files[target / MANIFEST] = _encode(read_json(source / MANIFEST) | {"version": __version__})
    kept_by_user = own_hooks(profile)  # these would otherwise run twice
    if rest := {k: v for k, v in hooks(paths)["hooks"].items() if k not in kept_by_user}:
        filters.carry_over(profile, rest)
        files[target / HOOKS] = _encode({"hooks": rest})
    return dict.fromkeys(present) | {path: FileState(data) for path, data in files.items()}


def filled_in(paths: Paths, skill: Path) -> bytes:
    """A bundled skill's text, with the command that runs this learnctl."""
    home = chosen_home(paths)
    command = shlex.join([*(["env", f"LEARNCTL_HOME={home}"] if home else []), executable()])
    return skill.read_bytes().replace(b"{{learnctl}}", os.fsencode(command))


def removal(profile: Path) -> Plan:
    ours = is_installed(profile) and not (profile / FOLDER).is_symlink()
    return dict.fromkeys(files_below(profile / FOLDER) if ours else ())


def _encode(document: object) -> bytes:
    return json.dumps(document, indent=2, ensure_ascii=False).encode() + b"\n"
