"""Finding the guards that a call meets, in a time that hardly grows with their number."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar
from unicodedata import normalize

from learnctl_learning.guards import commands, paths
from learnctl_learning.guards.attempts import Attempt, in_any_worktree, resolved
from learnctl_learning.guards.guard import Guard
from learnctl_learning.shell import commands as shell
from learnctl_learning.shell import roles
from learnctl_learning.shell.commands import Command
from learnctl_learning.transcripts.steps import EDITS

T = TypeVar("T")
_HERE = re.compile(r"^\$(?:PWD|\{PWD\}|\(pwd\))(?=/|$)")
_QUOTING = str.maketrans("", "", "\\'\"")
_CHAIN_LIMIT = 32  # how far back in a line `unless_after` looks
_NAME = re.compile(r"\w[\w.+-]*")


class Match(NamedTuple, Generic[T]):
    found: T
    guard: Guard
    before: Sequence[Command]
    """What the same line runs first, and must succeed for the call to be made."""


class Matcher(Generic[T]):
    """Each guard comes with what its caller knows it by."""

    def __init__(self, guards: Iterable[tuple[T, Guard]]) -> None:
        self._by_program: dict[str, list[tuple[commands.Pattern, T, Guard]]] = defaultdict(list)
        self._by_path: list[tuple[re.Pattern[str], T, Guard]] = []
        for found, guard in guards:
            if guard.command:
                wanted = commands.pattern(guard.command)
                self._by_program[wanted.program].append((wanted, found, guard))
            else:
                self._by_path.append((paths.pattern(guard.path), found, guard))

    def matches(self, attempt: Attempt) -> Iterator[Match[T]]:
        """A guard comes once for each part of the call that meets it."""
        named = self._by_program.keys() & _NAME.findall(attempt.line.translate(_QUOTING))
        line = shell.commands(attempt.line) if named or "$'" in attempt.line else ()
        for at, command in enumerate(line):
            for program, arguments in commands.invoked(command):
                given = set(arguments)
                for wanted, found, guard in self._by_program.get(program, ()):
                    if wanted.needs <= given and commands.matches(wanted, arguments):
                        yield Match(found, guard, _chained_before(line, at))
        for path in written(attempt) if self._by_path else ():
            for glob, found, guard in self._by_path:
                if glob.fullmatch(path):
                    yield Match(found, guard, ())


def written(attempt: Attempt) -> list[str]:
    """The files of the checkout that a call plainly writes to."""
    found = [attempt.path] if attempt.tool in EDITS else []
    if ">" in attempt.line or "tee" in attempt.line:
        for command in shell.commands(attempt.anchored or attempt.line):
            teed = [args for program, args in commands.invoked(command) if program == "tee"]
            named = (word for words in teed for word in words if not roles.is_flag(word))
            targets = (*map(command.scene.filled, command.writes), *named)
            found += (
                in_any_worktree(_placed(word, _folder(command, attempt.folder))) for word in targets
            )
    return [normalize("NFC", path) for path in found if path and not _is_outside(path)]


def _folder(command: Command, start: str) -> str:
    folder, earlier = start, "$OLDPWD"
    for move in command.scene.moves:
        folder, earlier = earlier if move == "-" else _placed(move, folder), folder
    return folder


def _placed(word: str, folder: str) -> str:
    """What starts with an unknown variable may be anywhere, and counts as outside."""
    word = _HERE.sub(".", word)
    return "$_" if word.startswith(("$", "`")) else resolved(word, folder)


def is_excused(match: Match[T], latest_first: Iterable[Attempt]) -> bool:
    """Whether what the guard waits for has worked since the last edit, among these successes."""
    if not match.guard.unless_after:
        return False
    wanted = commands.pattern(match.guard.unless_after)
    if (settled := _settles(wanted, match.before)) is not None:
        return settled
    for earlier in latest_first:
        if earlier.tool in EDITS and written(earlier):
            return False
        if (settled := _settles(wanted, shell.commands(earlier.line))) is not None:
            return settled
    return False


def _settles(wanted: commands.Pattern, line: Sequence[Command]) -> bool | None:
    """True if it ran after the line's last edit, and None if the line has neither."""
    for command in reversed(line):
        if roles.rewrites_a_file(command):
            return False
        started = commands.invoked(command) if command.ending not in ("||", "&") else ()
        if any(name == wanted.program and commands.matches(wanted, a) for name, a in started):
            return True
    return None


def _chained_before(line: Sequence[Command], at: int) -> Sequence[Command]:
    start, first = at, max(0, at - _CHAIN_LIMIT)
    while (
        start > first
        and line[start - 1].ending == "&&"
        and line[start - 1].nested == line[at].nested
    ):
        start -= 1
    return line[start:at]


def _is_outside(path: str) -> bool:
    return posixpath.isabs(path) or path.startswith(("~", "../", "$"))
