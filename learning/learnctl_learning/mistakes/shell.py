"""The commands that a shell line runs, by tree-sitter's grammar for Bash.

Text in a quoted argument, a comment or a here-document is never a command. A line that does not
parse gives the commands that can be made out before that.
"""

import re
import shlex
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import chain, repeat, takewhile
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_SIMPLE = frozenset({"command", "declaration_command", "unset_command", "variable_assignment"})
_SUBSTITUTIONS = frozenset({"command_substitution", "process_substitution"})
_OPERATORS = frozenset({"&&", "||", "|", "|&", "&", ";"})
_UNCLOSED = frozenset({'"', "'"})
_SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh"})
_SCRIPT_FLAG = re.compile(r"-[a-z]*c[a-z]*")
_NESTING_LIMIT = 8
_DECLARES = frozenset({"", "export", "local", "declare", "readonly"})
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)(?::?[-=]([^${}]*))?\}")
_SCENE_LIMIT = 64
_VALUE_LIMIT = 1000
_STARTERS = {
    # The standard programs that run their operands as a command, and their options with a value.
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group",
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "timeout": "-s -k --signal --kill-after",
    "xargs": "-I -n -P -L -d -s -E -a",
    "nice": "-n",
    "watch": "-n",
    "stdbuf": "-i -o -e",
    "exec": "-a",
    **dict.fromkeys(("time", "nohup", "command", "builtin", "setsid", "caffeinate"), ""),
}


class Scene(NamedTuple):
    """What the earlier commands of a line have set up, as far as its text shows."""

    moves: tuple[str, ...] = ()
    """Where each `cd` went. `-` is back."""
    values: Mapping[str, str] = {}

    def filled(self, word: str) -> str:
        """With the value of each variable that is known."""
        return _VARIABLE.sub(lambda m: self.values.get(m[1] or m[2], m[3] or m[0]), word)


_UNSET = Scene()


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
    muted: bool = False
    """Its errors are thrown away."""
    fed: bool = False
    """It reads a here-document."""
    nested: bool = False
    """It runs inside a substitution, or in the script of `sh -c`."""
    scene: Scene = _UNSET

    @property
    def program(self) -> str:
        return basename(self.words[0]) if self.words else ""

    def expanded(self) -> "Command":
        """With the variables that its line has set."""
        if not any("$" in word for word in self.words):
            return self
        words: list[str] = []
        for word, typed in zip(self.words, self.typed, strict=True):
            filled = word if "'" in typed or "\\" in typed else self.scene.filled(word)
            words += [filled] if filled == word or '"' in typed else filled.split()
        return replace(self, words=tuple(words), typed=tuple(map(shlex.quote, words)))

    def layers(self) -> Iterator[tuple[str, ...]]:
        """Its words, then those of the command that it only starts, as `sudo` does, and so on."""
        words = self.words
        while words:
            yield words
            words = _started_by(words)


def basename(word: str) -> str:
    return word.rstrip("/").rpartition("/")[2]


@lru_cache(maxsize=64)
def commands(line: str) -> tuple[Command, ...]:
    """Those of the line itself in order, and then the nested ones."""
    return tuple(_commands(_parse(line), 0, _UNSET))


def is_well_formed(line: str) -> bool:
    return not _parse(line).has_error


def outermost(line: str) -> list[Command]:
    return [command for command in commands(line) if not command.nested]


def on_one_line(line: str) -> str:
    """The line without its comments, and with an ellipsis for each script or long message."""
    if "\n" not in line and "#" not in line:
        return line
    source, kept, position = line.encode(errors="replace"), [], 0
    for node, replacement in _omissions(_parse(line)):
        kept += [source[position : node.start_byte], replacement]
        position = node.end_byte
    text = b"".join([*kept, source[position:]]).decode(errors="replace").replace("\\\n", " ")
    lines = [" ".join(each.split()) for each in text.split("\n") if each.strip()]
    return re.sub(r"(&&|\||;|\bdo|\bthen); ", r"\1 ", "; ".join(lines))


