"""Reading an error out of a call's output, and naming it so that another session's is known again.

Rules that this module keeps:

- The name leaves out what differs between two runs: folders, numbers, colours, the shell's own
  prefix. It keeps what was missing or refused, so that different troubles never share a name.
- A verdict on the work (a failed test, a lint finding, a compile error, a merge conflict) has no
  name, unless it shows that something is missing around the program.
- Output is outside text. An agent hears at most `Error.words` of it.
"""

import re
from typing import Literal, NamedTuple

from learnctl_learning.shell import roles
from learnctl_learning.shell.commands import basename, commands
from learnctl_learning.text import clip, one_line

Cause = Literal[
    "no_program",  # the shell could not find it
    "forbidden",  # what a sandbox says, whichever program it stops
    "pattern",  # the shell took a word for a file pattern that matches nothing
    "is_folder",
    "usage",  # the program did not understand the call
    "setup",  # something is missing around the program
    "no_path",
    "outage",
    "other",
    "verdict",
    "no_skill",
    "astray",  # a relative path failed, as an earlier `cd` had left the shell in another folder
]


class Error(NamedTuple):
    cause: Cause
    name: str
    line: str
    words: str = ""
    """The few words that name it, with nothing in them that could act."""
    program: str = ""
    """The one that was not found."""
    in_verdict: bool = False
    """It was found among the results of tests or checks."""

    @property
    def vague(self) -> bool:
        """It says that something failed but not what, as a task runner's last line does."""
        return self.cause == "other" and (not self.words or bool(_VAGUE.search(self.name)))


_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_NO_PROGRAM = re.compile(
    r"command not found: (\S+)|(?:^|\s)([^\s:]+): (?:command not found(?!: \S)|not found$"
    r"|コマンドが見つか|未找到命令|找不到命令)|^env: (\S+): No such file"
)
_VERDICT = re.compile(
    r"--- fail|^failed \S+::|^\s*fail\b|\b[1-9]\d* (?:tests? )?(?:failed|failing|failures?)\b"
    r"|assertion|conflict \(|could not apply|\.\w{1,5}(?::\d+:\d+|\(\d+,\d+\)|:\d+: error)"
    r"|^\s+\d+:\d+\s+error|test session starts|=== run |\bfail: |found \d+ errors?"
    r"|error(?:\[[\w-]+\]| ts\d+)|^\d+ issues|\d+ problems? \(",
    re.MULTILINE,
)
_CAUSES: dict[Cause, str] = {
    "forbidden": r"operation not permitted|\beperm\b",
    "pattern": r"(?<=: )no matches found(?=: )",
    "is_folder": r"is a directory|\beisdir\b|はディレクトリです|是一个目录",
    "usage": r"(?:unknown|unrecogni[sz]ed|invalid|illegal|unexpected|no such|bad) (?:\w+ )?"
    r"(?:option|flag|argument|(?:sub)?command(?: code)?|switch|choice|task|field|revision|parameter"
    r"|primary)s?\b|missing script|script not found|no rule to make target|is not a \w+ command"
    r"|flag provided but not defined|arguments are required|did not match any|無効なオプション",
    "setup": r"no module named|command \S+ not found|could not find (?:gem|\W)|unable to locate"
    r"|(?:cannot|could not|failed to) (?:find|resolve|load) (?:main |entry for )?"
    r"(?:module|package|such file|import|url)|module.not.found|externally.managed|permission denied"
    r"|eacces|read-only file system|not a git repository|has no upstream|is not set|not installed"
    r"|environment variable|already in use|failed to spawn|eresolve|keyerror: |executable doesn't",
    "no_path": r"no such file(?: or directory)?|(?:file|directory) not found|enoent|does not exist"
    r"|そのようなファイルやディレクトリはありません|没有那个文件或目录",
    "outage": r"timed? ?out\b|temporar(?:y|ily)|try again|rate limit|too many requests|unavailable"
    r"|bad gateway|server error|\b(?:429|50[0234])\b|connection (?:reset|closed)|econnreset"
    r"|could not resolve host|network is unreachable|eai_again|index\.lock|: forbidden|overloaded",
    "other": r"not (?:found|supported|available|allowed|running|permitted|trusted|logged in)|denied"
    r"|refused|^fatal\b|error\b|exception\b|err[!_]|failed|cannot|can't|could not|couldn't"
    r"|unable to|invalid|missing|unsupported|required|must |deprecated|exceeds|^usage:"
    r"|エラー|失敗|错误|錯誤|失败",
}
_WORD_START = r"(?=[a-z0-9:\u3040-\u9fff])(?<![a-z](?=[a-z]))"
_PATTERNS = {
    # Trying only where a word starts is five times as fast. "TypeError" needs more.
    cause: re.compile(pattern if cause == "other" else f"{_WORD_START}(?:{pattern})", re.MULTILINE)
    for cause, pattern in _CAUSES.items()
}
_BESIDE_A_VERDICT = ("forbidden", "usage", "setup")
_DEFINITE = re.compile(
    f"{_WORD_START}(?:command not found|(?<=: )not found$"
    f"|{'|'.join(_CAUSES[c] for c in _CAUSES if c[0] != 'o')})",
    re.MULTILINE,
)
_VAGUE = re.compile(
    r"^\W*(?:\w+\W+){0,2}\w*$|\*\*\*|exit(?:ed)? (?:with )?(?:code|status)|# errors?\b"
    r"|\b(?:task|job|build|command|script|recipe|step|process|hook)\b.{0,40}\bfailed\W*$"
)
_EXIT_CODE = re.compile(r"Exit code (\d+)\n?")
_KILLED = ("124", "130", "137", "143")
_SHELL_PREFIX = re.compile(r"^(?:\(eval\)|\S*\b(?:ba|z|da)?sh):(?: line)? ?(?:\d+:)? ?")
_PATH = re.compile(r"(?<![\w.~@+-])[\w.~@+-]*+(?:/[\w.@+-]+)+/?")
_VARYING = re.compile(r"\b(?=[a-f]*\d)[0-9a-f]{7,}\b|\d+|(?<=branch )\S+(?= has no)")

