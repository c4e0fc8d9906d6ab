"""Whether the shell would run a program with certain subcommands and flags.

A pattern is written as the command is typed, such as `git push --force`. Its subcommands must come
first and in order, though the program's own options may stand before or between them. Its flags may
stand anywhere, and so may a word that looks like a file. `*` in a word matches anything.
Each word also stands for its other spellings in `spellings.toml`.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import pairwise
from posixpath import normpath
from typing import NamedTuple

from learnctl_learning.guards import programs
from learnctl_learning.shell import roles
from learnctl_learning.shell.commands import Words, basename, commands, is_well_formed
from learnctl_learning.text import word_set

PATTERN_LIMIT = 200


# Only a program knows which of its options take a value. These lists settle the usual cases.
_TAKES_A_VALUE = word_set(
    "-C --prefix --filter --dir --cwd --git-dir --work-tree --repo --namespace"
)
_TAKES_TEXT = word_set("-m --message --body --title --grep --regexp")
_TAKES_NONE = word_set(
    "-q -s -v -g -y --quiet --silent --verbose --global --yes --offline --paginate"
)
_VERBS = word_set(
    "add build checkout commit config diff exec get help info install list log ls pull push remove "
    "run search show status test update view why"
)
_CLUSTER = re.compile(r"-[A-Za-z]{1,5}")
# In what looks like several flags, the value of one: `-m"add"`, `-uno`, `-Wall`, `-XPOST`.
_ATTACHED = re.compile(r"(?<=m).*|(?<=^-[uW])(?:no|all)$|(?<=^-.)[A-Z]{3,}$")


class Pattern(NamedTuple):
    program: str
    words: Words
    """All that follows the program."""
    spellings: Mapping[str, Words]
    subcommand: frozenset[str]
    """The spellings of its first word, if that is a subcommand. It rules most commands out."""

    def spelt(self, word: str) -> Words:
        return self.spellings.get(word, (word,))


def as_typed(text: str) -> str:
    """The text without the wide letters, extra spaces and long dashes that editors put in."""
    plain = unicodedata.normalize("NFKC", text).strip()
    return re.sub(r"(?<= )[\u2013\u2014](?=\w\w)", "--", re.sub(" +", " ", plain))


@lru_cache(maxsize=2048)
def pattern(text: str) -> Pattern:
    """Raises ValueError with the reason."""
    if len(text) > PATTERN_LIMIT:
        raise ValueError(f"it is over {PATTERN_LIMIT} characters")
    if not text.strip():
        raise ValueError("it is empty")
    if not is_well_formed(text):
        raise ValueError("the shell could not parse it, as with a quote that is not closed")
    found = commands(text)
    if len(found) != 1 or found[0].ending or found[0].writes or found[0].fed:
        raise ValueError("it must be one command, with no pipe, chain or redirection")
    words = found[0].words
    if found[0].variables or not words or not re.fullmatch(r"\w[\w.+-]*", basename(words[0])):
        raise ValueError("it must start with the name of a program, and is no regular expression")
    if any(re.search(r"\.[*+]|\\[sdwb]|^\^|\$$", word) for word in found[0].typed):
        raise ValueError("it is no regular expression: give the words, with * for any text")
    _check_that_it_can_match(words)
    program, first = programs.name_of(words[0]), "".join(words[1:2])
    spellings = programs.spellings(program, first)
    subcommand = spellings.get(first, (first,)) if roles.is_bare(first) else ()
    return Pattern(program, words[1:], spellings, frozenset(subcommand))


def _check_that_it_can_match(words: Words) -> None:
    program = basename(words[0])
    if any(
        word in ("or", "and") or re.search(f"[,、]($|{re.escape(program)}$)", word)
        for word in words
    ):
        raise ValueError("it reads as a list: give each command by itself")
    is_known = program.lower() in programs.KNOWN
    if not program.islower() and (is_known or (program.isupper() and len(program) > 2)):
        raise ValueError(f"no program is called {program}: write {program.lower()}")
    verb = "".join(words[1:2])
    if is_known and program not in roles.VIEWERS and verb.lower() in _VERBS and not verb.islower():
        raise ValueError(f"{program} has no subcommand {verb}: write {verb.lower()}")


def matches(wanted: Pattern, started: Sequence[Words]) -> bool:
    """Whether one of the programs that a command starts is the pattern's, with its words."""
    return any(
        programs.name_of(words[0]) == wanted.program and _has_words(wanted, words[1:])
        for words in started
    )


