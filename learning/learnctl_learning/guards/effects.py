"""What a call would do, in order: the programs that it runs and the files that it changes."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from learnctl_learning.guards import git, programs, writes
from learnctl_learning.guards.surroundings import Surroundings
from learnctl_learning.shell import commands as shell
from learnctl_learning.shell.commands import Command, Words
from learnctl_learning.steps.actions import Action, Edit

_HERE = re.compile(r"^\$(?:PWD|\{PWD\}|\(pwd\))(?=/|$)")
_TOP = re.compile(r"^\$(?:\(git rev-parse --show-toplevel\)|\{?CLAUDE_PROJECT_DIR\}?)(?=/|$)")
_HOME = re.compile(r"^\$\{?HOME\}?(?=/|$)")
_WRAPPED_SCRIPTS_LIMIT = 4


class Run(NamedTuple):
    command: Command
    started: Sequence[Words]
    """The command's words, and those of each program that it is a wrapper for."""
    folder: str | None
    """None if it is only known when the call runs."""
    git_call: git.GitCall | None


class Write(NamedTuple):
    edit: Edit
    """Its path is a full one."""
    command: Command | None = None


def effects(action: Action, surroundings: Surroundings) -> Iterator[Run | Write]:
    """A command's writes come before the command, as its success only counts once it has ended."""
    for edit in action.edits:
        yield Write(edit._replace(path=posixpath.normpath(posixpath.join(action.cwd, edit.path))))
    if action.script:
        yield from _of_script(action.script, action.cwd, surroundings, 0)


def _of_script(
    script: str, cwd: str | None, surroundings: Surroundings, depth: int
) -> Iterator[Run | Write]:
    for command in shell.commands(script):
        folder, earlier = cwd, None
        for move in command.shell.moves:
            target = earlier if move == "-" else _placed(move, folder, surroundings)
            earlier, folder = folder, target
        layers = list(shell.layers(command.expanded().words))
        wrapped = [inner for words in layers for inner in programs.behind_wrapper(words)]
        started = layers + wrapped
        for edit in writes.edits_by(command, started):
            if path := _placed(edit.path, folder, surroundings):
                yield Write(edit._replace(path=path), command)
        call = next((git.call_of(w) for w in started if programs.name_of(w[0]) == "git"), None)
        acts_in = _placed(call.folder, folder, surroundings) if call else folder
        yield Run(command, started, acts_in, call)
        if depth < _WRAPPED_SCRIPTS_LIMIT:
            for inner in shell.scripts(wrapped, command.stdin):
                yield from _of_script(inner, folder, surroundings, depth + 1)


def _placed(word: str, folder: str | None, surroundings: Surroundings) -> str | None:
    """The full path that a word names, or None if it starts with an unknown variable."""
    if folder and (top := _TOP.match(word)):
        word = surroundings.top(folder) + word[top.end() :]
    word = posixpath.expanduser(_HOME.sub("~", _HERE.sub(".", word)).replace("\0", ""))
    if word.startswith(("$", "`", "~")) or (folder is None and not word.startswith("/")):
        return None
    return posixpath.normpath(posixpath.join(folder or "", word))
