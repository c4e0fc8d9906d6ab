"""A tool that is consistently chosen over its alternative."""

from collections.abc import Iterable, Iterator, Mapping

from learnctl_learning.signals.programs import Invocation
from learnctl_learning.signals.signal import SESSIONS_FOR_A_HABIT, Signal, sighting
from learnctl_learning.steps.steps import Step

_SHARE = 0.8

# The first of each is what an agent reaches for unprompted, so choosing it shows no preference.
_FAMILIES = (
    ("npm", "pnpm", "yarn", "bun"),
    ("pip", "uv", "poetry", "pipenv", "pdm", "conda", "pixi"),
    ("grep", "rg", "ag"),
    ("find", "fd"),
    ("make", "just", "task", "mise"),
    ("docker", "podman", "nerdctl"),
    ("terraform", "tofu"),
    ("curl", "wget", "xh"),
    ("jest", "vitest"),
    ("eslint", "biome", "oxlint"),
    ("flake8", "ruff"),
    ("mypy", "pyright", "ty"),
    ("git merge", "git rebase"),
    ("git checkout", "git switch"),
)
_OTHER_LOCK_FILES = {"pipenv": ("Pipfile.lock",), "task": ("Taskfile.yml",)}
_FAMILY = {tool: family for family in _FAMILIES for tool in family}


def are_alternatives(one: str, other: str) -> bool:
    return other in _FAMILY.get(one, ())


def lock_files(tool: str) -> tuple[str, ...]:
    """The names of the files that tell an agent to use this tool, with no need to be told."""
    patterns = ("{}.lock", "{}.lockb", "{}-lock.yaml", "{}.toml", ".{}.toml", "{}file")
    return _OTHER_LOCK_FILES.get(tool) or tuple(pattern.format(tool) for pattern in patterns)


def choices(chosen: set[str], step: Step, calls: Iterable[Invocation]) -> Iterator[Signal]:
    """The first use of each tool that has an alternative. `chosen` holds those seen so far."""
    for call in calls:
        for tool in (call.launcher, call.program, call.head):
            if tool in _FAMILY and tool not in chosen and (tool, call.launcher) != ("pip", "uv"):
                chosen.add(tool)
                yield sighting("preference", step, tool, f"`{tool}`, not `{_FAMILY[tool][0]}`")


def consistent(sessions: Mapping[str, int]) -> set[str]:
    """The tools that all but shut out their alternatives, given the sessions that used each."""
    return {
        tool
        for tool, family in _FAMILY.items()
        if tool != family[0]
        and sessions.get(tool, 0) >= SESSIONS_FOR_A_HABIT
        and sessions[tool] >= _SHARE * sum(sessions.get(other, 0) for other in family)
    }