def _has_words(wanted: Pattern, arguments: Words) -> bool:
    if wanted.subcommand and wanted.subcommand.isdisjoint(arguments):
        return False
    if "--help" in arguments and "--help" not in wanted.words:
        return False
    flags, operands = _flags(arguments), [*map(normpath, _operands(arguments))]

    def has(word: str) -> bool:
        if roles.is_flag(word):
            return _has_flag(word, flags)
        return any(fnmatchcase(each, normpath(word)) for each in operands)

    def has_spelt(word: str) -> bool:
        return any(map(has, wanted.spelt(word)))

    subcommands, has_operand = [], False
    for before, word in pairwise(("", *wanted.words)):
        if word == "--":
            found = word in arguments
        elif _CLUSTER.fullmatch(word):
            found = has(word) or all(has_spelt(f"-{letter}") for letter in word[1:])
        elif _may_be_value(before, word) and any(
            has(f"{flag}={word}") for flag in wanted.spelt(before)
        ):
            found = True
        elif roles.is_bare(word) and not has_operand:
            subcommands.append(wanted.spelt(word))
            found = True
        else:
            found = has_spelt(word)
            has_operand |= not roles.is_flag(word)
        if not found:
            return False
    if wanted.program in programs.SEVERAL_TARGETS:
        # A word after a flag may be its value, as in `gradle build -x test`.
        targets = {word for before, word in pairwise(("", *arguments)) if not roles.is_flag(before)}
        if not any(map(targets.isdisjoint, subcommands)):
            return True
    return _starts_with_subcommands(subcommands, arguments)


def _flags(arguments: Sequence[str]) -> list[str]:
    """Each flag alone, and also joined by `=` to the next word, which may be its value."""
    found = []
    for at, word in enumerate(arguments):
        if word == "--":
            break
        if roles.is_flag(word) and not (at and _takes_text(arguments[at - 1])):
            found += [word, *(f"{word}={value}" for value in arguments[at + 1 : at + 2])]
    return found


def _operands(arguments: Sequence[str]) -> Iterator[str]:
    for before, word in zip(("", *arguments), arguments, strict=False):
        if not (roles.is_flag(word) or _takes_text(before)):
            yield word


def _takes_text(flag: str) -> bool:
    return flag in _TAKES_TEXT or (flag.endswith("m") and bool(_CLUSTER.fullmatch(flag)))


def _has_flag(wanted: str, flags: Sequence[str]) -> bool:
    if any(fnmatchcase(flag, wanted) or flag.startswith(f"{wanted}=") for flag in flags):
        return True
    if len(wanted) == 2 and any(re.match(rf"{re.escape(wanted)}[\W\d]", flag) for flag in flags):
        return True  # with its value attached, as in `-i.bak`
    letters = {*"".join(_ATTACHED.sub("", flag) for flag in flags if _CLUSTER.fullmatch(flag))}
    return len(wanted) == 2 and wanted[1] in letters


def _starts_with_subcommands(subcommands: Sequence[Words], arguments: Sequence[str]) -> bool:
    """Whether the subcommands are the first operands, skipping options and their values."""
    rest, before = list(subcommands), ""
    for word in arguments:
        if not rest:
            break
        if before in _TAKES_A_VALUE or before in _TAKES_TEXT or word.startswith(("-", "+")):
            pass
        elif word in rest[0]:
            del rest[0]
        elif re.match(r"\w+=", word):
            pass  # as in `make ENV=prod deploy`
        elif not _may_be_value(before, word):
            return False
        before = word
    return not rest


def _may_be_value(flag: str, word: str) -> bool:
    if flag in _TAKES_A_VALUE or flag in _TAKES_TEXT:
        return True
    takes_none = flag in _TAKES_NONE or flag.startswith("--no-") or "=" in flag or flag == "--"
    return roles.is_flag(flag) and not takes_none and word not in _VERBS
