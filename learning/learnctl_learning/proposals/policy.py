"""Who decides: the one table that every change goes through."""

from typing import Literal

Autonomy = Literal["strict", "assisted", "full"]
ChangeKind = Literal[
    "lesson",  # a fact or instinct starts to reach the agent
    "skill",  # a new or improved skill, command or agent
    "cleanup",  # proven lossless
    "instruction",  # what CLAUDE.md or a rule tells the agent
    "judgement",  # only a person can say: a draft, a contradiction, a conflict, a revert
]

_DIRECT: dict[ChangeKind, tuple[Autonomy, ...]] = {
    "lesson": ("assisted", "full"),
    "skill": ("full",),
    "cleanup": ("strict", "assisted", "full"),
    "instruction": ("full",),
    "judgement": (),
}


def applies_directly(
    kind: ChangeKind, autonomy: Autonomy, *, allow_instruction_edits: bool
) -> bool:
    """What is in doubt, such as what does not rest on the person's words, never gets this far."""
    if kind == "instruction" and not allow_instruction_edits:
        return False
    return autonomy in _DIRECT[kind]
