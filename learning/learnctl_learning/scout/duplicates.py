"""Whether something new is a near-duplicate: by name, which code sees, and by meaning."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from msgspec import Struct

from learnctl_learning import prompts
from learnctl_learning.excerpts.excerpt import fence
from learnctl_learning.scout.catalogue import Catalogue
from learnctl_learning.scout.ideas import Creation
from learnctl_learning.skills.authoring import Kind, valid_name
from learnctl_learning.text import fold, terms

SYSTEM = prompts.load(__package__, "duplicates")
LISTING_LIMIT = 40_000  # new skills are rare, so this check can afford a whole library

Twins = dict[str, str]
"""By draft, the skill that it seems to duplicate, or "" if it is one that was offered before."""


class DuplicateReply(Struct):
    draft: str
    of: str


class DuplicatesReply(Struct):
    duplicates: list[DuplicateReply]


def named_apart(drafts: Sequence[Creation], skills: Catalogue) -> list[Creation]:
    """Add its kind to the name of a draft whose name is taken by another kind."""
    apart: dict[str, Creation] = {}
    for draft in drafts:
        name, rivals = draft.name, skills.rivals(draft.kind)
        others = set(get_args(Kind)) - {draft.kind}
        if (
            name in apart
            or (skills.find(name) and not rivals.find(name))
            or any(_was_offered(kind, name, skills) for kind in others)
        ):
            name = valid_name(f"{name[:56]}-{draft.kind}")
        apart.setdefault(name, replace(draft, name=name))
    return list(apart.values())


def by_name(drafts: Sequence[Creation], skills: Catalogue) -> Twins:
    """Names are alike if they have the same words, whatever their order, number or plugin."""
    twins = {}
    for draft in drafts:
        wanted, rivals = _stems(draft.name), skills.rivals(draft.kind)
        alike = [e for e in rivals.entries if wanted in map(_stems, (e.name, *e.aliases))]
        if entry := rivals.find(draft.name) or (alike[0] if wanted and alike else None):
            twins[draft.name] = entry.name
        elif _was_offered(draft.kind, draft.name, skills):
            twins[draft.name] = ""
    return twins


def prompt(drafts: Sequence[Creation], skills: Catalogue) -> str:
    shown = "\n".join(fence("draft", f"name: {d.name} ({d.kind})\n{d.text}") for d in drafts)
    return f"{skills.render(shown, {}, LISTING_LIMIT)}\n\n{shown}\n\nList the duplicates, if any."


def check(reply: DuplicatesReply, drafts: Sequence[Creation], skills: Catalogue) -> Twins:
    named = {fold(item.draft): item.of for item in reply.duplicates}
    twins = {}
    for draft in drafts:
        if not (other := named.get(draft.name)):
            continue
        if entry := skills.rivals(draft.kind).find(other):
            twins[draft.name] = entry.name
        elif _was_offered(draft.kind, other, skills):
            twins[draft.name] = ""
    return twins


def offer(kind: str, name: str) -> str:
    """How the title of a proposal for something new begins."""
    return f"New {kind} {name}: "


def _was_offered(kind: str, name: str, skills: Catalogue) -> bool:
    return any(title.startswith(offer(kind, name)) for title in skills.offered)


def _stems(name: str) -> set[str]:
    return {re.sub(r"(?<=...)(?:ing|s)$", "", word) for word in terms(name) if not word.isdigit()}
