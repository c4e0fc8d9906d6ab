"""What Codex's tools that run commands or change files are given."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from learnctl_learning.hosts.codex import calls, wire
from learnctl_learning.steps.actions import Action, Edit

_PLAIN_CD = re.compile(r"""cd ["']?([^\s"'$`~]+)["']? && """)


def action_of(tool: str, given: dict[str, Any], cwd: str) -> Action | None:
    script, cwd = calls.script_and_folder(given, cwd)
    if patch := calls.patch_of(tool, given, script):
        parts = calls.PATCHED.split(patch)[1:]
        by_shell = script if tool in calls.SHELLS else ""  # it may go on to other commands
        folder = moved[1] if (moved := _PLAIN_CD.match(by_shell)) else ""
        paths = (posixpath.join(folder, path) for path in parts[1::3])
        return Action(cwd, by_shell, tuple(map(_edit, parts[::3], paths, parts[2::3])))
    return Action(cwd, script) if tool in calls.SHELLS else None


def _edit(how: str, path: str, changes: str) -> Edit:
    added, removed = (
        "\n".join(line[1:] for line in changes.split("\n") if line.startswith(sign))
        for sign in "+-"
    )
    return Edit(path, added, removed, replaces_file=how == "Add File")


def actions_in(line: bytes) -> Iterator[tuple[str | None, Action | None]]:
    """The call on a rollout's line, with its timestamp. Raises ValueError."""
    record = wire.read_line(line)
    item = record.payload or record
    given = calls.arguments_of(item.arguments or item.action or {"input": item.input})
    if item.type.endswith("_call"):
        yield record.timestamp, action_of(item.name or "local_shell", given, "")
