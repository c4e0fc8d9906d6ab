"""Codex's tool calls and their results, under the tool names that steps use."""

import posixpath
import re
import shlex
from typing import Any, NamedTuple

from learnctl_learning.hosts.claude_code import calls
from learnctl_learning.hosts.codex.wire import loads
from learnctl_learning.hosts.events import GUARD_MARK
from learnctl_learning.hosts.lines import OpenCall
from learnctl_learning.steps.clipping import head
from learnctl_learning.steps.steps import Outcome

SHELLS = ("exec_command", "shell_command", "shell", "container.exec", "local_shell", "Bash")
PATCHED = re.compile(r"(?m)^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to): (.+?)\s*$")
_PATCH_BY_SHELL = re.compile(r"(?:cd \S+ && )?apply_?patch\b")
_FILES_LIMIT = 200
_STATUS = re.compile(
    r"(?m)^(?:(?:Process exited with code|Exit code:) (-?\d{1,9})"
    r"|Process running with session ID (\d+))$"
)
_REJECTED = re.compile(r"rejected by user|^aborted\b")
_DENIED = re.compile(r"Rejected\(|\brejected:|^approval policy is")
_BY_HOOK = re.compile(
    r"(?s)(?:Script failed\n.*?\nScript error:\n)?"
    r"((?:Command|Tool call) blocked by PreToolUse hook:.*?)(?:\. (?:Command|Tool): |\Z)"
)
_SCRIPT_COMMAND = re.compile(r'\bcmd"?:\s*("(?:[^"\\]|\\.)*")')
# A command that the sandbox stopped is reported as a Rust value, with its output quoted twice.
_SANDBOXED = re.compile(
    r'(?s)(?:aggregated_output: StreamOutput \{ text|SandboxDenied \{ message): \\?"(.*)'
)
_SKILL_READ = re.compile(r"(?:cat|sed|head|nl)\b[^|;&>]*\bskills/([^/\s]+)/SKILL\.md")


class Result(NamedTuple):
    output: str
    code: int | None = None
    """None if it has not ended, never ran, or is no command."""
    process: str = ""
    """Set while it is still running."""


def arguments_of(value: object) -> dict[str, Any]:
    """A call's arguments as a dictionary. A model wrote them, so they may be malformed."""
    try:
        found = loads(value) if isinstance(value, str) else value
    except ValueError:
        return {"input": value}
    return found if isinstance(found, dict) else {}


def script_of(command: object) -> str:
    if not isinstance(command, list):
        return str(command or "")
    words = list(map(str, command))
    return words[2] if len(words) == 3 and words[1] in ("-lc", "-c") else shlex.join(words)


def script_and_folder(arguments: dict[str, Any], cwd: str) -> tuple[str, str]:
    folder = arguments.get("workdir") or arguments.get("working_directory")
    if folder and isinstance(folder, str):
        cwd = posixpath.normpath(posixpath.join(cwd, folder))
    return script_of(arguments.get("cmd") or arguments.get("command")), cwd


def patch_of(name: str, arguments: dict[str, Any], script: str) -> str | None:
    """None unless the call applies a patch."""
    if name == "apply_patch" or (name in SHELLS and _PATCH_BY_SHELL.match(script)):
        return str(arguments.get("input") or script).replace("'*** ", "\n*** ")
    return None


def opened(call_id: str, name: str, arguments: dict[str, Any], cwd: str) -> list[OpenCall]:
    """The calls to wait for: usually one, but for a patch one for each file."""
    script, cwd = script_and_folder(arguments, cwd)
    if (patch := patch_of(name, arguments, script)) is not None:
        files = PATCHED.findall(patch)[:_FILES_LIMIT]
        return [edit(call_id, path, cwd, new=how == "Add File") for how, path in files]
    if name in SHELLS:
        escalated = arguments.get("sandbox_permissions") == "require_escalated"
        unguarded = escalated or arguments.get("with_escalated_permissions")
        name, arguments = "Bash", {"command": script, "dangerouslyDisableSandbox": unguarded}
    return [_open(call_id, name, arguments, cwd)]


def edit(call_id: str, path: str, cwd: str, *, new: bool) -> OpenCall:
    path = posixpath.normpath(posixpath.join(cwd, path))
    return _open(call_id, "Write" if new else "Edit", {"file_path": path}, cwd)


def _open(call_id: str, tool: str, arguments: dict[str, Any], cwd: str) -> OpenCall:
    call = calls.call_of(tool, arguments, cwd)
    call.placed = True
    return OpenCall(call_id, head(tool, 80), calls.call_line(tool, arguments, cwd), call)


def result_of(text: str) -> Result:
    """Parse a call's result. Its status is taken only from Codex's header above the output."""
    if text.startswith('{"output":'):
        found = arguments_of(text)
        code = arguments_of(found.get("metadata")).get("exit_code")
        return Result(str(found.get("output", text)), code if isinstance(code, int) else None)
    if text.startswith("exec_command failed") and (stopped := _SANDBOXED.search(text)):
        output = re.split(r'\\?", (?:truncated_after_lines|output):', stopped[1])[0]
        return Result(re.sub(r"\\+n", "\n", output), 1)
    above, _, output = text.partition("\nOutput:\n")
    if not (statuses := _STATUS.findall(above)):
        return Result(text)
    code, process = statuses[-1]
    return Result(output, int(code) if code else None, process)


def outcome_of(call: OpenCall, result: Result, *, attended: bool) -> tuple[Outcome, str]:
    if result.code:
        return "error", calls.error_text(f"Exit code {result.code}\n{result.output}")
    if result.code is None and (refusal := hook_refusal(result.output)):
        return "denied", "" if GUARD_MARK in refusal else calls.error_text(refusal)
    if result.code is None and (call.tool == "Bash" or call.call.path):  # it never ran
        if _REJECTED.search(result.output):
            return ("rejected" if attended else "denied"), ""
        if _DENIED.search(result.output):
            return "denied", ""
        return "error", calls.error_text(result.output)
    if calls.wants_output(call.tool, call.call.command):
        return calls.success(call.tool, call.call.command, result.output)
    return "ok", ""


def hook_refusal(output: str) -> str:
    """What Codex said if a hook refused the call, without its copy of the command. Else ""."""
    found = _BY_HOOK.match(output)
    return found[1] if found else ""


def sole_command(script: str) -> str:
    """The command of a script that calls no other tool, if it is written out. Else ""."""
    found = _SCRIPT_COMMAND.search(script) if script.count("tools.") == 1 else None
    return str(arguments_of(f'{{"cmd": {found[1]}}}').get("cmd", "")) if found else ""


def skill_read_by(command: str) -> str:
    """Codex has no tool for skills: the agent takes one up by reading its file."""
    found = _SKILL_READ.match(command)
    return found[1] if found else ""
