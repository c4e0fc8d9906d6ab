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

DIRECT: dict[ChangeKind, tuple[Autonomy, ...]] = {
    "lesson": ("assisted", "full"),
    "skill": ("full",),
    "cleanup": ("strict", "assisted", "full"),
    "instruction": ("full",),
    "judgement": (),
}
"""The autonomies at which each kind skips review. An instruction also has to be allowed to."""
