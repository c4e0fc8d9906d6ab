"""A tool call as one line, and what is worth keeping of its result."""

import re
from typing import Any

from learnctl_learning.hosts.events import GUARD_MARK
from learnctl_learning.shell.commands import on_one_line
from learnctl_learning.steps import errors
from learnctl_learning.steps.clipping import ends, head
from learnctl_learning.steps.steps import Call, Outcome

COMMAND_LIMIT = 400
SCRIPT_LIMIT = 100_000
ARGUMENT_LIMIT = 160
ERROR_LIMIT = 500
FETCHED_LIMIT = 240

_MAIN_ARGUMENTS = ("skill", "file_path", "notebook_path", "url", "pattern", "query", "description")
_REJECTIONS = ("The user doesn't want to", "[Request interrupted by user")
# Calls that never ran, so that their failure says nothing about the command.
_DENIALS = (
    "Permission to use ",
    "Permission for this action",
    "Claude requested permissions",
    "PreToolUse:",
    "Hook PreToolUse:",
    "Blocked: ",
    "This command requires approval",
    "This Bash command contains multiple operations",
    "Sibling tool call errored",
    "Cancelled: parallel tool call",
)
_HIDES_EXIT_CODE = re.compile(r"[|;\n]")
_PATH_ARGUMENTS = ("file_path", "notebook_path", "path")
_FILE_TOOLS = ("Read", "Grep", "Glob", "Edit", "MultiEdit", "Write", "NotebookEdit")
_PLAIN_VALUE = re.compile(r"[\w@:./-]{1,60}")
_OPTIONS_LIMIT = 12


def call_line(tool: str, arguments: dict[str, Any], cwd: str) -> str:
    if tool == "Bash":
        return head(_command(arguments), COMMAND_LIMIT)
    for name in _MAIN_ARGUMENTS:
        if name in arguments:
            line = head(_inside(cwd, arguments[name]), ARGUMENT_LIMIT)
            if name == "pattern" and arguments.get("path"):
                line += f" in {head(_inside(cwd, arguments['path']), ARGUMENT_LIMIT)}"
            return line
    return ""


def call_of(tool: str, arguments: dict[str, Any], cwd: str) -> Call:
    if tool == "Bash":
        command = _command(arguments)
        if len(command) > COMMAND_LIMIT:  # or what follows a long message would be cut off
            command = on_one_line(command[:SCRIPT_LIMIT])
        unguarded = bool(arguments.get("dangerouslyDisableSandbox"))
        return Call(head(command, COMMAND_LIMIT), cwd=cwd, unguarded=unguarded)
    names = _PATH_ARGUMENTS if tool in _FILE_TOOLS else ()
    path = next((str(arguments[name]) for name in names if arguments.get(name)), "")
    given = [name for name in arguments if name not in names and _PLAIN_VALUE.fullmatch(name)]
    options = {name: _option(name, arguments[name]) for name in given[:_OPTIONS_LIMIT]}
    return Call(path=head(path, COMMAND_LIMIT), options=options, cwd=cwd)


def _command(arguments: dict[str, Any]) -> str:
    command = str(arguments.get("command", "")).strip()
    # Such a call succeeds as soon as it has started, whatever becomes of the command.
    return f"{command} &" if arguments.get("run_in_background") else command


def _inside(cwd: str, path: object) -> str:
    return str(path).removeprefix(cwd + "/") if cwd else str(path)


def _option(name: str, value: object) -> str:
    if isinstance(value, int):
        return str(value).lower()
    if not (isinstance(value, str) and _PLAIN_VALUE.fullmatch(value)) or name == "pattern":
        return "…"
    typed = f"{name}={value}"  # a secret is often known by its name alone
    return value if head(typed, COMMAND_LIMIT) == typed else "…"


def wants_output(tool: str, line: str) -> bool:
    """Whether a successful call's result is looked at. Most are not even decoded."""
    if tool == "Bash":
        return bool(_HIDES_EXIT_CODE.search(line))
    return tool == "WebFetch" or tool.startswith("mcp__")


def success(tool: str, line: str, result: str) -> tuple[Outcome, str]:
    if tool != "Bash":
        return "ok", head(result.strip(), FETCHED_LIMIT)
    if errors.is_hidden_in(result, line):
        return "masked", error_text(result)
    return "ok", ""


def error_text(result: str) -> str:
    """The start and end of an error, with the line that names it if that lies between."""
    error = result.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>").strip()
    kept = ends(error, ERROR_LIMIT)
    line = errors.telling_line(error) if len(error) > ERROR_LIMIT else ""
    if line and line not in kept:
        return kept.replace(" … ", f" … {head(line, ARGUMENT_LIMIT)} … ", 1)
    return kept


def failure(result: str, denial_kind: str | None, attended: bool) -> tuple[Outcome, str]:
    if GUARD_MARK in result[:80]:
        return "denied", ""
    if denial_kind == "user-rejected" or result.startswith(_REJECTIONS):
        return ("rejected" if attended else "denied"), ""
    error = error_text(result)
    return ("denied" if denial_kind or error.startswith(_DENIALS) else "error"), error
