"""What a command is for, as far as its words tell: looking, setting up, editing or doing work.

The only programs named here are the shell's own and the standard tools for viewing files.
"""

import re
from functools import lru_cache
from itertools import takewhile

from learnctl_learning.shell.commands import Command
from learnctl_learning.text import word_set

MOVES = word_set("cd pushd")
SETS_UP = word_set("export source . set unset eval")
CHATTER = word_set("echo printf sleep true false : exit wait popd")
VIEWERS = word_set(
    "ls cat head tail grep egrep rg ag find fd wc which type command pwd tree stat file diff sed "
    "awk sort uniq cut jq yq less du df ps pgrep lsof date test xargs tee tr nl realpath readlink "
    "whereis printenv uname whoami"
)
_LOOKING_VERBS = word_set(
    "status log diff show list ls view info search why which version help doctor branch remote "
    "rev-parse ls-files blame grep"
)
_CHANGES_SOURCES = word_set("stash checkout switch rebase merge pull reset revert cherry-pick")
_FORMATS = word_set("fmt format fix")
_PROBES = word_set("--help -h help --version --dry-run --collect-only --list")
_BARE = re.compile(r"[a-z][a-z0-9:_-]{0,29}")
_NUMBER = re.compile(r"(?<![\w.-])(?:\d+|(?=[a-f]*\d)[0-9a-f]{7,})(?![\w-])")


def sets_up(command: Command) -> bool:
    """It changes the shell for the commands after it."""
    return not command.words or command.words[0] in SETS_UP


def is_chatter(command: Command) -> bool:
    return command.program in CHATTER


def is_idle(command: Command) -> bool:
    """It only prints, waits, changes folder or sets up the shell."""
    return sets_up(command) or is_chatter(command) or command.program in MOVES


def is_viewer(command: Command) -> bool:
    return command.program in VIEWERS


def probes(command: Command) -> bool:
    return not _PROBES.isdisjoint(command.words)


def looks(command: Command) -> bool:
    return is_viewer(command) or probes(command) or not _LOOKING_VERBS.isdisjoint(verbs(command))


def rewrites_a_file(command: Command) -> bool:
    in_place = command.program in ("sed", "perl") and any(map(_edits_in_place, command.words))
    kept = any(not target.startswith(("/tmp/", "/dev/")) for target in command.writes)
    return in_place or (kept and (is_viewer(command) or is_chatter(command)))


def edits(command: Command) -> bool:
    """It may well change the sources."""
    named = [verb.partition(":")[0] for verb in verbs(command)]
    rewrites = not (_CHANGES_SOURCES.isdisjoint(named[:1]) and _FORMATS.isdisjoint(named))
    return rewrites_a_file(command) or command.fed or rewrites or "--fix" in command.words


def works(command: Command) -> bool:
    """It does something that another command could depend on."""
    return not (is_idle(command) or command.piped or looks(command) or edits(command))


def is_flag(word: str) -> bool:
    return word.startswith("-") and len(word) > 1


def is_bare(word: str) -> bool:
    """A word such as a subcommand or a task's name."""
    return bool(_BARE.fullmatch(word))


def is_text(word: str) -> bool:
    """A message, a pattern or a script, which an agent words anew each time."""
    return " " in word or "\n" in word or word == "…" or len(word) > 100


def verbs(command: Command) -> list[str]:
    """The subcommands, two at most. The program's own options may stand before them."""
    return [] if is_viewer(command) else [w for w in _head(command.words)[1:] if is_bare(w)]


def head(command: Command) -> tuple[str, ...]:
    """The program and its subcommands, with a flag that leads to them, as `-m` does."""
    return command.words[:1] if is_viewer(command) else _head(command.words)


@lru_cache(maxsize=64)  # each role asks for it again
def _head(given: tuple[str, ...]) -> tuple[str, ...]:
    words = [word for word in given if not word.startswith("+")]  # a toolchain
    at = 1
    while at + 1 < len(words) and is_flag(words[at]) and not is_bare(words[at + 1]):
        at += 1 if is_flag(words[at + 1]) else 2
    lead = [words[at]] if at + 1 < len(words) and is_flag(words[at]) else []
    bare = list(takewhile(is_bare, words[at + len(lead) : at + len(lead) + 2]))
    return (*words[:1], *lead, *bare) if bare else tuple(words[:1])


def without_numbers(word: str) -> str:
    return _NUMBER.sub("N", word)


def _edits_in_place(word: str) -> bool:
    return word.startswith(("-i", "-pi", "--in-place"))
