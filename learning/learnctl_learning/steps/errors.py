"""Reading the error out of a call's output, and naming it so that it is known again.

Rules that this module keeps:

- An error's name leaves out what differs between two runs: folders, numbers, colours and the
  shell's own prefix. It keeps the name of a missing program, module or variable.
- A verdict on the work (a failed test, a lint finding, a compile error, a merge conflict) is no
  error here, unless it shows that something is missing around the program. Nor is an outage.
- Output is outside text. An agent hears at most `Error.words` of it.
"""

import re
from typing import Literal, NamedTuple

from learnctl_learning.shell import roles
from learnctl_learning.shell.commands import basename, commands
from learnctl_learning.text import clip, one_line

Kind = Literal[
    "no_program",  # the shell could not find it
    "forbidden",  # what a sandbox says, whichever program it stops
    "pattern",  # the shell took a word for a file pattern that matches nothing
    "is_folder",
    "usage",  # the program did not understand the call
    "setup",  # something is missing around the program
    "no_path",
    "outage",
    "limit",  # the error states a standing rule or limit
    "other",
    "vague",  # it says that something failed but not what, as a task runner's last line does
]


class Error(NamedTuple):
    kind: Kind
    name: str
    line: str
    words: str = ""
    """The few words that name it, with nothing in them that could act."""
    program: str = ""
    """The one that was not found."""


