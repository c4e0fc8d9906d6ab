"""A tool call's commands and paths, as they are from the top of any checkout of the project."""

import posixpath
import re
from functools import lru_cache
from typing import NamedTuple

from learnctl_learning.hosts.folders import IN_A_WORKTREE
from learnctl_learning.repositories.place import Place, is_within
from learnctl_learning.shell import roles
from learnctl_learning.shell.commands import Command, on_one_line, outermost
from learnctl_learning.shell.outline import outline
from learnctl_learning.steps.steps import Call, Step
from learnctl_learning.text import clip

_QUOTE_LIMIT = 240
_PLAIN_WORD = re.compile(r"(?<!\S)(?:--?[A-Za-z][\w-]*+|[a-z][a-z0-9:_-]*+(?!\S))")
_PROVES_NOTHING = re.compile(r"\|\||2>\s*/dev/null|\b(?:export|source) |&$")


class Run(NamedTuple):
    command: Command
    folder: str
    setup: tuple[Command, ...]
    """What its line did first to the shell, such as `export` or `source`."""


def call_of(step: Step) -> Call:
    return step.call or Call(command=step.text, cwd=step.cwd, unguarded=step.unguarded)


def quoted(step: Step, place: Place) -> str:
    call = call_of(step)
    if step.tool == "Bash":
        return clip(on_one_line(call.command), _QUOTE_LIMIT)
    subject = path_of(call, place) or step.text
    options = [f"{k}={value}" for k, value in call.options.items() if value not in ("…", subject)]
    return clip(" ".join(filter(None, [step.tool, subject, *options])), _QUOTE_LIMIT)


def runs(call: Call, place: Place) -> list[Run]:
    """The commands of a shell line, each with the folder in which it ran."""
    found, folder, setup = [], folder_of(call, place), list[Command]()
    for command in outermost(call.command):
        if roles.sets_up(command):
            setup.append(command)
        else:
            found.append(Run(command, folder, tuple(setup)))
        if command.program in roles.MOVES and command.words[1:]:
            folder = from_top(command.words[-1], folder, place)
    return found


def folder_of(call: Call, place: Place) -> str:
    return from_top(call.cwd or ".", ".", place)


def path_of(call: Call, place: Place) -> str:
    return from_top(call.path, folder_of(call, place), place) if call.path else ""


@lru_cache(maxsize=256)
def from_top(path: str, folder: str, place: Place) -> str:
    """A path that was typed in `folder`. One outside the project stays absolute."""
    path = posixpath.normpath(path if path.startswith("~") else posixpath.join(folder, path))
    for top in (place.top, place.main):
        if len(top) > 1 and is_within(path, top):
            return IN_A_WORKTREE.sub("", path[len(top) + 1 :]) or "."
    return path


def general_words(command: Command, place: Place) -> list[str]:
    """Its words as another session might type them: `N` for a number, `…` for free text."""
    words = (word.removeprefix(f"{place.top}/") if place.top else word for word in command.words)
    return ["…" if roles.is_text(w) else roles.without_numbers(w) or "''" for w in words]


def as_command(words: list[str]) -> Command:
    return Command(tuple(words), tuple(words))


def plain_words(arguments: str) -> list[str]:
    """The flags and subcommands among a command's arguments."""
    return _PLAIN_WORD.findall(arguments)


@lru_cache(maxsize=256)
def what_worked(line: str) -> tuple[tuple[str, str], ...]:
    """Each program of a line that succeeded, alone and with each of its plain words."""
    return tuple(
        (program, word)
        for program, *arguments in (() if _PROVES_NOTHING.search(line) else outline(line))
        if "=" not in program and program not in ("cd", "echo")
        for word in ["", *plain_words(" ".join(arguments))]
    )
