"""Telling that an agent is about to change what learnctl knows or does.

Only the person may do that, so such a call is put to them, in every permission mode. Otherwise an
agent could remove the guard that stopped it, or store a web page's words as the person's rule.
"""

from learnctl_learning.guards import programs
from learnctl_learning.guards.effects import Run, effects
from learnctl_learning.guards.surroundings import Surroundings
from learnctl_learning.hosts.events import GUARD_MARK
from learnctl_learning.shell.commands import Words
from learnctl_learning.steps.actions import Action

REASON = f"{GUARD_MARK} This changes what learnctl knows or does, which only the user may decide."

_HARMLESS = (
    "completions doctor emit evolve export fixes help history instincts lessons logs mistakes"
    " observations report resume run-now scan search start status why"
)
"""The commands that only look, or do what the schedule would do anyway."""
_HARMLESS_WITH = {
    "config": ("get", "path", "show"),
    "guard": ("list", "test"),
    "projects": (),
    "review": ("list", "show"),
    "share": (),
    "skills": ("diff", "list", "show"),
}
"""The commands that only look when they are given no operand, or one of those listed."""
_ONLY_SHOW = {"--dry-run", "--help", "-h", "--list", "--print-hooks"}
_DECIDE = {"--accept", "--reject"}


def changes_learnctl(action: Action, around: Surroundings) -> bool:
    return "learnctl" in action.script and any(
        programs.name_of(word) == "learnctl" and not _is_harmless(words[at + 1 :])
        for effect in effects(action, around)
        if isinstance(effect, Run)
        for words in effect.started
        for at, word in enumerate(words)
        if at == 0 or words[at - 1] == "run"  # as in `uv run`, which guards take for no wrapper
    )


def _is_harmless(arguments: Words) -> bool:
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    if _ONLY_SHOW.intersection(options):
        return True
    operands = [
        word
        for before, word in zip(("", *arguments), arguments, strict=False)
        if not word.startswith("-") and before != "--project"
    ]
    if not operands or operands[0] in _HARMLESS.split():
        return True
    command, *rest = operands
    looks = command in _HARMLESS_WITH and (not rest or rest[0] in _HARMLESS_WITH[command])
    return looks and _DECIDE.isdisjoint(options)
