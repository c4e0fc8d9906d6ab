"""The files that a shell command plainly changes, and the text that it puts into them."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from learnctl_learning.guards import git
from learnctl_learning.guards.programs import name_of
from learnctl_learning.shell import roles
from learnctl_learning.shell.commands import Command, Words, basename
from learnctl_learning.steps.actions import Edit

_IN_PLACE = {"sed": re.compile(r"-[Ernsuz]*i|--in-place"), "perl": re.compile(r"-[0-9alnpw]*i")}
_GIVES_SCRIPT = re.compile(r"-[a-zA-Z0-9]*[ef]|--expression|--file")
_SUBSTITUTION = re.compile(r"s([^\w\s\\])((?:\\.|(?!\1).)*+)\1((?:\\.|(?!\1).)*+)\1")
_SCRIPT_LIMIT = 4000
_GIVES_FOLDER = ("-t", "--target-directory")


def edits_by(command: Command, started: Sequence[Words]) -> Iterator[Edit]:
    """Their paths are as the command names them."""
    for target in command.writes:
        yield Edit(command.shell.filled(target), command.stdout, replaces_file=not command.appends)
    for words in started:
        program, arguments, folder = name_of(words[0]), words[1:], ""
        if program == "git" and (call := git.call_of(words)).verb in ("rm", "mv"):
            program, arguments, folder = call.verb, call.arguments, call.folder
        if "--cached" not in arguments and "--help" not in arguments:
            for edit in _edits_by_program(program, arguments, command.stdin):
                yield edit._replace(path=posixpath.join(folder, edit.path))


def _edits_by_program(program: str, arguments: Words, stdin: str) -> Iterator[Edit]:
    operands = [word for word in arguments if word and not roles.is_flag(word)]
    if program == "tee":
        appends = "-a" in arguments or "--append" in arguments
        yield from (Edit(path, stdin, replaces_file=not appends) for path in operands)
    elif program == "rm":
        yield from (Edit(path, takes_folder=True) for path in operands)
    elif program in ("cp", "mv") and len(operands) > 1:
        named = [word for flag, word in pairwise(arguments) if flag in _GIVES_FOLDER]
        target = named[0] if named else operands[-1]
        sources = [word for word in operands if word != target]
        if program == "mv":
            yield from (Edit(path, takes_folder=True) for path in sources)
        yield Edit(target)
        if len(sources) > 1 or target.endswith(("/", ".")) or "." not in basename(target):
            yield from (Edit(posixpath.join(target, basename(path))) for path in sources)
    elif program in _IN_PLACE and any(map(_IN_PLACE[program].match, arguments)):
        given = [word for flag, word in pairwise(arguments) if _GIVES_SCRIPT.fullmatch(flag)]
        scripts = given or operands[:1]
        found = _SUBSTITUTION.findall("\n".join(scripts)[:_SCRIPT_LIMIT])
        removed, added = ("\n".join(s[part].replace("\\", "") for s in found) for part in (1, 2))
        yield from (Edit(path, added, removed) for path in operands if path not in scripts)