_OPENING = re.compile(
    r"^\s?(?:(?:fatal|error|Error|ERROR|FAIL(?:ED|URE)?|BUILD FAILED|panic)\b|--- FAIL|[✘✗❌]"
    r"|\w+ (?:ERR!|error )|Traceback \(most|[\w-]+: (?:\*\*\*|error:)|E(?:RR_|LIFE)[A-Z]"
    r"|[\w.:]*[a-z](?:Error|Exception)(?: \[\w+\])?: |\S+[(:]\d+[,:]\d+\)?:? -? ?error)"
    r"|\([\w:]+(?:Error|Exception|Mismatch)\)$|exited with (?:code|status) [1-9]",
    re.MULTILINE,
)
_SPEAKER = re.compile(r"^(?:\S*/)?([\w.()-]+):.*", re.MULTILINE)
_DISPLAYED = re.compile(
    r"[\s+#/*>-]\s|\t|[\"{+-]|(?:\S+\.\w+[:-])?\d+[:-]|[0-9a-f]{7,} |(?i:.{0,12}\bwarn)"
)
_CLAUSE = re.compile(r"[:;,()\[\]{}!?]|\.(?:\s|$)| -+ ")
_INERT_WORD = re.compile(r"[^\W_][\w.-]{0,29}|@[\w-]{1,20}/[\w.-]{1,30}")
_WORDS_LIMIT = 5
_EDGE = 600
_SEARCHED = 20_000


