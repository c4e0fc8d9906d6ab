"""The commands that a shell line runs, each with what the line has set up for it."""

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from learnctl_learning.shell.syntax import Reader, Script, Simple, unquoted

_NO_PROGRAMS = frozenset({"[", "[[", "((", "for", "select", "case"})
_MOVES = frozenset({"cd", "pushd", "popd"})
_LOOKED_UP = re.compile(r"\$\((?:which|command -v) ([\w.+-]+)\)")
_SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh"})
_LETTERS = re.compile(r"-[A-Za-z]+")
_NESTING_LIMIT = 16
_DECLARES = frozenset({"", "export", "local", "declare", "readonly"})
_UNSETS = frozenset({"unset", "read"})
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)(?::?[-=]([^${}]*))?\}")
_STATE_LIMIT = 64
_VALUE_LIMIT = 1000
_STARTERS = {
    # The standard programs that run their operands as a command, and their options with a value.
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group",
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "timeout": "-s -k --signal --kill-after",
    "xargs": "-I -n -P -L -d -s -E -a --max-args --max-procs",
    "nice": "-n",
    "watch": "-n",
    "stdbuf": "-i -o -e",
    "exec": "-a",
    **dict.fromkeys(("time", "nohup", "command", "builtin", "setsid", "caffeinate", "noglob"), ""),
}
RUNS_OTHERS = frozenset({"eval", "trap", "find", *_SHELLS, *_STARTERS})

Words = tuple[str, ...]


class ShellState(NamedTuple):
    """What the earlier commands of a line have set up, as far as its text shows."""

    moves: tuple[str, ...] = ()
    """Where each `cd` went. `-` is back."""
    values: Mapping[str, str] = {}

    def filled(self, word: str) -> str:
        """With the value of each variable that is known."""
        word = _LOOKED_UP.sub(r"\1", word)
        return _VARIABLE.sub(lambda m: self.values.get(m[1] or m[2], m[3] or m[0]), word)


_UNSET = ShellState()


class Command(Struct, gc=False):
    """One simple command. Treat it as frozen: parses are cached."""

    words: tuple[str, ...]
    """The program and its arguments, without their quotes."""
    typed: tuple[str, ...]
    """The same words as they were typed."""
    variables: tuple[str, ...] = ()
    """The assignments in front of it."""
    ending: str = ""
    """The operator that follows it."""
    piped: bool = False
    """It reads the output of the command before it."""
    writes: tuple[str, ...] = ()
    """The files that its output is redirected to."""
    appends: bool = False
    """It adds to those files, and does not replace them."""
    muted: bool = False
    """Its errors are thrown away."""
    fed: bool = False
    """It reads a here-document."""
    stdin: str = ""
    """The text that it reads from a here-document or a pipe, where the line spells it out."""
    unread: bool = False
    """It has no words, and stands for commands that are nested too deeply to be read."""
    nested: bool = False
    """It runs inside a substitution, or in the script of `sh -c`."""
    shell: ShellState = _UNSET
    program: str = ""
    """The first word, without its folder."""

    def __post_init__(self) -> None:
        self.program = basename(self.words[0]) if self.words else ""

    def expanded(self) -> "Command":
        """With the variables that its line has set."""
        if not any("$" in word for word in self.words):
            return self
        words: list[str] = []
        for word, typed in zip(self.words, self.typed, strict=True):
            filled = word if "'" in typed or "\\" in typed else self.shell.filled(word)
            words += [filled] if filled == word or '"' in typed else filled.split()
        return replace(self, words=tuple(words), typed=tuple(map(shlex.quote, words)))

    @property
    def stdout(self) -> str:
        """The text that it prints, where the line spells it out."""
        if self.program in ("echo", "printf"):
            return " ".join(word for word in self.words[1:] if not _LETTERS.fullmatch(word))
        return self.stdin if self.program in ("cat", "tee") else ""


def layers(words: Words) -> Iterator[Words]:
    """A command's words, then those of each command that it only starts, as `sudo` does."""
    level = [words] if words else []
    for _ in range(_NESTING_LIMIT):
        yield from level
        if not (level := [each for outer in level for each in _started_by(outer) if each]):
            return


def basename(word: str) -> str:
    return word.rstrip("/").rpartition("/")[2]


_UNREAD = Command((), (), unread=True, nested=True)


@lru_cache(maxsize=64)
def commands(line: str) -> tuple[Command, ...]:
    """Those of the line itself in order, and then the nested ones."""
    return tuple(_commands(Reader(line).read(), 0, _UNSET))


def is_well_formed(line: str) -> bool:
    reader = Reader(line)
    reader.read()
    return reader.whole


def outermost(line: str) -> list[Command]:
    return [command for command in commands(line) if not command.nested]


def on_one_line(line: str) -> str:
    """The line without its comments, and with an ellipsis for each script or long message."""
    if "\n" not in line and "#" not in line:
        return line
    reader, kept, position = Reader(line), list[str](), 0
    reader.read()
    for start, end, replacement in sorted(reader.omissions):
        if start >= position:  # or it lies within the last one
            kept += [line[position:start], replacement]
            position = end
    text = "".join([*kept, line[position:]]).replace("\\\n", " ")
    lines = [" ".join(each.split()) for each in text.split("\n") if each.strip()]
    return re.sub(r"(&&|\||;|\bdo|\bthen); ", r"\1 ", "; ".join(lines))


