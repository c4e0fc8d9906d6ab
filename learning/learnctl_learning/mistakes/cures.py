"""How a call that worked differs from an earlier one that failed at the same job.

Nothing here decides which difference helped. Each is only a candidate, and is told once most
sessions agree on it.
"""

import posixpath
import re
from collections.abc import Iterator
from itertools import takewhile

from msgspec.structs import replace

from learnctl_learning.mistakes import calls, risks
from learnctl_learning.mistakes.calls import Run
from learnctl_learning.mistakes.failure import Cure, Failure, as_code
from learnctl_learning.repositories.place import Place
from learnctl_learning.shell import roles
from learnctl_learning.shell.commands import Command, basename, outermost
from learnctl_learning.steps.steps import Call, Step

_NO_EDIT_CURES = ("no_program", "forbidden", "usage")
_TAKES_A_PROGRAM = frozenset({"install", "add", "i", "get", "require", "upgrade", "chmod"})
_OPERATOR = re.compile(r"[!=<>~]{2,}")


def cures(failure: Failure, step: Step, place: Place) -> list[Cure] | None:
    """How a step that worked differs from the failed call.

    None if the step did another job. Empty if it did the same job with no notable change.
    """
    call = calls.call_of(step)
    if failure.is_about_a_path:
        return _for_path(failure, call, place)
    if step.tool != failure.tool:
        return None
    if step.tool != "Bash":
        return _for_tool(failure, step, place)
    line = calls.runs(call, place)
    for at, run in enumerate(line):
        outcome_is_hidden = run.command.ending in ("||", "&") or run.command.muted
        if not outcome_is_hidden and _is_same_job(failure, run.command, place):
            if failure.edited and failure.cause not in _NO_EDIT_CURES:
                return []
            if call.unguarded and not failure.unguarded:
                return [Cure("it worked with the sandbox off", risk=risks.SANDBOX)]
            found = list(_for_command(failure, run, place)) or _steps_first(failure, line[:at])
            failed = [calls.as_command(failure.command), *outermost(failure.call)]
            risk = risks.risk(failed, [*run.setup, run.command])
            return [replace(each, risk=each.risk or risk) for each in found]
    return None


def path_cure(old: str, new: str) -> Cure:
    return Cure(f"{as_code(new)} does", old, new)


def _for_path(failure: Failure, call: Call, place: Place) -> list[Cure] | None:
    """The same name in another folder, or a name that begins alike in the same folder."""
    old, paths = failure.blamed, [calls.path_of(call, place)]
    if failure.cause == "is_folder":
        return None
    stem = posixpath.splitext(old)[0]
    if basename(stem) in call.command:
        for run in calls.runs(call, place):
            paths += [calls.from_top(word, run.folder, place) for word in run.command.words]
    for new in filter(None, paths):
        if new == old:
            return [] if call.path else None
        is_beside_it = posixpath.dirname(new) == posixpath.dirname(old)
        begins_alike = basename(new)[:4] == basename(old)[:4]
        if basename(new) == basename(old) or (is_beside_it and begins_alike):
            return [path_cure(old, new)]
    return None


def _for_tool(failure: Failure, step: Step, place: Place) -> list[Cure] | None:
    call, before = calls.call_of(step), failure.call.split()
    if call.path and not f"{failure.call} ".startswith(
        f"{step.tool} {calls.path_of(call, place)} "
    ):
        return None
    given = {word.partition("=")[0] for word in before if "=" in word}
    name, _, old = failure.blamed.partition("=")
    if (new := call.options.get(name, "…")) not in ("…", old):
        return [Cure(f"{as_code(new)} worked", risk=risks.risk_in([f" {name}={new} "]))]
    added = sorted(key for key, value in call.options.items() if key not in given and value != "…")
    return [
        Cure(f"it worked with the option {as_code(key)}", risk=risks.risk_in([f" {key}= "]))
        for key in added
    ]