def named(output: str) -> Error | None:
    """The error that a failed call's output tells of. None if it tells of none."""
    exit_code = _EXIT_CODE.match(output)
    if exit_code and exit_code[1] in _KILLED:
        return None
    output = _COLOURS.sub("", output[exit_code.end() :] if exit_code else output)
    lines = output.replace(" … ", "\n").strip().splitlines()
    for line in lines:
        if missing := _NO_PROGRAM.search(line):
            program = missing[1] or missing[2] or missing[3]
            name = f"{basename(program)}: command not found"
            return Error("no_program", name, _shown(line), "command not found", program)
    lowered = [line.lower() for line in lines]
    verdict = bool(_VERDICT.search("\n".join(lowered)))
    for cause, pattern in _PATTERNS.items():
        if verdict and cause not in _BESIDE_A_VERDICT:
            continue
        for line, low in zip(lines, lowered, strict=True):
            if found := pattern.search(low):
                name = "operation not permitted" if cause == "forbidden" else name_of(_shown(line))
                return Error(cause, name, _shown(line), _words(line, found, cause), "", verdict)
    if verdict:
        return Error("verdict", "", _shown(lines[0]), in_verdict=True)
    return Error("other", name_of(_shown(lines[0])), _shown(lines[0])) if lines else None


def name_of(line: str) -> str:
    line = _PATH.sub(lambda path: basename(path[0]), line.lower())
    return _VARYING.sub("#", line)[:160]


def is_hidden_in(output: str, line: str) -> bool:
    """Whether a shell line that exited with 0 failed all the same, as one behind a pipe can.

    A command that failed says so first or last, and often under its own name. An error in the
    middle is being displayed, and so is any other in the output of commands that only look.
    """
    if len(output) > 2 * _EDGE:
        output = f"{output[:_EDGE]}\n{output[-_EDGE:]}"
    output, run = _COLOURS.sub("", output), commands(line)
    for said in _SPEAKER.finditer(output):
        speaks = _SHELL_PREFIX.match(said[0]) or any(said[1] == each.program for each in run)
        if speaks and (_DEFINITE.search(low := said[0].lower()) or _PATTERNS["other"].search(low)):
            return True
    sources = [each for each in run if not (each.piped or roles.is_chatter(each))]
    if all(roles.is_viewer(each) or each.program in roles.MOVES for each in sources):
        return False
    if _OPENING.search(output):
        return True
    usage_only = not any(map(roles.works, sources))
    pattern = _PATTERNS["usage"] if usage_only else _DEFINITE
    return not any(map(roles.probes, sources)) and any(
        pattern.search(each.lower()) and not _DISPLAYED.match(each) and len(each) < 300
        for each in output.splitlines()
    )


def telling_line(output: str) -> str:
    """The first line that says what is missing or refused, which clipping must not lose."""
    output = output[:_SEARCHED]
    lowered = output.lower()
    found = _DEFINITE.search(lowered)
    return output.split("\n")[lowered.count("\n", 0, found.start())].strip() if found else ""


def _words(line: str, found: re.Match[str], cause: Cause) -> str:
    """The phrase that was recognised and, where that says too little, the rest of its clause."""
    if len(line) != len(line.lower()):
        line = line.lower()
    phrase = line[found.start() : found.end()].strip(": ")
    if cause not in ("setup", "other"):
        return phrase
    if cause == "other" and re.match(r"\w*: ", line[found.end() :]):  # as in "Error: the reason"
        before, phrase, after = "", "", line[found.end() :].partition(": ")[2]
    else:
        before, after = _CLAUSE.split(line[: found.start()])[-1], line[found.end() :]
    clause = before + line[found.start() : found.end()] * bool(phrase) + _CLAUSE.split(after)[0]
    start = max(0, len(before.split()) + len(phrase.split()) - _WORDS_LIMIT)
    words = [word.strip("'\"`‘’“”") for word in clause.split()[start : start + _WORDS_LIMIT]]
    return clip(" ".join(filter(_INERT_WORD.fullmatch, words)), 60)


def _shown(line: str) -> str:
    return clip(_SHELL_PREFIX.sub("", one_line(line)), 300)
