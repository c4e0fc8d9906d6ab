"""The programs that a command starts, behind any wrapper, and how their words may be spelt."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from learnctl_learning.shell import roles
from learnctl_learning.shell.commands import RUNS_OTHERS, Words, basename, layers

_DATA = tomllib.loads(Path(__file__).with_name("spellings.toml").read_text("utf-8"))
_RUN_VERBS = frozenset(_DATA["run_verbs"].split())
_ALSO_SUBCOMMANDS = frozenset(_DATA["also_subcommands"].split())
SEVERAL_TARGETS = frozenset(_DATA["several_targets"].split())
KNOWN = frozenset(
    {*_DATA["no_wrappers"].split(), *RUNS_OTHERS, *roles.VIEWERS, *roles.CHATTER}
    | {*roles.MOVES, *roles.SETS_UP}
)
_PYTHON = re.compile(r"python[\d.]*")
_PROGRAM = re.compile(r"(?:/.*/|.*bin/)?[^\W\d][\w.+-]*")
_WRAPPER_WORDS = 24


@lru_cache(maxsize=512)
def name_of(word: str) -> str:
    """A program's usual name, whatever folder or other name it was started by."""
    name = basename(word).removesuffix(".exe").removesuffix(".cmd")
    for usual, others in _DATA["programs"].items():
        if any(fnmatchcase(name, other) for other in others.split()):
            return str(usual)
    return name


def spellings(program: str, subcommand: str) -> Mapping[str, Words]:
    """For each word of this command that has several spellings, all of them."""
    tables = _DATA["words"]
    groups = [*tables.get(program, ()), *tables.get(f"{program} {subcommand}", ())]
    return {word: tuple(group.split()) for group in groups for word in group.split()}


def behind_wrapper(words: Words) -> Iterator[Words]:
    """What `python -m` runs, and what a program that is not known seems to be given to run."""
    if _PYTHON.fullmatch(name_of(words[0])):
        options = next((at for at, word in enumerate(words) if at and word[:1] != "-"), 0)
        if options and words[options - 1] == "-m":
            yield words[options:]
        return
    if name_of(words[0]) in KNOWN or "$" in words[0]:
        return
    is_looking = True
    for at, word in enumerate(words[1:_WRAPPER_WORDS], 1):
        is_looking |= word == "--"
        if not is_looking or not _PROGRAM.fullmatch(word) or word in _RUN_VERBS:
            continue
        if word in roles.SETS_UP:  # only a shell has these, so no wrapper can start one
            return
        may_be_a_value = words[at - 1] != "--" and roles.is_flag(words[at - 1])
        following = "".join(words[at + 1 : at + 2])
        is_subcommand = word in _ALSO_SUBCOMMANDS and words[at - 1] not in ("--", *_RUN_VERBS)
        starts_it = roles.is_flag(following) if is_subcommand else following or not may_be_a_value
        if starts_it:
            yield from layers(words[at:])
        if not may_be_a_value and name_of(word) in KNOWN:
            return
        # After a plain first operand, such as a subcommand, the rest are the program's own.
        is_looking = may_be_a_value or "/" in word or words[at - 1] == "--"
