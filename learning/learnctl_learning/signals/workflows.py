"""A sequence of commands that recurs across sessions."""

from collections.abc import Iterable, Iterator

from learnctl_learning.signals.programs import Invocation
from learnctl_learning.signals.signal import Group, Signal, sighting
from learnctl_learning.steps.steps import Step

_SHORTEST, _LONGEST = 3, 5
_THEN = " → "

# Looking, housekeeping and throwaway scripts come between the steps of any workflow.
_ASIDES = frozenset(
    {"mkdir", "rm", "cp", "mv", "touch", "chmod", "kill", "pkill", "open"}
    | {"python", "node", "ruby", "perl", "bash", "sh", "go doc", "go list", "go env"}
    | {f"git {name}" for name in ("add", "status", "diff", "log", "show", "branch", "remote")}
    | {f"git {name}" for name in ("rev-parse", "ls-files", "config", "blame", "grep", "ls-tree")}
)
_LOOKING = (" view", " list", " diff", " api", " status")
_INTERPRETERS = ("python", "node", "ruby", "bash", "sh")
_SCRIPTS = (".py", ".js", ".mjs", ".rb", ".sh")


def follow(recent: list[str], step: Step, calls: Iterable[Invocation]) -> Iterator[Signal]:
    """The sequences that a command completes. `recent` holds the last ones run, and is updated."""
    for call in calls:
        name = call.head
        if call.looks:
            continue
        if name in _INTERPRETERS and call.arguments and call.arguments[0].endswith(_SCRIPTS):
            name = f"{name} {call.arguments[0].rpartition('/')[2]}"
        if not name or name in _ASIDES or name.endswith(_LOOKING):
            continue
        if recent and recent[-1] == name:
            continue
        if name in recent:  # going round again starts a new sequence
            del recent[: recent.index(name) + 1]
        recent.append(name)
        del recent[:-_LONGEST]
        for length in range(_SHORTEST, len(recent) + 1):
            names = recent[-length:]
            if not all(each.startswith("git ") for each in names):  # that is just how git is used
                sequence = _THEN.join(names)
                yield sighting("workflow", step, sequence, sequence)


def distinct(groups: list[Group]) -> list[Group]:
    """One group for each routine: not its parts, nor the same steps entered at another point."""
    kept: list[tuple[set[str], Group]] = []
    for group in sorted(groups, key=lambda group: -len(group.sessions) * _length(group)):
        names = set(group.latest.key.split(_THEN))
        if all(2 * len(names & other) <= len(names) for other, _ in kept):
            kept.append((names, group))
    return [group for _, group in kept]


def _length(group: Group) -> int:
    return group.latest.key.count(_THEN) + 1
