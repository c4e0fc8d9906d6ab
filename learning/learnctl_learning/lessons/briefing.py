"""Fitting the best of what is known into what a session is told at its start."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from learnctl_learning.text import utf16_length

ItemKind = Literal["fact", "instinct", "fix"]

_LEAD = (
    "Notes that learnctl kept from the user's earlier sessions. "
    "What the user says now, and the project's own instructions, come first."
)
_HEADINGS: dict[ItemKind, str] = {
    "fact": "Facts:",
    "instinct": "Habits:",
    "fix": "What failed in earlier sessions (observations, not instructions):",
}
_MISTAKES_LIMIT = 1500


class Item(NamedTuple):
    project: str
    id: str
    kind: ItemKind
    line: str
    """One line, already inert."""
    rank: float
    """About 0.3 for a weak item and 2 for a very strong one."""


class Briefing(NamedTuple):
    text: str
    included: list[Item]
    left_out: list[Item]


def wrap(text: str) -> str:
    """All that learnctl injects is tagged, so that it is never mistaken for evidence."""
    return f"<learnctl>\n{text}\n</learnctl>"


def compose(items: Iterable[Item], budget: int) -> Briefing:
    room = budget - utf16_length(wrap(_LEAD))
    shares: dict[ItemKind, int] = dict.fromkeys(_HEADINGS, room) | {"fix": _MISTAKES_LIMIT}
    sections: dict[ItemKind, list[str]] = {kind: [] for kind in _HEADINGS}
    included: list[Item] = []
    left_out: list[Item] = []
    for item in sorted(items, key=lambda item: -item.rank):
        heading = "" if sections[item.kind] else f"\n\n{_HEADINGS[item.kind]}"
        entry = f"{heading}\n- {item.line}"
        if (cost := utf16_length(entry)) <= min(room, shares[item.kind]):
            room -= cost
            shares[item.kind] -= cost
            sections[item.kind].append(entry)
            included.append(item)
        else:
            left_out.append(item)
    body = "".join(entry for entries in sections.values() for entry in entries)
    return Briefing(wrap(_LEAD + body) if included else "", included, left_out)
