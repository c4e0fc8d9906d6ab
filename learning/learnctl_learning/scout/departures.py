"""The steps of a skill that the agent departs from in the same way, run after run.

Nothing fails and nobody objects, so only a count of the runs can show it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from learnctl_learning.shell import roles
from learnctl_learning.shell.commands import Words, outermost
from learnctl_learning.steps.steps import Step

SESSIONS_TO_COUNT = 3
_CODE = re.compile(
    r"(?ms)^[ \t]*```(?:bash|sh|shell|zsh|console)?[ \t]*\n(.*?)^[ \t]*```|`([^`\n]+)`"
)
_PLACEHOLDER = re.compile(r"<[^<>\n]+>|\[[^\[\]\n]+\]")
_LITERAL = re.compile(r"[\w./@:=+-]+")


class Departure(NamedTuple):
    step: str
    """The command as the skill gives it."""
    word: str
    """The word of it that the agent did not use."""
    instead: str
    """The word that it used in its place, if there is a usual one."""
    calls: list[Step]
    """One for each session in which it did so, the oldest first."""
    sessions: int
    """Those in which it ran that command at all."""


def departures(skill_text: str, calls: Sequence[Step]) -> Iterator[Departure]:
    """`calls` are the shell calls that worked while the skill ran, the oldest first."""
    given = _commands_in(skill_text)
    ran: dict[Words, set[str]] = defaultdict(set)
    kept: dict[tuple[Words, str], set[str]] = defaultdict(set)
    left_out: dict[tuple[Words, str], dict[str, tuple[Step, set[str]]]] = defaultdict(dict)
    for call in calls:
        for made in outermost(call.text):
            if alike := given.get(tuple(roles.head(made)) if made.words else ()):
                step = min(alike, key=lambda each: len(_literals(each) - {*made.words}))
                ran[step].add(call.session)
                for word in _literals(step):
                    if word in made.words:
                        kept[step, word].add(call.session)
                    else:
                        left_out[step, word][call.session] = call, {*made.words} - {*step}

    for (step, word), by_session in sorted(left_out.items(), key=lambda each: each[0][1]):
        if len(by_session) >= max(SESSIONS_TO_COUNT, 2 * len(kept[step, word])):
            added = Counter(each for _, words in by_session.values() for each in sorted(words))
            usual = (each for each, number in added.most_common(1) if 2 * number > len(by_session))
            shown = [call for call, _ in by_session.values()]
            yield Departure(" ".join(step), word, next(usual, ""), shown, len(ran[step]))


def _commands_in(text: str) -> dict[tuple[str, ...], list[Words]]:
    """By program and subcommand. A placeholder is read as a variable."""
    found = defaultdict(list)
    for block, span in _CODE.findall(text):
        for command in outermost(_PLACEHOLDER.sub("$VALUE", block or span)):
            if len(command.words) > 1 and not roles.looks(command):
                found[tuple(roles.head(command))].append(command.words)
    return found


def _literals(words: Words) -> set[str]:
    return {word for word in words[1:] if _LITERAL.fullmatch(word)}
