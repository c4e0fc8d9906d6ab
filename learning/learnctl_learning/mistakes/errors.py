"""Naming an error, so that it is known again in another session.

Rules that this module keeps:

- The name leaves out what differs between two runs: folders, numbers, colours, the shell's own
  prefix. It keeps what was missing or refused, so that different troubles never share a name.
- A verdict on the work (a failed test, a lint finding, a compile error, a merge conflict) has no
  name, unless it shows that something is missing around the program.
"""

import re
from typing import Literal, NamedTuple

from learnctl_learning.mistakes.shell import basename
from learnctl_learning.text import clip, one_line

Cause = Literal[
    "no_program",  # the shell could not find it
    "forbidden",  # what a sandbox says, whichever program it stops
    "usage",  # the program did not understand the call
    "no_path",
    "setup",  # something is missing around the program
    "outage",
    "other",
]


class Error(NamedTuple):
    cause: Cause
    name: str
    line: str
    subject: str = ""
    """The program that was not found."""
    in_verdict: bool = False
    """It was found among the results of tests or checks."""

    @property
    def vague(self) -> bool:
        """It says that something failed but not what, as a task runner's last line does."""
        return self.cause == "other" and bool(_VAGUE.search(self.name))


_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_NO_PROGRAM = re.compile(
    r"command not found: (\S+)|(?:^|\s)([^\s:]+): (?:command not found|not found$|コマンドが見つか"
    r"|未找到命令|找不到命令)"
)
_VERDICT = re.compile(
    r"--- fail|^failed |\b[1-9]\d* (?:tests? )?(?:failed|failing)\b|assertion|conflict \("
    r"|\.\w{1,5}(?::\d+:\d+|\(\d+,\d+\)|:\d+: error)|^\s+\d+:\d+\s+error|test session starts"
    r"|=== run |\bfail: |found \d+ errors?|error(?:\[[\w-]+\]| ts\d+)|^\d+ issues",
    re.MULTILINE,
)
_CAUSES: dict[Cause, str] = {
    "forbidden": r"operation not permitted",
    "usage": r"(?:unknown|unrecognized|invalid|illegal|unexpected|no such) (?:\w+ )?"
    r"(?:option|flag|argument|command|subcommand|switch|choice|task)|missing script|no rule to make"
    r"|is not a \w+ command|flag provided but not|arguments are required|is a directory",
    "setup": r"no module named|cannot find (?:main )?(?:module|package)|externally.managed"
    r"|permission denied|eacces|read-only file system|not a git repository|has no upstream"
    r"|is not set|environment variable|already in use|failed to spawn|eresolve|keyerror: ",
    "no_path": r"no such file|not found: |no matches found|did not match any|enoent"
    r"|not in the working tree|does not exist",
    "outage": r"timed? ?out\b|temporar(?:y|ily)|try again|rate limit|too many requests|unavailable"
    r"|bad gateway|server error|\b(?:429|50[0234])\b|connection (?:reset|refused|closed)|econn"
    r"|could not resolve host|network is unreachable|eai_again|index\.lock|: forbidden",
    "other": r"^fatal\b|error\b|exception\b|err!|failed|cannot|can't|could not|couldn't|unable to"
    r"|invalid|missing|not found|unsupported|required|must |エラー|失敗|错误|錯誤|失败",
}
_PATTERNS = {cause: re.compile(pattern, re.MULTILINE) for cause, pattern in _CAUSES.items()}
_VAGUE = re.compile(
    r"^\W*(?:\w+\W+){0,2}\w*$|\*\*\*|exit(?:ed)? (?:with )?(?:code|status)|# errors?\b"
    r"|\b(?:task|job|build|command|script|recipe|step|process|hook)\b.{0,40}\bfailed\W*$"
)
_EXIT_CODE = re.compile(r"Exit code (\d+)\n?")
_KILLED = ("124", "130", "137", "143")
_SHELL_PREFIX = re.compile(r"^(?:\(eval\)|\S*\b(?:ba|z|da)?sh):(?: line)? ?(?:\d+:)? ?")
_PATH = re.compile(r"(?<![\w.~@+-])[\w.~@+-]*+(?:/[\w.@+-]+)+/?")
_VARYING = re.compile(r"\b(?=[a-f]*\d)[0-9a-f]{7,}\b|\d+|(?<=branch )\S+(?= has no)")


def named(output: str) -> Error | None:
    """The error that a failed command's output tells of, if it has a name."""
    exit_code = _EXIT_CODE.match(output)
    if exit_code and exit_code[1] in _KILLED:
        return None
    output = _COLOURS.sub("", output[exit_code.end() :] if exit_code else output)
    lines = output.replace(" … ", "\n").strip().splitlines()
    for line in lines:
        if ("found" in line or not line.isascii()) and (missing := _NO_PROGRAM.search(line)):
            program = missing[1] or missing[2]
            return Error("no_program", f"{program}: command not found", _shown(line), program)
    lowered = "\n".join(lines).lower()
    verdict = bool(_VERDICT.search(lowered))
    for cause, pattern in _PATTERNS.items():
        if verdict and cause not in ("forbidden", "usage", "setup"):
            return None
        if found := pattern.search(lowered):
            line = _shown(lines[lowered.count("\n", 0, found.start())])
            return Error(
                cause, found[0] if cause == "forbidden" else _name(line), line, "", verdict
            )
    if exit_code and lines:  # without one, these may be the words of a person or a hook
        return Error("other", _name(_shown(lines[0])), _shown(lines[0]))
    return None


def _name(line: str) -> str:
    line = _PATH.sub(lambda path: basename(path[0]), line.lower())
    return _VARYING.sub("#", line)[:160]


def _shown(line: str) -> str:
    return clip(_SHELL_PREFIX.sub("", one_line(line)), 300)
