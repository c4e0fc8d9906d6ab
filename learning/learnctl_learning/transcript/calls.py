"""A tool call as one line, and what is worth keeping of its result."""

import re
from typing import Any

from learnctl_learning.steps import Outcome
from learnctl_learning.transcript.clipping import ends, head

COMMAND_LIMIT = 400
ARGUMENT_LIMIT = 160
ERROR_LIMIT = 500
FETCHED_LIMIT = 240

_MAIN_ARGUMENTS = ("skill", "file_path", "notebook_path", "url", "pattern", "query", "description")
_REJECTIONS = ("The user doesn't want to", "[Request interrupted by user")
_DENIALS = ("Permission to use ", "Claude requested permissions", "PreToolUse:")
_HIDES_EXIT_CODE = re.compile(r"[|;\n]")
_ERROR_LINE = re.compile(
    r"command not found|[Nn]o such file or directory|[Pp]ermission denied|not permitted"
    r"|^(?:fatal|error|Error|ERROR|npm ERR!|npm error)\b|^Traceback \(most|^\w+Error: ",
    re.MULTILINE,
)


def call_line(tool: str, arguments: dict[str, Any], cwd: str) -> str:
    if tool == "Bash":
        return head(str(arguments.get("command", "")).strip(), COMMAND_LIMIT)
    main = next((str(arguments[name]) for name in _MAIN_ARGUMENTS if name in arguments), "")
    return head(main.removeprefix(cwd + "/") if cwd else main, ARGUMENT_LIMIT)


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
    return (
        ("masked", ends(result.strip(), ERROR_LIMIT)) if _ERROR_LINE.search(edges) else ("ok", "")
    )


def failure(result: str, denial_kind: str | None, attended: bool) -> tuple[Outcome, str]:
    if denial_kind == "user-rejected" or result.startswith(_REJECTIONS):
        return ("rejected" if attended else "denied"), ""
    error = result.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>").strip()
    denied = denial_kind or result.startswith(_DENIALS)
    return ("denied" if denied else "error"), ends(error, ERROR_LIMIT)
