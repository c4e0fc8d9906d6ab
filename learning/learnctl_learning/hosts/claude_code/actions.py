"""What Claude Code's tools that run commands or change files are given."""

from collections.abc import Iterator
from typing import Any

from learnctl_learning.hosts.claude_code import wire
from learnctl_learning.steps.actions import Action, Edit
from learnctl_learning.steps.steps import EDITS


def action_of(tool: str, given: dict[str, Any], cwd: str) -> Action | None:
    if tool in EDITS:
        path = str(given.get("file_path") or given.get("notebook_path") or "")
        parts = given["edits"] if isinstance(given.get("edits"), list) else [given]
        added, removed = (
            "\n".join(str(p[name]) for p in parts if isinstance(p, dict) for name in names & {*p})
            for names in ({"new_string", "content", "new_source"}, {"old_string"})
        )
        return Action(cwd, edits=(Edit(path, added, removed, replaces_file=tool == "Write"),))
    if tool not in ("Bash", "Monitor", "PowerShell"):
        return None
    script = str(given.get("command") or "")
    if tool == "PowerShell":  # read as Bash, once its separator and its escape are Bash's
        script = script.replace("\\", "/").replace("`", "\\")
    return Action(cwd, script, background=tool == "Monitor" or bool(given.get("run_in_background")))


def actions_in(line: bytes) -> Iterator[tuple[str | None, Action | None]]:
    """The calls on a transcript's line, each with its timestamp. Raises ValueError."""
    for record in wire.records(line):
        blocks = record.message.content if record.message and not record.is_sidechain else None
        if isinstance(blocks, list):
            for block in blocks:
                yield record.timestamp, action_of(block.name, wire.object_of(block.input), "")
