"""A command failed, and a changed one that does the same job then worked.

Rules that this module keeps:

- The change must be what helped. After an edit, only a failure that no edit can cure stays open.
  The same command working again closes its failure with no fix, and so does an outage passing.
- The job must be the same: asking for help, looking at a file or running less is no fix.
- Success must have been seen: not swallowed by `||`, nor left running in the background.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct

from learnctl_learning.mistakes import errors, risks
from learnctl_learning.mistakes.errors import Error
from learnctl_learning.mistakes.same_job import same_job
from learnctl_learning.mistakes.shell import Invocation, basename, invocations, on_one_line
from learnctl_learning.signals.signal import Commands, Signal, sighting
from learnctl_learning.text import clip, fingerprint
from learnctl_learning.transcripts.steps import Step

_COMMANDS_TO_FIND_A_FIX = 6
_SECONDS_TO_FIND_A_FIX = 30 * 60
_QUOTE_LIMIT = 200
_EDITS = frozenset({"Edit", "MultiEdit", "Write", "NotebookEdit"})
_OUTLASTS_EDITS = ("no_program", "forbidden")


class OpenFailure(Struct, array_like=True):
    command: str
    error: Error
    unguarded: bool
    cwd: str
    at: float
    commands_since: int = 0


class Failure(NamedTuple):
    """A failed command as recall sees it."""

    error: Error
    culprit: Invocation

    @property
    def key(self) -> str:
        return fingerprint(self.error.name)


class FixKey(NamedTuple):
    """Sightings are one fix if they agree in these. A risky one never joins a harmless one."""

    failure: str
    program: str
    """Empty if the fix holds for any program."""
    risk: str

    def __str__(self) -> str:
        return "/".join(self)

    @classmethod
    def parse(cls, key: str) -> "FixKey":
        return cls(*key.split("/"))


def failure(command: str, output: str) -> Failure | None:
    """What went wrong and in which program, unless it is not the kind of thing that has a fix."""
    error = errors.named(output)
    culprit = _culprit(command, error) if error else None
    if not error or not culprit:
        return None
    if (culprit.looks or culprit.sets_up) and error.cause in ("no_path", "other"):
        return None  # looking around finds nothing all the time
    if error.vague:  # then only the very same call counts as the same failure
        error = error._replace(name=" ".join((error.name, culprit.head, *culprit.operands)))
    return Failure(error, culprit)


def follow(waiting: list[OpenFailure], step: Step) -> list[Signal]:
    """Take in a tool call. `waiting` holds the failures that may yet be fixed, and is updated."""
    if step.tool in _EDITS and step.outcome == "ok":
        waiting[:] = [each for each in waiting if each.error.cause in _OUTLASTS_EDITS]
    if step.tool != "Bash" or step.outcome in ("rejected", "denied"):
        return []
    found: list[Signal] = []
    for each in waiting[::-1]:
        each.commands_since += 1
        retry = _retry(each, step.text) if step.outcome == "ok" else None
        late = step.at - each.at > _SECONDS_TO_FIND_A_FIX
        if retry or late or each.commands_since >= _COMMANDS_TO_FIND_A_FIX:
            waiting.remove(each)
        fix = _fix(each, step, *retry) if retry and not late else None
        if fix and all(fix.key != other.key for other in found):
            found.append(fix)
    if step.outcome != "ok" and (failed := failure(step.text, step.output)):
        waiting.append(OpenFailure(step.text, failed.error, step.unguarded, step.cwd, step.at))
        found.append(sighting("failure", step, failed.key, failed.culprit.head))
    return found


def forms(
    calls: Sequence[Invocation], call: Invocation, *, unguarded: bool, cwd: str = ""
) -> tuple[str, str]:
    """How a program was started; and that with its arguments, its folder and what ran before it.

    Equal forms are the same command.
    """
    setup = "unguarded " * unguarded
    before = cwd
    for other in calls:
        if other == call:
            break
        if other.sets_up:
            setup += " ".join((*other.launcher, *other.arguments, ""))
        elif not other.looks:
            before += f" {other.head}"
    started = setup + " ".join(call.launcher)
    return started, f"{before}: {started} {' '.join(call.arguments)}{'|' * (call.ending == '|')}"


def quoted(command: str) -> str:
    return clip(on_one_line(command), _QUOTE_LIMIT)


def as_code(text: str) -> str:
    return f"`` {text} ``" if "`" in text else f"`{text}`"


def _culprit(command: str, error: Error) -> Invocation | None:
    calls = invocations(command)
    words = {basename(word.strip(":`'\",")) for word in error.line.split()}
    return max(
        calls,
        key=lambda call: (
            error.subject in call.launcher,
            error.line.startswith(f"{call.program}:"),
            not (call.piped and call.looks),
            call.program in words,
            any(basename(word) in words for word in call.arguments),
            not call.sets_up,
            not call.looks,
        ),
        default=None,
    )


def _retry(failed: OpenFailure, command: str) -> tuple[Invocation, Invocation] | None:
    """The program that failed and the one in `command` that does its job, if there is one."""
    old = _culprit(failed.command, failed.error)
    if old is None:
        return None
    calls = invocations(command)
    if old.piped and old.looks:  # a filter does the same job if it reads the same program
        sources = {call.head for call in invocations(failed.command) if call.ending == "|"}
        filters = [new for source, new in pairwise(calls) if new.piped and source.head in sources]
        return (old, filters[0]) if filters else None
    for new in calls:
        # An error that has no telltale words would go unnoticed behind a pipe.
        hidden = failed.error.cause == "other" and new.ending == "|" and old.ending != "|"
        if new.ending not in ("||", "&") and not hidden and same_job(old, new, failed.error):
            return old, new
    return None


def _fix(failed: OpenFailure, step: Step, old: Invocation, new: Invocation) -> Signal | None:
    error = failed.error
    unguarded = step.unguarded and not failed.unguarded
    if not unguarded and not _change_helped(failed, step.text, old, new):
        return None
    risk = risks.risk(failed.command, step.text, unguarded=unguarded)
    # A missing program or a sandbox is the same trouble in any command. Other errors are not.
    anywhere = error.cause == "no_program" or (unguarded and error.cause == "forbidden")
    key = FixKey(fingerprint(error.name), "" if anywhere else old.head, risk)
    before, after = quoted(failed.command), quoted(step.text)
    summary = f"{as_code(before)} failed; {as_code(after)} worked"
    summary += " with the sandbox off" * unguarded
    started, whole = forms(
        invocations(failed.command), old, unguarded=failed.unguarded, cwd=failed.cwd
    )
    signal = sighting("fix", step, str(key), summary)
    signal.commands = Commands(
        failed=failed.command,
        program=old.head,
        error=error.line,
        worked=step.text,
        unguarded=unguarded,
        risk=risk,
        old_form=started if error.cause == "no_program" else whole,
        new_form=forms(invocations(step.text), new, unguarded=step.unguarded)[1],
    )
    return signal


def _change_helped(failed: OpenFailure, command: str, old: Invocation, new: Invocation) -> bool:
    cause = failed.error.cause
    if cause == "outage" or quoted(failed.command) == quoted(command):
        return False
    if cause == "no_path" and _slipped(old, new):
        return False
    started_before = forms(invocations(failed.command), old, unguarded=False)[0]
    if started_before != forms(invocations(command), new, unguarded=False)[0]:
        return True
    if failed.error.in_verdict:  # other arguments would only have left the failing test out
        return _prepared(failed.command, command, new)
    if any(" " in word or "HEREDOC" in word for word in set(old.arguments) ^ set(new.arguments)):
        # The script or message was rewritten, which is editing, unless an option changed too.
        return _options(old) != _options(new) and cause != "other"
    return _weighty(old) != _weighty(new) or _prepared(failed.command, command, new)


def _slipped(old: Invocation, new: Invocation) -> bool:
    """The agent had lost track of its folder, which says nothing about the next session."""
    added = set(new.arguments) - set(old.arguments)
    return any(
        word.startswith("/") and (word.endswith(tuple(old.operands)) or "-C" in added)
        for word in added
    )


def _options(call: Invocation) -> set[str]:
    return {word for word in call.arguments if word.startswith("-")}


def _weighty(call: Invocation) -> set[str]:
    return set(call.arguments) - {"-v", "-vv", "--verbose", "-q", "--quiet"}


def _prepared(failed: str, command: str, new: Invocation) -> bool:
    """Whether the line now runs something else first, as in `make generate && make test`."""
    calls = invocations(command)
    known = {call.head for call in invocations(failed)}
    return any(call.head not in known and not call.looks for call in calls[: calls.index(new)])