def _omissions(root: "Node") -> Iterator[tuple["Node", bytes]]:
    pending = [root]
    while pending:
        node = pending.pop()
        several_lines = node.start_point.row != node.end_point.row
        if node.type in ("comment", "heredoc_body", "heredoc_end"):
            yield node, b""
        elif node.type in ("<<", "<<-"):
            yield node, b"<<<"
        elif node.type == "heredoc_start" or (
            node.type in ("string", "raw_string", "ERROR") and several_lines and node != root
        ):
            yield node, '"…"'.encode()
        else:
            pending += reversed(node.children)


@cache
def _parser() -> "Parser":
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))


def _parse(line: str) -> "Node":
    return _parser().parse(line.encode(errors="replace")).root_node


def _commands(root: "Node", depth: int, scene: Scene) -> list[Command]:
    """A walk in the order of the text: an operator or a redirection is the last command's."""
    found: list[Command] = []
    inner: list[Node] = []
    scenes: list[Scene] = []  # that of each inner node
    pending: list[Node | Scene] = [*reversed(root.children)]
    while pending:
        node = pending.pop()
        scenes += [scene] * (len(inner) - len(scenes))
        if isinstance(node, Scene):
            scene = node
            continue
        kind = node.type
        if kind in _UNCLOSED:
            break  # what follows is text that was cut off, and only looks like commands
        if kind in _SIMPLE:
            found.append(_command(node, inner))
            found[-1].piped = len(found) > 1 and found[-2].ending == "|"
            found[-1].nested, found[-1].scene = depth > 0, scene
            scenes += [scene] * (len(inner) - len(scenes))
            scene = _after(found[-1])
        elif kind in _SUBSTITUTIONS:
            inner.append(node)
        elif kind in _OPERATORS and found:
            found[-1].ending = "|" if kind == "|&" else kind
        elif kind == "file_redirect" and found:
            if _follows_a_subshell(node):
                found[-1].scene = found[-1].scene._replace(moves=scene.moves)
            _redirect(found[-1], node, inner)
        elif kind in ("test_command", "for_statement") and not _may_run(node, kind):
            continue
        else:
            if kind in ("string", "raw_string"):
                inner += _substitutions(node)
                continue
            if kind in ("heredoc_redirect", "herestring_redirect") and found:
                found[-1].fed = True
            elif kind == "subshell":
                pending.append(scene)  # what it sets ends with it
            elif kind == "for_statement" and (name := node.child_by_field_name("variable")):
                scene = scene._replace(values={**scene.values, _text(name): f"${_text(name)}"})
            elif kind == "redirected_statement" and not node.child_by_field_name("body"):
                found.append(Command((), (), nested=depth > 0, scene=scene))
            pending += reversed(node.children)
    if depth < _NESTING_LIMIT:
        nested = [*zip(inner, chain(scenes, repeat(scene)), strict=False)]
        nested += [(_parse(script), each.scene) for each in found for script in _scripts(each)]
        for script, outer in nested:
            found += _commands(script, depth + 1, outer)
    return found


def _after(command: Command) -> Scene:
    scene, program = command.scene, command.program
    if program in ("cd", "pushd", "popd"):
        target = command.words[-1] if command.words[1:] else "~" if program == "cd" else "-"
        return scene._replace(moves=(*scene.moves, scene.filled(target))[-_SCENE_LIMIT:])
    if program not in _DECLARES:
        return scene
    for assignment in command.typed[1:] if program else command.variables:
        name, equals, value = assignment.partition("=")
        if equals and (name in scene.values or len(scene.values) < _SCENE_LIMIT):
            plain = not ({"(", "`"} & {*value} or name.endswith("+") or len(value) > _VALUE_LIMIT)
            value = scene.filled(_unquoted(value))[:_VALUE_LIMIT] if plain else "$_"
            scene = scene._replace(values={**scene.values, name.removesuffix("+"): value})
    return scene


