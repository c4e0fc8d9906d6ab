"""One sighting of something worth noticing, and the groups that sightings form."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from learnctl_learning.steps.steps import Step

Kind = Literal["correction", "fix", "workflow", "preference", "request"]
"""These are stored. A `fix` is a cure: a changed command that got past a failure."""

SESSIONS_FOR_A_HABIT = 3
HABITS: frozenset[Kind] = frozenset({"workflow", "preference", "request"})
"""Every sighting of these is kept, but they are signals only once they recur."""


class Signal(Struct, gc=False):
    kind: Kind
    session: str
    step: int
    uuid: str
    at: float
    key: str
    """Equal for sightings of the same thing."""
    summary: str
    skill: str = ""
    """The skill that was running, or that ran just before the person spoke."""
    context: str = ""
    """What the agent had just done (correction), or the person's own words (request)."""
    weight: float = 1.0


def sighting(kind: Kind, step: Step, key: str, summary: str, context: str = "") -> Signal:
    return Signal(
        kind, step.session, step.id, step.uuid, step.at, key, summary, step.skill, context
    )


class Group(Struct):
    """The sightings of one thing, oldest first."""

    sightings: list[Signal]

    @property
    def latest(self) -> Signal:
        return self.sightings[-1]

    @property
    def sessions(self) -> set[str]:
        return {signal.session for signal in self.sightings}


def grouped(signals: Iterable[Signal]) -> list[Group]:
    """Group by kind and key: the most repeated first, then the clearest, then the newest."""
    groups: dict[tuple[str, str], list[Signal]] = {}
    for signal in sorted(signals, key=lambda signal: (signal.at, signal.uuid)):
        groups.setdefault((signal.kind, signal.key), []).append(signal)
    return sorted(
        map(Group, groups.values()),
        key=lambda group: (-len(group.sessions), -group.latest.weight, -group.latest.at),
    )
