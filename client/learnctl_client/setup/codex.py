"""learnctl's skill for Codex, and its hooks in `hooks.json`.

A copy of the person's `hooks.json` is kept, to put back its bytes.
"""

import json
import shlex
import zlib
from pathlib import Path

from learnctl_client.setup import plugin
from learnctl_client.setup.installation import bundled, chosen_home, executable
from learnctl_client.setup.plan import Plan
from learnctl_protocol.errors import refusing
from learnctl_protocol.paths import Paths
from learnctl_state.files import FileState, read_state, read_text
from learnctl_state.hosts.codex import hook_file
from learnctl_state.listing import Table

SKILL = Path("skills/learnctl/manage/SKILL.md")
"""Codex looks for skills at any depth. One level down, learnctl would take it for the person's."""
TRUST = "Codex runs no hook until you trust it: start Codex, open /hooks, and trust learnctl's."


def hooks(paths: Paths, document: Table | None = None) -> Table:
    home = ["--home", chosen_home(paths)] if chosen_home(paths) else []
    command = shlex.join([executable(), *hook_file.ARGUMENTS, *home])
    return hook_file.with_ours(document or {}, command)


def plan(paths: Paths, folder: Path) -> Plan:
    text = plugin.filled_in(paths, bundled("plugin") / "skills/manage/SKILL.md")
    skill = FileState(text.replace(b"name: manage", b"name: learnctl", 1))
    return _hooks_plan(paths, folder) | {folder / SKILL: skill}


def removal(paths: Paths, folder: Path) -> Plan:
    return _hooks_removal(paths, folder) | {folder / SKILL: None}


def _hooks_plan(paths: Paths, folder: Path) -> Plan:
    file, before, document = _read(folder)
    if (wanted := hooks(paths, document)) == document:
        return {}
    private = before and before._replace(mode=0o600)
    kept = {} if hook_file.installed(folder) else {_copy(paths, file): private}
    return kept | {file: _written(wanted, before)}


def _hooks_removal(paths: Paths, folder: Path) -> Plan:
    if "learnctl" not in read_text(file := (folder / hook_file.NAME).resolve()):
        return {_copy(paths, file): None}
    file, now, document = _read(folder)
    rest, original = hook_file.without_ours(document), read_state(copy := _copy(paths, file))
    if now is None or not hook_file.installed(folder):
        return {copy: None}
    if original and hook_file.without_ours(hook_file.parse(original.data, copy)) == rest:
        return {file: now._replace(data=original.data), copy: None}
    return {file: None if rest == {"hooks": {}} else _written(rest, now), copy: None}


def needs_trust(folder: Path, changes: Plan) -> bool:
    try:
        return (folder / hook_file.NAME).resolve() in changes or bool(hook_file.untrusted(folder))
    except ValueError:
        return True


def _read(folder: Path) -> tuple[Path, FileState | None, Table]:
    """A file that is linked in, as from a dotfiles repository, stays a link."""
    file = (folder / hook_file.NAME).resolve()
    with refusing("read", file, "Check its owner and permissions."):
        state = read_state(file)
    return file, state, hook_file.parse(state.data, file) if state else {}


def _written(document: Table, before: FileState | None) -> FileState:
    text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    data = text.encode(errors="backslashreplace")
    return before._replace(data=data) if before else FileState(data)


def _copy(paths: Paths, file: Path) -> Path:
    return paths.hooks_before / f"{zlib.crc32(bytes(file)):08x}.json"
