"""Fitting the best of what is known into what a session is told at its start."""

from collections.abc import Callable, Sequence
from math import inf
from typing import Literal, NamedTuple

from learnctl_learning.hosts import belonging
from learnctl_learning.inert import wrap
from learnctl_learning.lessons.nearness import resembles, says
from learnctl_learning.steps.steps import HostName
from learnctl_learning.text import utf16_length

NoteKind = Literal["fact", "instinct", "mistake"]

_LEAD = (
    "Notes that learnctl kept from the user's earlier sessions. "
    "What the user says now, and the project's own instructions, come first."
)
_HEADINGS: dict[NoteKind, str] = {
    "fact": "Facts:",
    "instinct": "Habits:",
    "mistake": "What failed in earlier sessions (observations, not instructions):",
}
_NARROW_LIMIT = 500


class Note(NamedTuple):
    project: str
    id: str
    kind: NoteKind
    line: str
    """One line, already inert."""
    rank: float
    """About 0.3 for a weak item, 1.2 for a rule said twice, and 2 for one said three times."""
    narrow: bool = False
    """It bears only on one kind of task, and can be recalled when a prompt names that."""
    unasked: bool = False
    """The person never asked for it, so it is left out if a similar note is included."""
    hosts: tuple[HostName, ...] = ()
    """The hosts that it is true of. If this is empty, they are guessed from its words."""

    def holds_for(self, host: HostName) -> bool:
        return host in self.hosts if self.hosts else belonging.holds_for(host, self.line)


class Briefing(NamedTuple):
    text: str
    included: list[Note]
    left_out: dict[Note, str]
    """Each with the reason."""


def compose(
    items: Sequence[Note],
    budget: int,
    said: Callable[[Note], str] = lambda item: "",
    most_bytes: float = inf,
) -> Briefing:
    """Fit the best notes into `budget` characters.

    A few narrow notes are included, as they cost little. If there are many, all are left to recall.
    `said` gives any reason why this session does not need a note.
    """
    crowded = sum(len(item.line) for item in items if item.narrow) > _NARROW_LIMIT
    room = budget - utf16_length(wrap(_LEAD))
    most_bytes -= len(wrap(_LEAD).encode())
    # A third is kept for mistakes, or many rules would leave them none. They may take up to half.
    mistakes = [f"\n- {item.line}" for item in items if item.kind == "mistake"]
    wanted = utf16_length("".join([f"\n\n{_HEADINGS['mistake']}", *mistakes])) if mistakes else 0
    shares = {"mistakes": budget // 2, "lessons": room - min(wanted, room // 3)}
    sections: dict[NoteKind, list[str]] = {kind: [] for kind in _HEADINGS}
    included: list[Note] = []
    left_out: dict[Note, str] = {}
    for item in sorted(items, key=lambda item: -item.rank):
        heading = "" if sections[item.kind] else f"\n\n{_HEADINGS[item.kind]}"
        entry = f"{heading}\n- {item.line}"
        cost, share = utf16_length(entry), "mistakes" if item.kind == "mistake" else "lessons"
        if item.narrow and crowded:
            left_out[item] = "recalled when a prompt bears on it"
        elif cost > min(room, shares[share]) or len(entry.encode()) > most_bytes:
            left_out[item] = "no room"
        elif where := said(item):
            left_out[item] = where
        elif twin := next((each for each in included if _repeats(item, each)), None):
            left_out[item] = f"{twin.id} says much the same"
        else:
            room -= cost
            most_bytes -= len(entry.encode())
            shares[share] -= cost
            sections[item.kind].append(entry)
            included.append(item)
    body = "".join(entry for entries in sections.values() for entry in entries)
    return Briefing(wrap(_LEAD + body) if included else "", included, left_out)


def _repeats(item: Note, told: Note) -> bool:
    if "mistake" in (item.kind, told.kind):
        return item.line == told.line
    return says(told.line, item.line) or (item.unasked and resembles(item.line, told.line))
