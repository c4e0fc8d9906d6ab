"""The program that a command starts, behind the usual launchers, with its subcommand."""

import re
from functools import lru_cache
from itertools import dropwhile
from typing import NamedTuple

from learnctl_learning.shell import roles
from learnctl_learning.shell.commands import Command, basename
from learnctl_learning.shell.outline import outline
from learnctl_learning.text import word_set

_VERSION = re.compile(r"(?<=^python)[\d.]+$|(?<=^pip)[\d.]+$|(?<=^gradle)w$|(?<=^mvn)w$")


_LAUNCHERS = word_set("sudo doas env time nohup nice exec timeout npx bunx uvx xvfb-run arch")
_RUNNERS = {
    **dict.fromkeys(("uv", "poetry", "pipenv", "pdm", "hatch", "pipx", "conda", "pixi"), "run"),
    **dict.fromkeys(("bundle", "pnpm", "npm", "yarn", "mise", "asdf", "rbenv"), "exec"),
    "python": "-m",
}
_TAKES_A_VALUE = word_set("-C -R --repo --prefix --filter --dir --directory --with --extra --group")
_HAS_SUBCOMMANDS = word_set(
    "git gh glab go cargo npm pnpm yarn bun deno uv pip poetry pipenv conda docker podman kubectl "
    "helm terraform make just task mise rake rails gradle mvn dotnet swift flutter dart composer "
    "bundle gem brew apt apt-get aws gcloud az ruff prisma mix systemctl jj"
)
_HAS_TWO_LEVELS = word_set("run compose pip pr issue release workflow repo mod tool stash")


class Invocation(NamedTuple):
    launcher: str
    """The first word, which may be the program itself."""
    program: str
    head: str
    """The program with its subcommand, such as `git push`."""
    arguments: tuple[str, ...]
    looks: bool = False


@lru_cache(maxsize=256)  # an agent runs the same line again and again
def invocations(line: str) -> tuple[Invocation, ...]:
    """The programs that a line runs, in order, without `cd`, `echo` and the like."""
    programs = (tuple(dropwhile(lambda word: "=" in word, words)) for words in outline(line))
    found = (Command(words, words) for words in programs)
    return tuple(invocation(command) for command in found if not roles.is_idle(command))


def invocation(command: Command) -> Invocation:
    words = command.words
    if roles.is_viewer(command):  # nearly half of all, and never a launcher
        return Invocation(words[0], command.program, command.program, words[1:], looks=True)
    at = 0
    while at < len(words):
        word = words[at]
        program = _VERSION.sub("", basename(word))
        runs_another = at + 2 < len(words) and words[at + 1] == _RUNNERS.get(program)
        if word in _TAKES_A_VALUE or runs_another:
            at += 2
        elif program in _LAUNCHERS or "=" in word or (at and word[:1] in "-0123456789"):
            at += 1
        else:
            arguments = words[at + 1 :]
            head = _head(program, arguments) if program in _HAS_SUBCOMMANDS else program
            return Invocation(words[0], program, head, arguments)
    return Invocation("".join(words[:1]), "", "", ())


def _head(program: str, arguments: tuple[str, ...]) -> str:
    head = [program]
    for before, word in zip(("", *arguments), arguments, strict=False):
        if word.startswith(("-", "+")) or before in _TAKES_A_VALUE or before == "-c":
            continue
        if not roles.is_bare(word):
            break
        head.append(word)
        if len(head) == 3 or word not in _HAS_TWO_LEVELS:
            break
    return " ".join(head)