_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_NO_PROGRAM = re.compile(
    r"command not found: (\S+)|(?:^|\s)([^\s:]+): (?:command not found(?!: \S)|not found$"
    r"|コマンドが見つか|未找到命令|找不到命令)|^env: (\S+): No such file"
)
_MAY_LACK_A_PROGRAM = re.compile("not found|No such file|コマンド|命令")  # far quicker to look for
_VERDICT = re.compile(
    r"--- fail|^failed \S+::|^\s*fail\b|\b[1-9]\d* (?:tests? )?(?:failed|failing|failures?)\b"
    r"|assertion|conflict \(|could not apply|\.\w{1,5}(?::\d+:\d+|\(\d+,\d+\)|:\d+: error)"
    r"|^\s+\d+:\d+\s+error|test session starts|=== run |\bfail: |found \d+ errors?"
    r"|error(?:\[[\w-]+\]| ts\d+)|^\d+ issues|\d+ problems? \(",
    re.MULTILINE,
)
_FAILURES_COUNTED = re.compile(
    r"\b[1-9]\d* (?:tests? )?(?:failed\b|fail(?:ing|ures?)?(?=[,;.]|$))"
    r"|\bfound [1-9]\d* errors?\b(?! \()|\([1-9]\d* errors?,|^exit(?:.code)?[=: ]+[1-9]",
    re.MULTILINE,
)
_PHRASES: dict[Kind, str] = {
    "forbidden": r"operation not permitted|\beperm\b",
    "pattern": r"no matches found(?=: )",
    "is_folder": r"is a directory|\beisdir\b|はディレクトリです|是一个目录",
    "usage": r"(?:unknown|unrecogni[sz]ed|invalid|illegal|unexpected|no such|bad) (?:\w+ )?"
    r"(?:option|flag|argument|(?:sub)?command(?: code)?|switch|choice|task|field|parameter|skill"
    r"|primary)s?\b|(?:missing|no).script|(?:script|command|type) \S* ?not found|no \w+ matched"
    r"|no rule to make target|is not a \w+ command|flag provided but not defined"
    r"|arguments are required|無効なオプション",
    "setup": r"no module named|could not find (?:gem|\W)|unable to locate"
    r"|(?:cannot|could not|failed to) (?:find|resolve|load) (?:main |entry for )?"
    r"(?:module|package|such file|import|url)|module.not.found|externally.managed|permission denied"
    r"|eacces|read-only file system|not a git repository|has no upstream|not installed"
    r"|is not set|must be set|environment variable|env var|(?<=\w_)\w+ is (?:required|missing)"
    r"|already in use|failed to spawn|eresolve|keyerror: |executable doesn't",
    "no_path": r"no such file(?: or directory)?|(?:file|directory) not found|enoent|does not exist"
    r"|did not match any|path not in the working tree"
    r"|そのようなファイルやディレクトリはありません|没有那个文件或目录",
    "outage": r"timed? ?out\b|temporar(?:y|ily)|try again|rate limit|too many requests|unavailable"
    r"|bad gateway|server error|\b(?:429|50[0234])\b|connection (?:reset|closed)|econnreset"
    r"|could not resolve host|network is unreachable|eai_again|index\.lock|(?<=: )forbidden"
    r"|overloaded|no such host|error connecting",
    "limit": r"not (?:allowed|supported|permitted)|unsupported|prohibit"
    r"|(?:is|are) (?:disabled|ignored)|cannot be|exceeds|too (?:large|long|big)",
    "other": r"not (?:found|available|running|trusted|logged in)|no such|denied|refused|^fatal\b"
    r"|error\b|exception\b|err[!_]|failed|cannot|can't|could not|couldn't|unable to|invalid"
    r"|missing|required|must |^usage:|エラー|失敗|错误|錯誤|失败",
}
_WORD_START = r"(?=[^\W_])(?<![a-z](?=[a-z]))"
_PATTERNS = {
    # Trying only where a word starts is five times as fast. "TypeError" needs more.
    kind: re.compile(phrase if kind == "other" else f"{_WORD_START}(?:{phrase})")
    for kind, phrase in _PHRASES.items()
}
_BESIDE_A_VERDICT = ("forbidden", "usage", "setup")
_SAYS_WHAT_IS_WRONG = (*_BESIDE_A_VERDICT, "pattern", "is_folder", "no_path")
_DEFINITE = re.compile(
    f"{_WORD_START}(?:command not found|(?<=: )not found$"
    f"|{'|'.join(phrase for kind, phrase in _PHRASES.items() if kind in _SAYS_WHAT_IS_WRONG)})",
    re.MULTILINE,
)
_VAGUE = re.compile(
    r"^\W*(?:\w+\W+){0,2}\w*$|\*\*\*|exit(?:ed)? (?:with )?(?:code|status)|# errors?\b"
    r"|\b(?:task|job|build|command|script|recipe|step|process|tests?)\b.{0,40}\bfailed\b"
    r"|\bcommand\b.*\bexited\b"
)
_LABEL = re.compile(r"(?i)(?:\S+ ){0,2}\S*(?:error|exception|fatal|failed)|.*following issues?")
_REFUSAL = re.compile(
    r"(?i)\bhook\b.{0,60}\b(?:denied|declined|failed|blocked|rejected|refused|exited)|\bhook error"
    r"|\b(?:denied|blocked|refused|rejected|forbidden|prohibited) by\b|denied this tool"
    r"|\bpolicy\b.{0,40}\b(?:prohibit|forbid|den[iy]|block|prevent|violation|does not allow)"
    r"|\b(?:violates|against|due to)\b.{0,30}\bpolicy\b"
    r"|protected branch|rule violation|\bhusky - |^\W*blocked:"
)
_REFUSAL_HINTS = ("hook", " by", "denied", "policy", "protected", "violation", "husky", "blocked")
"""Every match of `_REFUSAL` has one of these, which are much quicker to look for."""
_EXIT_CODE = re.compile(r"Exit code (\d+)\n?")
_KILLED = ("124", "130", "137", "143")
_SHELL_PREFIX = re.compile(r"^(?:\(eval\)|\S*\b(?:ba|z|da)?sh):(?: line)? ?(?:\d+:)? ?")
_PATH = re.compile(r"(?<![\w.~@+-])[\w.~@+-]*+(?:/[\w.@+-]+)+/?")
_NUMBER = re.compile(r"\b(?=[a-f]*\d)[0-9a-f]{7,}\b|\d+|(?<=branch )\S+(?= has no)")
_PARTICULAR = re.compile(r"""(?<!\w)(?:'[^']*'|"[^"]*"|`[^`]*`)|\([^()]*\)|(?<!\S)\S*/\S*""")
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
_CLAUSE = re.compile(r"[:;,\[\]{}!?]|\.(?:\s|$)| -+ ")
_INERT_WORD = re.compile(r"[^\W_][\w.-]{0,29}|\.\w{1,20}|@[\w-]{1,20}/[\w.-]{1,30}|…")
_WORDS_LIMIT = 11
_EDGE = 600
_SEARCHED = 20_000


def named(output: str) -> Error | None:
    """The error in a failed call's output. None for a verdict, an outage or a killed command."""
    exit_code = _EXIT_CODE.match(output)
    if exit_code and exit_code[1] in _KILLED:
        return None
    output = _COLOURS.sub("", output[exit_code.end() :] if exit_code else output)
    lines = output.replace(" … ", "\n").replace(":\n", ": ").strip().splitlines()
    for line in filter(_MAY_LACK_A_PROGRAM.search, lines):
        if missing := _NO_PROGRAM.search(line):
            program = missing[1] or missing[2] or missing[3]
            name = f"{basename(program)}: command not found"
            return Error("no_program", name, _shown(line), "command not found", program)
    has_verdict = bool(_VERDICT.search(output.lower()))
    if has_verdict:
        lines = [line for line in lines if not re.search(r"\w[(:]\d+[,:]\d+", line)]
    lines.sort(key=lambda line: line.startswith(("  ", "warning:")))  # these are mostly asides
    for kind, pattern in _PATTERNS.items():
        if has_verdict and kind not in _BESIDE_A_VERDICT:
            return None
        for line in (_shown(line) for line in lines if pattern.search(line.lower())):
            if kind == "outage":
                return None
            if kind in _SAYS_WHAT_IS_WRONG:
                return Error(kind, name_of(line), line, _words(line, kind))
            if kind == "limit" or not _VAGUE.search(name_of(line)):
                return in_general(line, kind)
    last = _shown(lines[-1]) if lines else ""
    return Error("vague", name_of(_PARTICULAR.sub("", last)), last) if last else None


