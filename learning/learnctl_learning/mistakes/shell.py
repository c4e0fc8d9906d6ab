"""Enough of the shell's grammar to tell which programs a command line runs, and how.

It only ever compares commands. Nothing here is fit to decide that a command is safe.
"""

import re
from functools import lru_cache
from typing import NamedTuple

_TOKEN = re.compile(
    r"""\d?(?:>>?|<)&[\d-]|(?:\d|&)?(?:>>?|<) ?[^\s;&|()]*"""  # a redirection
    r"""|&&|\|\||[;&|\n()]|\#[^\n]*"""
    r"""|(?:[^\s;&|()<>"'\\$]+|"(?:[^"\\]+|\\.)*"?|'[^']*'?|\$\([^)]*\)?|\\.|\$)+""",
    re.DOTALL,
)
_HEREDOC = re.compile(r"<<-? ?(['\"]?)(\w+)\1([^\n]*)(?:.*?\n\t*\2\b|.*)", re.DOTALL)
_SEPARATORS = frozenset({"&&", "||", ";", "&", "|", "\n", "(", ")"})
_VERSION = re.compile(r"(?<=^python)[\d.]+$|(?<=^pip)[\d.]+$|(?<=^gradle)w$|(?<=^mvn)w$")
_NAME = re.compile(r"[a-z][a-z0-9:_-]{0,29}")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_KEYWORDS = _words("do then else if elif while until ! { } done fi")
_LAUNCHERS = _words("sudo doas env time nohup nice exec timeout npx bunx uvx xvfb-run arch")
_RUNNERS = {
    **dict.fromkeys(("uv", "poetry", "pipenv", "pdm", "hatch", "pipx", "conda", "pixi"), "run"),
    **dict.fromkeys(("bundle", "pnpm", "npm", "yarn", "mise", "asdf", "rbenv"), "exec"),
    "python": "-m",
}
_TAKES_A_VALUE = _words("-C -R --repo --prefix --filter --dir --directory --with --extra --group")
_HAS_SUBCOMMANDS = _words(
    "git gh glab go cargo npm pnpm yarn bun deno uv pip poetry pipenv conda docker podman kubectl "
    "helm terraform make just task mise rake rails gradle mvn dotnet swift flutter dart composer "
    "bundle gem brew apt apt-get aws gcloud az ruff prisma mix systemctl jj"
)
_HAS_TWO_LEVELS = _words("run compose pip pr issue release workflow repo mod tool stash")
_SETUP = _words("cd pushd popd export source . set unset nvm eval")
_CHATTER = _words("echo printf sleep true : exit for wait")
_LOOKS = _words(
    "ls cat head tail grep egrep rg ag find fd wc which type command pwd tree stat file diff sed "
    "awk sort uniq cut jq yq less du df ps lsof date test [ [[ xargs tee tr nl realpath readlink"
)


class Invocation(NamedTuple):
    """One program of a command line."""

    launcher: tuple[str, ...]
    """All that was typed to start it: variables, `sudo`, `uv run`, and the program as spelled."""
    program: str
    head: str
    """The program with its subcommand, such as `git push`."""
    arguments: tuple[str, ...]
    ending: str
    """The operator that follows it."""
    piped: bool
    """It reads the output of the program before it."""

    @property
    def sets_up(self) -> bool:
        return self.program in _SETUP or not self.program

    @property
    def looks(self) -> bool:
        return self.program in _LOOKS

    @property
    def operands(self) -> list[str]:
        """The arguments that are neither options nor part of the head."""
        head = self.head.split()
        return [word for word in self.arguments if not word.startswith("-") and word not in head]


@lru_cache(maxsize=64)
def invocations(command: str) -> tuple[Invocation, ...]:
    """The programs that a line runs, in order, without `echo` and the like."""
    if "<<" in command:
        command = _HEREDOC.sub(r"HEREDOC\3", command)
    found = []
    words: list[str] = []
    piped = False
    for token in (*_TOKEN.findall(command.replace("\\\n", " ")), ";"):
        if token not in _SEPARATORS:
            if token[0] in "012&<>#" and token.lstrip("012&")[:1] in ("<", ">", "#"):
                continue
            if words or token not in _KEYWORDS:
                words.append(token)
        elif words:
            if words[0] not in _CHATTER:
                found.append(_invocation(words, token, piped))
            words, piped = [], token == "|"
    return tuple(found)


def on_one_line(command: str) -> str:
    """The command without its comments, and with an ellipsis for each script or long message."""
    command = _HEREDOC.sub(r"<<\2 …\3", command).replace("\\\n", " ")
    command = _TOKEN.sub(_shortened, command)
    lines = [line.strip() for line in command.split("\n") if line.strip()]
    return re.sub(r"(&&|\||;|\bdo|\bthen); ", r"\1 ", "; ".join(lines))


def _shortened(token: re.Match[str]) -> str:
    return "" if token[0][0] == "#" else '"…"' if "\n" in token[0][1:] else token[0]


def basename(word: str) -> str:
    return word.strip("\"'").rstrip("/").rpartition("/")[2]


@lru_cache(maxsize=256)
def program_name(word: str) -> str:
    """`.venv/bin/python3.12` is `python`, and `./gradlew` is `gradle`."""
    return _VERSION.sub("", basename(word))


def _invocation(words: list[str], ending: str, piped: bool) -> Invocation:
    if words[0] in _LOOKS:  # nearly half of all, and never a launcher
        return Invocation((words[0],), words[0], words[0], tuple(words[1:]), ending, piped)
    at = 0
    while at < len(words):
        word = words[at]
        program = program_name(word)
        if word in _TAKES_A_VALUE or (
            at + 2 < len(words) and words[at + 1] == _RUNNERS.get(program)
        ):
            at += 2
        elif program in _LAUNCHERS or "=" in word or (at and word[0] in "-0123456789"):
            at += 1
        else:
            arguments = tuple(words[at + 1 :])
            head = _head(program, arguments) if program in _HAS_SUBCOMMANDS else program
            return Invocation(tuple(words[: at + 1]), program, head, arguments, ending, piped)
    return Invocation(tuple(words), "", "", (), ending, piped)


def _head(program: str, arguments: tuple[str, ...]) -> str:
    head = [program]
    for before, word in zip(("", *arguments), arguments, strict=False):
        if word.startswith(("-", "+")) or before in _TAKES_A_VALUE or before == "-c":
            continue
        if not _NAME.fullmatch(word):
            break
        head.append(word)
        if len(head) == 3 or word not in _HAS_TWO_LEVELS:
            break
    return " ".join(head)