def _is_same_job(failure: Failure, command: Command, place: Place) -> bool:
    old, new = failure.command, calls.general_words(command, place)
    if not old or roles.probes(command):
        return False
    if new[0] == old[0]:
        verbs = roles.verbs(command)
        kept = [word for word in roles.head(calls.as_command(old))[1:] if word != failure.blamed]
        renamed = failure.blamed in old[1:3] and roles.is_bare(failure.blamed)
        extended = new[: len(old)] == old and roles.is_flag("".join(new[len(old) :]))
        return set(kept) <= set(new) and (renamed or extended or set(verbs) <= set(old))
    if failure.blamed == old[0] and old[-len(new) :] == new:
        return True  # without the wrapper that was missing
    if roles.looks(command) and not roles.looks(calls.as_command(old)):
        return False
    wrapped = basename(old[0]) in map(basename, new) and _TAKES_A_PROGRAM.isdisjoint(new[:-1])
    same_arguments = len(new) >= len(old) > 1 and new[1 - len(old) :] == old[1:]
    return wrapped or same_arguments


def _for_command(failure: Failure, run: Run, place: Place) -> Iterator[Cure]:
    """The most exact difference comes first."""
    old, new = failure.command, calls.general_words(run.command, place)
    lacks_program = failure.cause == "no_program"
    head = old[0] if lacks_program else " ".join(roles.head(calls.as_command(old)))
    program_at = next(
        (at for at, word in enumerate(new) if basename(word) == basename(old[0])), None
    )
    if new[0] != old[0] and program_at is not None:
        yield _replacing(head, " ".join([*new[: program_at + 1], *head.split()[1:]]))
    elif len(new) < len(old) and failure.blamed == old[0] and old[-len(new) :] == new:
        yield Cure("the same command worked without it", portable=True)
    elif (
        new[0] != old[0] or _flags(new) != _flags(old) or (new != old and failure.cause == "usage")
    ):
        # With only other operands it is another job, unless the error rejected one of them.
        shared = _shared_ending(old, new)
        if not lacks_program:  # the subcommands stay, or the two would not read as commands
            subcommands = list(takewhile(roles.is_bare, old[1:3]))
            shared = min(shared, len(old) - 1 - len(subcommands))
        before, after = old[: len(old) - shared], new[: len(new) - shared]
        if "…" not in (*before, *after):
            yield _replacing(" ".join(before), " ".join(after))
    setup = [" ".join((*each.variables, *each.words)) for each in run.setup]
    for each in (*run.command.variables, *setup):
        if each not in failure.call:
            yield Cure(f"it worked with {as_code(each)}")
    if new[0] == old[0]:
        old_flags, new_flags = _flags(old), _flags(new)
        operators = set(_OPERATOR.findall(f"{failure.call} {failure.error}"))
        operators -= set(_OPERATOR.findall(" ".join(run.command.typed)))
        for flag in sorted(new_flags - old_flags):
            yield Cure(f"it worked with {as_code(flag)}")
        for word in sorted((old_flags - new_flags) | operators - {"<<", ">>"}):
            yield Cure(f"it worked without {as_code(word)}")
    if run.folder != failure.folder:
        where = "at the project root" if run.folder == "." else f"in {as_code(run.folder)}"
        yield Cure(f"it worked {where}")


def _steps_first(failure: Failure, earlier_in_line: list[Run]) -> list[Cure]:
    """When the same command worked unchanged, the commands that ran in between."""
    if failure.cause not in ("setup", "no_program", "other"):
        return []
    failed = outermost(failure.call)
    lines = [each.call for each in failure.sequels if each.worked and each.tool == "Bash"]
    between = [command for line in lines for command in outermost(line)]
    return [
        Cure(f"it worked after {as_code(' '.join(each.typed))}", risk=risks.risk(failed, [each]))
        for each in (*between, *(run.command for run in earlier_in_line))
        if roles.works(each) and roles.head(each) not in map(roles.head, failed)
    ]


def _replacing(old: str, new: str) -> Cure:
    return Cure(f"{as_code(new)} worked", old, new, portable=roles.is_bare(new))


def _shared_ending(old: list[str], new: list[str]) -> int:
    """How many words two commands end with in common. The first word is not counted."""
    pairs = zip(old[:0:-1], new[:0:-1], strict=False)
    return next((at for at, (a, b) in enumerate(pairs) if a != b), min(len(old), len(new)) - 1)


def _flags(words: list[str]) -> set[str]:
    return {word.partition("=")[0] for word in words if roles.is_flag(word)}
