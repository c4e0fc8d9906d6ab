"""What exactly went wrong in a failed call: which part of it, and how that is known again."""

import re
from itertools import takewhile
from typing import NamedTuple

from learnctl_learning.mistakes import errors
from learnctl_learning.mistakes.attempts import Attempt, Run, forms, is_lasting, runs
from learnctl_learning.mistakes.errors import Error
from learnctl_learning.mistakes.stumble import Stumble
from learnctl_learning.shell import roles
from learnctl_learning.shell.commands import basename
from learnctl_learning.text import fingerprint
from learnctl_learning.transcripts.steps import EDITS

ABOUT_PATHS = ("no_path", "is_folder")
_TOKEN = re.compile(r"[^\s'\"`‘’“”(),;]+")
_SHORT_FLAG = re.compile(r"(?:option|オプション) -- '?(\w)\b")


class Failure(NamedTuple):
    stumble: Stumble
    """With no session or time yet."""
    error: Error
    suspects: list[int] = []  # noqa: RUF012
    """Which of a shell line's runs may be the one that failed, the likeliest first."""
    refused: str = ""
    """The typed word that the error blames."""


def failure(attempt: Attempt, output: str) -> Failure | None:
    """None unless it is the kind of thing that could be a mistake."""
    error = errors.named(output)
    if error is None or error.cause == "outage" or attempt.tool in EDITS:
        return None
    stumble = Stumble(
        session="",
        uuid="",
        at=0.0,
        tool=attempt.tool,
        cause=error.cause,
        key="",
        name="" if error.vague or not error.name else fingerprint(error.name),
        subject="",
        failed=attempt.quoted,
        error=error.line,
        words=error.words,
    )
    if attempt.tool == "Bash":
        return _of_shell(attempt, Failure(stumble, error), output)
    return _of_tool(attempt, Failure(stumble, error), output)


def _of_tool(attempt: Attempt, found: Failure, output: str) -> Failure | None:
    stumble, error = found.stumble, found.error
    names_a_path = "/" in error.line.partition("Note:")[0].partition("Did you mean")[0]
    about_this = not names_a_path or basename(attempt.path) in error.line
    if error.cause in ABOUT_PATHS and attempt.path and about_this:
        return _about_path(found, attempt.path)
    if error.cause == "verdict" or (attempt.path and not is_lasting(attempt.path)):
        return None
    tokens = _tokens(output)
    blamed = [(name, value) for name, value in attempt.options.items() if value in tokens]
    options = [f"{name}={value}" for name, value in blamed[:1]]
    stumble.subject = " ".join(filter(None, [attempt.tool, attempt.path, *options]))
    stumble.cause, stumble.definite = "usage" if blamed else "other", bool(blamed)
    stumble.key = fingerprint(stumble.subject, error.name)
    stumble.program, stumble.form = attempt.tool, "".join(options)
    if attempt.tool == "Skill" and "unknown skill" in error.name and blamed:
        stumble.cause, stumble.subject = "no_skill", blamed[0][1]
    return found._replace(refused=blamed[0][0] if blamed else "")


def _of_shell(attempt: Attempt, found: Failure, output: str) -> Failure | None:
    stumble, error = found.stumble, found.error
    line = list(runs(attempt))
    if not line or (error.cause == "other" and not error.words and "Exit code" not in output):
        return None  # without an exit code, these may be the words of a person or a hook
    tokens = _tokens(error.line)
    ranks = [_suspicion(run, error, tokens) for run in line]
    order = sorted(range(len(line)), key=lambda at: ranks[at], reverse=True)
    run = line[order[0]]
    command, known = run.command, forms(run, unguarded=attempt.unguarded)
    refused = _refused(run, error, tokens)
    found = found._replace(
        suspects=[at for at in order if ranks[at] == max(ranks)], refused=refused
    )
    probing = command.program == "ls" and error.cause == "no_path" and "Exit code" not in output
    if probing or (command.ending == "||" and error.cause != "no_program"):
        return None  # the agent only wanted to know, and lost no call
    if error.cause in ABOUT_PATHS and refused:
        if attempt.moved and _starts_over(refused, attempt.folder):
            stumble.cause, stumble.definite, stumble.key = "astray", True, fingerprint("astray")
            stumble.subject = f"{command.program} {refused}"
            return found
        return _about_path(found, run.path(refused))
    if command.words and command.words[0].startswith("/") and not is_lasting(command.words[0]):
        return None  # a program that was built to be tried out
    idle = roles.is_viewer(command) or roles.is_chatter(command) or command.program in roles.MOVES
    if idle and error.cause in (*ABOUT_PATHS, "verdict"):
        return None  # looking around finds nothing all the time
    stumble.program, stumble.subject, stumble.form = command.program, known.shape, known.exact
    plain = bool(command.words) and command.words[0] == command.program
    if error.cause == "no_program" and error.program in command.words[:1]:
        stumble.subject, stumble.form, stumble.machine = error.program, known.started, plain
    elif error.cause == "no_program":
        stumble.words = f"{basename(error.program)[:30]}: {error.words}"
    elif error.cause == "pattern":
        if not (roles.is_flag(refused) or "?" in refused or "[" in refused):
            return None  # it was meant as a pattern, and there is no such file
        stumble.subject, stumble.form, stumble.program = refused, "", ""
        stumble.machine = bool(re.fullmatch(r"--[\w-]+=\*[\w.]*", refused))
        stumble.name = fingerprint(error.words, "flag" * stumble.machine)
    elif error.cause == "usage" and refused:
        leading = takewhile(lambda word: word != refused, roles.head(command))
        stumble.subject = " ".join([*leading, refused])
        if roles.is_flag(refused):
            stumble.form = known.with_flag.get(refused, known.exact)
            stumble.machine = plain and _speaks_for_itself(command.program, error, output)
    elif error.cause == "usage":
        stumble.machine = plain and roles.is_viewer(command)
    # A command that succeeded may have printed a warning, which blames nothing that was typed.
    plain_failure = "Exit code" in output or error.cause == "no_program" or bool(refused)
    stumble.definite = plain_failure and error.cause != "other" and not error.in_verdict
    stumble.key = _key(stumble, error, refused)
    return found


