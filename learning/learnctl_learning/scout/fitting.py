"""The second look: a draft beside the whole text of the skill that it seems to belong to."""

from typing import Literal

from msgspec import Struct

from learnctl_learning import prompts
from learnctl_learning.excerpts.excerpt import fence
from learnctl_learning.scout import ideas
from learnctl_learning.scout.catalogue import full_text
from learnctl_learning.scout.ideas import Creation, Idea

SYSTEM = prompts.load(__package__, "fitting", "additions")


class FitReply(Struct):
    verdict: Literal["covered", "extends", "unrelated"]
    title: str
    text: str
    supersedes: str


def prompt(draft: Idea, skill: str, text: str) -> str:
    return f"{full_text(skill, text)}\n\n{fence('draft', draft.text)}\n\nGive your verdict."


def check(reply: FitReply, draft: Idea, skill: str) -> Idea | None:
    """What is left of the draft. Raises ValueError for an update that cannot be used."""
    if reply.verdict == "covered":
        return None
    if reply.verdict == "unrelated":
        return draft if isinstance(draft, Creation) else None
    description = "" if isinstance(draft, Creation) else draft.description
    fitted = ideas.update(
        draft.basis, skill, reply.title, reply.text, reply.supersedes, description
    )
    if fitted is None:
        raise ValueError(f"The addition to {skill} is empty or too long.")
    return fitted
