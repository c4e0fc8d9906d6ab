"""A tool call as one line, and what is worth keeping of its result."""

import re
from typing import Any

from learnctl_learning.transcripts.clipping import ends, head
from learnctl_learning.transcripts.steps import Outcome

COMMAND_LIMIT = 400
ARGUMENT_LIMIT = 160
ERROR_LIMIT = 500
FETCHED_LIMIT = 240

_MAIN_ARGUMENTS = ("skill", "file_path", "notebook_path", "url", "pattern", "query", "description")
_REJECTIONS = ("The user doesn't want to", "[Request interrupted by user")
# Calls that never ran, so that their failure says nothing about the command.
_DENIALS = (
    "Permission to use ",
    "Claude requested permissions",
    "PreToolUse:",
    "Blocked: ",
    "This command requires approval",
    "This Bash command contains multiple operations",
    "Sibling tool call errored",
    "Cancelled: parallel tool call",
)
_HIDES_EXIT_CODE = re.compile(r"[|;\n]")
_ERROR_OPENING = re.compile(
    r"\n(?:(?:fatal|error|Error|ERROR|FAIL|FAILED|npm ERR|npm error|panic)\b|Traceback \(most"
    r"|--- FAIL|make: \*\*\*|[A-Z]\w+Error: )"
)
_DISPLAYED = re.compile(r"[\s+#/*-]\s|\t|(?:\S+\.\w+[:-])?\d+[:-]")
_ERROR_PHRASES = (
    "command not found",
    ": not found",
    "o such file or directory",
    "ermission denied",
    "not permitted",
    "No module named",
    "nknown option",
    "nknown flag",
    "nrecognized option",
    "nrecognized arguments",
    "nvalid option",
    "llegal option",
)


def call_line(tool: str, arguments: dict[str, Any], cwd: str) -> str:
    if tool == "Bash":
        command = head(str(arguments.get("command", "")).strip(), COMMAND_LIMIT)
        # Such a call succeeds as soon as it has started, whatever becomes of the command.
        return f"{command} &" if arguments.get("run_in_background") else command
    for name in _MAIN_ARGUMENTS:
        if name in arguments:
            main = str(arguments[name])
            return head(main.removeprefix(cwd + "/") if cwd else main, ARGUMENT_LIMIT)
    return ""


def wants_output(tool: str, line: str) -> bool:
    """Whether a successful call's result is looked at. Most are not even decoded."""
    if tool == "Bash":
        return bool(_HIDES_EXIT_CODE.search(line))
    return tool == "WebFetch" or tool.startswith("mcp__")


def success(tool: str, result: str) -> tuple[Outcome, str]:
    if tool != "Bash":
        return "ok", head(result.strip(), FETCHED_LIMIT)
    # A command that failed says so first or last. An error in the middle is being displayed.
    edges = result if len(result) <= 1200 else f"{result[:600]}\n{result[-600:]}"
    if _ERROR_OPENING.search("\n" + edges) or _complains(edges):
        return "masked", ends(result.strip(), ERROR_LIMIT)
    return "ok", ""


def _complains(output: str) -> bool:
    """Whether a line has an error's words, and is not indented code or a match from `grep -n`."""
    return any(
        phrase in line and not _DISPLAYED.match(line)
        for phrase in _ERROR_PHRASES
        if phrase in output
        for line in output.splitlines()
    )


def failure(result: str, denial_kind: str | None, attended: bool) -> tuple[Outcome, str]:
    if denial_kind == "user-rejected" or result.startswith(_REJECTIONS):
        return ("rejected" if attended else "denied"), ""
    error = result.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>").strip()
    denied = denial_kind or error.startswith(_DENIALS)
    return ("denied" if denied else "error"), ends(error, ERROR_LIMIT)