def _key(stumble: Stumble, error: Error, refused: str) -> str:
    """An error that says what is missing is the same whichever command met it."""
    if error.cause == "usage":
        return fingerprint(stumble.program, refused if refused else error.words)
    if error.cause in ("other", "verdict"):
        return fingerprint(stumble.subject, error.name)
    return stumble.name


def _about_path(found: Failure, path: str) -> Failure | None:
    stumble = found.stumble
    stumble.subject, stumble.definite, stumble.name = path, True, ""
    stumble.key = path_key(stumble.cause, path)
    return found if is_lasting(path) else None


def path_key(cause: str, path: str) -> str:
    return fingerprint(cause, path.encode(errors="replace").hex())  # in which case counts


def _suspicion(run: Run, error: Error, tokens: set[str]) -> tuple[bool, ...]:
    command = run.command
    return (
        error.program in command.words[:1],
        error.line.startswith(f"{command.program}:"),
        error.cause != "verdict" and bool(_refused(run, error, tokens)),
        not (command.piped and roles.is_viewer(command)),
        command.program in tokens,
        not (roles.sets_up(command) or command.program in roles.MOVES),
        not roles.is_viewer(command),
        not roles.looks(command),
    )


def _refused(run: Run, error: Error, tokens: set[str]) -> str:
    words = run.command.words
    if error.cause in ABOUT_PATHS:
        named = {token.rstrip("/").removeprefix("./") for token in tokens}
        for word in words[1:] + words[:1] * ("/" in "".join(words[:1])):
            path = word.rstrip("/").removeprefix("./").removeprefix("/@top/").removeprefix("~/")
            if path and not roles.is_flag(word) and any(_ends(each, path) for each in named):
                return word
        return ""
    if (short := _SHORT_FLAG.search(error.line)) and any(
        re.fullmatch(rf"-\w*{short[1]}\w*", word) for word in words
    ):
        return f"-{short[1]}"
    if error.cause == "pattern":
        return next((word for word in words if word in tokens and set(word) & set("*?[")), "")
    if error.cause != "usage":
        return ""
    for word in words[1:]:
        flag = word.partition("=")[0]
        if roles.is_flag(word) and (flag in tokens or (len(flag) > 4 and flag[2:] in tokens)):
            return flag
    if roles.is_viewer(run.command):
        return ""  # it echoes a file's name, or part of a script
    parts = (part for word in reversed(words[1:]) for part in word.split(","))
    return next((part for part in parts if part in tokens - {"run", "command"}), "")


def _ends(token: str, path: str) -> bool:
    return token == path or token.endswith("/" + path)


def _starts_over(word: str, folder: str) -> bool:
    """Whether a relative path was written as if the shell were still further up."""
    first = word.removeprefix("./").partition("/")[0]
    return first in folder.split("/") and first not in ("", ".", "..")


def _speaks_for_itself(program: str, error: Error, output: str) -> bool:
    """Not for a script that it ran, nor for one whose plugins a project chooses."""
    own = error.line.startswith(f"{program}: ") or re.search(
        rf"(?i)usage:\s+{re.escape(program)} ", output
    )
    return bool(own) and ": error:" not in error.line


def _tokens(text: str) -> set[str]:
    tokens = {token.rstrip(":.") for token in _TOKEN.findall(text)}
    return tokens | {token.partition("=")[0] for token in tokens if roles.is_flag(token)}
