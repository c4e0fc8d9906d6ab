"""The plugin in Claude Code's `skills/` folder, which loads with no change to settings.json."""

import json
import os
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any

from learnctl_client import __version__
from learnctl_client.setup.installation import bundled, chosen_home, executable
from learnctl_client.setup.plan import Plan
from learnctl_protocol.errors import Refusal
from learnctl_protocol.paths import Paths
from learnctl_state.files import FileState
from learnctl_state.hosts.claude_code import filters
from learnctl_state.listing import read_json

MANIFEST = ".claude-plugin/plugin.json"
HOOKS = "hooks/hooks.json"


def folder(paths: Paths) -> Path:
    return paths.claude / "skills/learnctl"


def is_installed(paths: Paths) -> bool:
    return read_json(folder(paths) / MANIFEST).get("name") == "learnctl"


def installed_version(paths: Paths) -> str:
    return str(read_json(folder(paths) / MANIFEST).get("version"))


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


def own_hooks(paths: Paths) -> dict[str, list[str]]:
    """Those that the user keeps in settings.json."""
    return _hook_commands(user_settings(paths))


def plugin_hooks(paths: Paths) -> dict[str, list[str]]:
    return _hook_commands(read_json(folder(paths) / HOOKS))


def user_settings(paths: Paths) -> dict[str, Any]:
    return read_json(paths.claude / "settings.json")


def plan(paths: Paths) -> Plan:
    target, source = folder(paths), bundled("plugin")
    present = _files(target)
    if os.path.islink(target) or (present and not is_installed(paths)):
        raise Refusal(f"{target} exists, and learnctl did not write it.", "Move it away.")
    files = {
        target / path.relative_to(source): filled_in(paths, path)
        for path in sorted(source.glob("skills/**/*"))
        if path.is_file()
    }
    files[target / MANIFEST] = _encode(read_json(source / MANIFEST) | {"version": __version__})
    kept_by_user = own_hooks(paths)  # these would otherwise run twice
    if rest := {k: v for k, v in hooks(paths)["hooks"].items() if k not in kept_by_user}:
        filters.carry_over(paths.claude, rest)
        files[target / HOOKS] = _encode({"hooks": rest})
    return dict.fromkeys(present) | {path: FileState(data) for path, data in files.items()}


def filled_in(paths: Paths, skill: Path) -> bytes:
    """A bundled skill's text, with the command that runs this learnctl."""
    home = chosen_home(paths)
    command = shlex.join([*(["env", f"LEARNCTL_HOME={home}"] if home else []), executable()])
    return skill.read_bytes().replace(b"{{learnctl}}", os.fsencode(command))


def removal(paths: Paths) -> Plan:
    ours = is_installed(paths) and not folder(paths).is_symlink()
    return dict.fromkeys(_files(folder(paths)) if ours else ())


def remove_empty_folders(paths: Paths) -> None:
    for inner, _, _ in os.walk(folder(paths), topdown=False):
        with suppress(OSError):
            os.rmdir(inner)


def _files(top: Path) -> list[Path]:
    return sorted(Path(inner, name) for inner, _, names in os.walk(top) for name in names)


def _encode(document: object) -> bytes:
    return json.dumps(document, indent=2, ensure_ascii=False).encode() + b"\n"