def in_general(line: str, kind: Kind) -> Error:
    """An error without what it quotes, so that it is the same for every file and argument."""
    general = _PARTICULAR.sub(lambda found: "" if found[0].startswith("(") else "…", line)
    words = _words(general, kind)
    name = name_of(words or general)
    if kind == "limit" and (phrase := _PATTERNS[kind].search(name)):
        name = name[: phrase.end()]  # what is over a limit is the same, whichever limit follows
    return Error(kind, name, line, words)


def name_of(line: str) -> str:
    line = _PATH.sub(lambda path: basename(path[0]), line.lower())
    return _NUMBER.sub("#", line)[:160]


def tells_of_a_refusal(output: str) -> bool:
    """Whether a hook or a policy stopped the call. It errs towards yes."""
    lowered = output.lower()
    return any(hint in lowered for hint in _REFUSAL_HINTS) and bool(_REFUSAL.search(output))


def is_hidden_in(output: str, line: str) -> bool:
    """Whether a shell line that exited with 0 failed all the same, as one behind a pipe can.

    A command that failed says so first or last, and often under its own name. An error in the
    middle is being displayed, and so is any other in the output of commands that only look.
    The line is parsed only if the output has an error's words.
    """
    if len(output) > 2 * _EDGE:
        output = f"{output[:_EDGE]}\n{output[-_EDGE:]}"
    output = _COLOURS.sub("", output)
    for said in _SPEAKER.finditer(output):
        by_shell, low = _SHELL_PREFIX.match(said[0]), said[0].lower()
        if not (by_shell or said[1] in line):
            continue
        if (_DEFINITE.search(low) or _PATTERNS["other"].search(low)) and (
            by_shell or any(said[1] == each.program for each in commands(line))
        ):
            return True
    opens_an_error = _OPENING.search(output)
    printed = (each for each in output.splitlines() if len(each) < 300)
    own = "\n".join(each for each in printed if not _DISPLAYED.match(each)).lower()
    if not (opens_an_error or _DEFINITE.search(own)):
        return False
    sources = [each for each in commands(line) if not (each.piped or roles.is_chatter(each))]
    if all(roles.is_viewer(each) or each.program in roles.MOVES for each in sources):
        return False
    if opens_an_error:
        return True
    if any(map(roles.probes, sources)):
        return False
    return any(map(roles.works, sources)) or bool(_PATTERNS["usage"].search(own))


def counts_failures(output: str) -> bool:
    """Whether its last lines count failures or give an exit code, as a failed check's do."""
    return bool(_FAILURES_COUNTED.search(_COLOURS.sub("", output[-_EDGE:]).lower()))


def telling_line(output: str) -> str:
    """The first line that says what is missing or refused, which clipping must not lose."""
    output = output[:_SEARCHED]
    lowered = output.lower()
    found = _DEFINITE.search(lowered)
    return output.split("\n")[lowered.count("\n", 0, found.start())].strip() if found else ""


def _words(line: str, kind: Kind) -> str:
    """The clause that names the error. After a mere label, such as "Error", it is the next one."""
    clauses = [each.strip() for each in _CLAUSE.split(re.sub(r"\([^()]*\)", "", line))]
    naming = [each for each in clauses if _PATTERNS[kind].search(f"{each.lower()}: ")]
    following = clauses[clauses.index(naming[0]) :] if naming else clauses
    telling = (each for each in (*naming, *following) if each and not _LABEL.fullmatch(each))
    words = [word.strip("'\"`‘’“”") for word in next(telling, "").split()]
    kept = [word if _INERT_WORD.fullmatch(word) else "…" for word in words]
    if len(kept) > _WORDS_LIMIT:
        return ""  # a part of a sentence may say the opposite of the whole
    return re.sub(r"…(?: …)+", "…", " ".join(kept)).removeprefix("…").strip()


def _shown(line: str) -> str:
    return clip(_SHELL_PREFIX.sub("", one_line(line)), 300)