def _commands(script: Script, depth: int, shell: ShellState) -> list[Command]:
    found: list[Command] = []
    nested: list[tuple[Script, ShellState]] = []
    outside: list[ShellState] = []  # what a subshell sets ends with it
    last: Command | None = None
    for each in script:
        if isinstance(each, str):
            if each == "(":
                outside.append(shell)
            else:
                shell = outside.pop()
            continue
        if each.substitutions:
            nested += [(inner, shell) for inner in each.substitutions]
        if each.too_deep:
            found.append(_UNREAD)
        typed = each.typed
        if each.follows and not typed:
            if last and each.redirections:  # the file is opened outside the subshell, if it is one
                last.shell = last.shell._replace(moves=shell.moves)
                _redirect(last, each)
            if last:
                last.ending = each.ending or last.ending
        elif typed and typed[0] in _NO_PROGRAMS:
            if typed[0] in ("for", "select") and len(typed) > 1:
                shell = _with(shell, typed[1], f"${typed[1]}")
            elif last and last.ending in ("&&", "|"):  # what follows the test follows the chain
                last.ending = each.ending
        elif typed or each.variables or each.redirections:
            source = last if last and last.ending == "|" else None
            found.append(last := _command(each))
            last.piped, last.nested, last.shell = source is not None, depth > 0, shell
            if source and not last.fed:
                last.stdin = source.stdout
            if last.program in _MOVES or last.program in _DECLARES:
                shell = _after(last)
            elif last.program in _UNSETS:
                for name in shell.values.keys() & last.words[1:]:
                    shell = _with(shell, name, f"${name}")
    for starter in [each for each in found if each.program in RUNS_OTHERS]:
        texts = scripts(layers(starter.words), starter.stdin)
        nested += [(Reader(text).read(), starter.shell) for text in texts]
    for inner, outer in nested:
        found += _commands(inner, depth + 1, outer) if depth < _NESTING_LIMIT else [_UNREAD]
    return found


def _after(command: Command) -> ShellState:
    shell, program = command.shell, command.program
    if program in _MOVES:
        target = command.words[-1] if command.words[1:] else "~" if program == "cd" else "-"
        return ShellState((*shell.moves, shell.filled(target))[-_STATE_LIMIT:], shell.values)
    for assignment in command.typed[1:] if program else command.variables:
        name, equals, value = _LOOKED_UP.sub(r"\1", assignment).partition("=")
        if equals:
            plain = not ({"(", "`"} & {*value} or name.endswith("+") or len(value) > _VALUE_LIMIT)
            value = shell.filled(unquoted(value))[:_VALUE_LIMIT] if plain else "$_"
            shell = _with(shell, name.removesuffix("+"), value)
    return shell


def _with(shell: ShellState, name: str, value: str) -> ShellState:
    has_room = name in shell.values or len(shell.values) < _STATE_LIMIT
    return ShellState(shell.moves, {**shell.values, name: value}) if has_room else shell


def _command(simple: Simple) -> Command:
    typed, variables = simple.typed, simple.variables
    if len(typed) > 1 and typed[0] == "env" and "=" in typed[1]:
        assignments = list(takewhile(lambda word: "=" in word, typed[1:]))
        variables, typed = variables + assignments, typed[1 + len(assignments) :]
    command = Command(tuple(map(unquoted, typed)), tuple(typed), tuple(variables), simple.ending)
    _redirect(command, simple)
    return command


def _redirect(command: Command, simple: Simple) -> None:
    for operator, target in simple.redirections:
        if "<<" in operator:
            command.fed = True
            command.stdin = unquoted(target) if operator.endswith("<<<") else simple.document
        elif target == "/dev/null":
            command.muted |= operator.startswith(("2", "&"))
        elif operator.endswith((">", ">|")):
            command.writes += (unquoted(target),)
            command.appends = operator.endswith(">>")


def _started_by(words: tuple[str, ...]) -> list[tuple[str, ...]]:
    program, at = basename(words[0]), 1
    if program == "find":
        return list(_actions(iter(words)))
    if program not in _STARTERS or (program == "command" and {"-v", "-V"} & {*words[1:2]}):
        return []
    while at < len(words) and (words[at].startswith("-") or "=" in words[at]):
        at += 2 if words[at] in _STARTERS[program].split() else 1
    if program == "timeout":
        at += 1  # its duration
    return [words[at:]]


def _actions(words: Iterator[str]) -> Iterator[tuple[str, ...]]:
    """The commands that `find` runs."""
    for word in words:
        if word in ("-exec", "-execdir"):
            yield tuple(takewhile(lambda each: each not in (";", "+"), words))


def scripts(started: Iterable[Words], stdin: str) -> Iterator[str]:
    """The text that `eval`, `trap` or a shell among these would run."""
    for words in started:
        if words[0] == "eval":
            yield " ".join(words[1:])
        elif words[0] == "trap":
            yield from words[1:-1][:1]
        elif basename(words[0]) in _SHELLS:
            yield from filter(None, [_script_of_shell(words, stdin)])


def _script_of_shell(words: Words, stdin: str) -> str:
    letters, operand = set[str](), ""
    for before, word in pairwise(words):
        if _LETTERS.fullmatch(word):
            letters.update(word)
        elif not (word.startswith(("-", "+")) or before.endswith(("o", "O"))):
            operand = word
            break
    if "n" in letters:  # it only checks the syntax
        return ""
    if "c" in letters:
        return operand
    return stdin if "s" in letters or not operand else ""
