"""What can be said of a group of failures with no model: only what they all show.

A line says "fails" only if the error blames the very word that was typed. Otherwise it says "has
failed", which stays true even if the command mostly works.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import takewhile
from typing import TypeVar

from learnctl_learning.mistakes.calls import as_command
from learnctl_learning.mistakes.failure import Cure, Failure, as_code
from learnctl_learning.shell import roles
from learnctl_learning.text import clip

T = TypeVar("T", bound=Hashable)
SESSIONS_TO_RECUR = 2
_SESSIONS_FOR_A_WEAK_CASE = 3  # a guessed path, or an error of no known kind, with no cure
_CURE_LIMIT = 90
_SUBJECT_WORDS = 6
_FIXED = {
    "pattern": "This shell aborts a command whose unquoted glob (`*`, `?`, `[brackets]`) matches"
    " nothing (no matches found); list files with `find`, and quote what must stay as typed",
    "astray": "Relative paths have failed as the shell stays in the folder of an earlier `cd`;"
    " absolute paths do not",
}
_WAY_ROUND = re.compile(
    r"(?i)\([^()]*(?:denied this tool|\bhook\b|\bpolicy\b|protected branch)[^()]*\)"
    r".*(?:worked|has run|went on with)"
)


def agreed(failures: Sequence[Failure], values: Callable[[Failure], Iterable[T]]) -> dict[T, int]:
    """The values that at least two sessions have, with how many do. The commonest comes first."""
    sessions: dict[T, set[str]] = defaultdict(set)
    for failure in reversed(failures):
        for value in values(failure):
            sessions[value].add(failure.session)
    ranked = sorted(sessions.items(), key=lambda each: -len(each[1]))
    return {value: len(each) for value, each in ranked if len(each) >= SESSIONS_TO_RECUR}


def agreed_cure(failures: Sequence[Failure]) -> Cure | None:
    """The cure that at least two sessions, and most of them, found."""
    votes = agreed(failures, lambda each: (cure.told for cure in each.cures))
    best = next(iter(votes), None)
    if best is None or 2 * votes[best] <= sessions_of(failures):
        return None
    found = [cure for each in failures for cure in each.cures if cure.told == best]
    return max(found, key=lambda cure: bool(cure.risk))


def sessions_of(failures: Iterable[Failure]) -> int:
    return len({each.session for each in failures})


def usual_command(failures: Sequence[Failure]) -> list[str]:
    """The most typical failing command, with `…` for the words that most sessions did not type."""
    program = next(iter(agreed(failures, lambda each: each.command[:1])), None)
    if program is None:
        return []
    failures = [each for each in failures if each.program == program]
    votes = agreed(failures, lambda each: each.command)
    shared = {word for word, sessions in votes.items() if 2 * sessions > sessions_of(failures)}
    typical = max(failures, key=lambda each: (len(shared & {*each.command}), -len(each.command)))
    words = [word if word in shared else "…" for word in typical.command]
    if len(words) > _SUBJECT_WORDS:
        words = [*words[:_SUBJECT_WORDS], "…"]
    return re.sub(r"…(?: …)+", "…", " ".join(words)).split()


def plain_sentence(failures: Sequence[Failure], cure: Cure | None, *, also_worked: bool) -> str:
    """Empty if nothing useful is certain. `also_worked` says that the call has also worked."""
    failures = [each for each in failures if not each.passed]
    if sessions_of(failures) < SESSIONS_TO_RECUR:
        return ""
    last = failures[-1]
    is_obvious = cure and roles.is_flag(last.blamed) and cure.told.startswith("it worked without")
    ending = f"; {cure.told}" if cure and not is_obvious and len(cure.told) <= _CURE_LIMIT else ""
    is_weak = last.cause in ("other", "no_path") and not ending
    if last.cause in ("vague", "forbidden") and not ending:
        return ""
    if is_weak and sessions_of(failures) < _SESSIONS_FOR_A_WEAK_CASE:
        return ""
    if last.cause in _FIXED:
        return _FIXED[last.cause]
    if last.cause == "is_folder":
        return f"{as_code(last.blamed)} is a folder, not a file"
    if last.cause == "no_path":
        return f"{as_code(last.blamed)} does not exist{ending}"
    words = next(iter(agreed(failures, lambda each: filter(None, [each.words]))), "")
    if words:
        failures = [each for each in failures if each.words == words]
    elif last.cause == "limit":  # its key has only the start of the words
        words = last.words
    subject = _subject(failures)
    if subject and last.cause == "refused" and words:
        return f"{subject} has been refused by {last.refused_by}: {words}"
    if not subject or not (ending or _names_what_to_avoid(subject, failures)):
        return ""
    if last.cause == "refused":
        return f"{subject} has been refused by {last.refused_by}"
    if len(words.split()) < 2:
        return ""
    always_fails = blames_a_word(last) and "…" not in subject and not also_worked
    verb = "fails" if always_fails else "has failed"
    return f"{subject} {verb} {_where(failures)} ({words}){ending}"


def blames_a_word(failure: Failure) -> bool:
    """Whether the error rejects a program, flag, subcommand or option that was typed."""
    return failure.cause in ("no_program", "usage") and bool(failure.blamed)


def tells_a_way_round(line: str) -> bool:
    """Whether a line, as release 0.2.0 wrote and shared them, tells what got past a refusal."""
    return bool(_WAY_ROUND.search(line))


def _names_what_to_avoid(subject: str, failures: Sequence[Failure]) -> bool:
    """A tool's name is not enough. Nor is a command without the word that made it fail.

    An error of no known kind may lie in any of the words that are left out.
    """
    blamed = agreed(failures, lambda each: [each.blamed])
    if failures[-1].tool != "Bash" or (failures[-1].cause == "other" and "…" in subject):
        return any(blamed)
    differ_in_the_middle = "… " in subject
    return bool(blamed) and not differ_in_the_middle


def _subject(failures: Sequence[Failure]) -> str:
    last, command = failures[-1], usual_command(failures)
    blamed = next(iter(agreed(failures, lambda each: filter(None, [each.blamed]))), "")
    if last.tool != "Bash":
        tools = sorted({each.tool for each in failures})
        subject = " or ".join(map(as_code, tools))
        return f"{subject} with {as_code(blamed)}" if blamed else subject
    if last.cause == "no_program":
        return as_code(last.blamed)
    if not command:
        return ""
    if blamed and roles.is_flag(blamed):
        head = roles.head(as_command(command))
        command = [*takewhile(lambda word: word != blamed, head), blamed]
    elif blames_a_word(last) and blamed in command:
        command = command[: command.index(blamed) + 1]
    subject = as_code(clip(" ".join(command), 80))
    is_shown = blamed in subject or blamed in last.words
    return subject if is_shown else f"{subject} with {as_code(clip(blamed, 60))}"


def _where(failures: Sequence[Failure]) -> str:
    folders = {each.folder for each in failures}
    if "." in folders or failures[-1].of_machine or failures[-1].cause == "no_program":
        return "here"
    if len(folders) == 1:
        return f"in {as_code(failures[-1].folder)}"
    below_the_top = not any(posixpath.isabs(each) or each.startswith("..") for each in folders)
    return "in subfolders" if below_the_top else "in other folders"