def _follows_a_subshell(redirect: "Node") -> bool:
    """Its file is then opened outside, wherever the commands in it have moved to."""
    body = redirect.prev_sibling
    while body and body.type in ("list", "pipeline"):
        body = body.children[-1]
    return body is not None and body.type == "subshell"


def _may_run(node: "Node", kind: str) -> bool:
    return kind == "for_statement" or "$(" in _text(node) or "`" in _text(node)


def _command(node: "Node", inner: list["Node"]) -> Command:
    command, typed, variables = Command((), ()), list[str](), list[str]()
    for part in [node] if node.type == "variable_assignment" else node.children:
        if part.type == "file_redirect":
            _redirect(command, part, inner)
            continue
        text = _text(part)
        if "(" in text or "`" in text:
            inner += _substitutions(part)
        if part.type == "herestring_redirect":
            command.fed = True
        elif part.type == "variable_assignment" and not typed:
            variables.append(text)
        elif text:
            typed.append(text)
    if typed[:1] == ["env"] and "=" in "".join(typed[1:2]):
        assignments = list(takewhile(lambda word: "=" in word, typed[1:]))
        variables, typed = variables + assignments, typed[1 + len(assignments) :]
    command.typed, command.variables = tuple(typed), tuple(variables)
    command.words = tuple(map(_unquoted, typed))
    return command


def _redirect(command: Command, node: "Node", inner: list["Node"]) -> None:
    inner += _substitutions(node)
    targets = [*filter(None, map(_text, node.children_by_field_name("destination")))]
    operator = _text(node).partition(targets[0] if targets else "\0")[0].strip()
    if targets[:1] == ["/dev/null"]:
        command.muted |= operator.startswith(("2", "&"))
    elif targets and operator.endswith((">", ">|")):
        command.writes += (_unquoted(targets[0]),)
    # The grammar takes the arguments that follow a redirection for more targets.
    command.typed += tuple(targets[1:])
    command.words += tuple(map(_unquoted, targets[1:]))


def _substitutions(root: "Node") -> Iterator["Node"]:
    pending = [root]
    while pending:
        node = pending.pop()
        if node.type in _SUBSTITUTIONS:
            yield node
        else:
            pending += reversed(node.children)


def _started_by(words: tuple[str, ...]) -> tuple[str, ...]:
    program, at = basename(words[0]), 1
    if program == "find":
        return next((words[at + 1 :] for at, w in enumerate(words) if w.startswith("-exec")), ())
    if program not in _STARTERS or (program == "command" and {"-v", "-V"} & {*words[1:2]}):
        return ()
    while at < len(words) and (words[at].startswith("-") or "=" in words[at]):
        at += 2 if words[at] in _STARTERS[program].split() else 1
    return words[at + (program == "timeout") :]


def _scripts(command: Command) -> Iterator[str]:
    """The text that `eval`, or a shell started with `-c`, would run."""
    for words in command.layers():
        if words[0] == "eval":
            yield " ".join(words[1:])
        elif basename(words[0]) in _SHELLS:
            for before, word, script in zip(words, words[1:], words[2:], strict=False):
                if _SCRIPT_FLAG.fullmatch(word):
                    yield script
                    break
                if word == "-n" or not (word[:1] in "-+" or before.endswith(("o", "O"))):
                    break  # it only checks the syntax, or the rest is for a script in a file


def _unquoted(word: str) -> str:
    if "'" not in word and '"' not in word and "\\" not in word:
        return word
    if word[0] == word[-1] and word[0] in "'\"" and len(word) > 1 and word[0] not in word[1:-1]:
        return word[1:-1]  # nearly all, and `shlex` is slow
    try:
        return " ".join(shlex.split(word))
    except ValueError:
        return word


def _text(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")
