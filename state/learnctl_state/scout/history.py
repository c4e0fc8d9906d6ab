"""What earlier sessions add to a lead: its habits, and the passages to show."""

from collections.abc import Mapping, Sequence

from learnctl_learning.excerpts.evidence import Evidence
from learnctl_learning.scout import leads
from learnctl_learning.scout.catalogue import Catalogue
from learnctl_learning.scout.leads import Lead
from learnctl_learning.signals.signal import Kind, Signal
from learnctl_learning.steps.steps import Step
from learnctl_learning.text import fingerprint
from learnctl_state.lessons import remembered
from learnctl_state.scout import asked
from learnctl_state.signals import sightings
from learnctl_state.store import Store
from learnctl_state.transcripts import turns

_HABITS: tuple[Kind, ...] = ("request", "workflow")
_REACH = 120  # steps on either side of a lead


def habits(
    store: Store, project: str, found: Sequence[Signal], skills: Catalogue
) -> tuple[list[Lead], dict[str, int]]:
    """The leads among the habits that `found` adds to, and their sizes for `asked.keep`."""
    worth, sizes = [], {}
    for kind in _HABITS:
        new = {signal.step for signal in found if signal.kind == kind}
        if not new:
            continue
        for group in sightings.recurring(store, project, kind):
            name = fingerprint(kind, group.latest.key)
            if new.isdisjoint(signal.step for signal in group.sightings):
                continue
            if lead := leads.of_habit(group, asked.size(store, project, name), skills):
                worth.append(lead)
                sizes[name] = len(group.sessions)
    return worth, sizes


def requests_behind(
    store: Store, project: str, quotes: Mapping[str, Sequence[Evidence]]
) -> dict[str, Step]:
    """By instinct: the person's message before the one that it last quoted, in this project."""
    found = {}
    for name, last in ((name, each[-1]) for name, each in quotes.items() if each):
        if step := turns.of_record(store, project, last.session, last.uuid):
            earlier = remembered.masked(store, turns.before(store, project, step, _REACH))
            if spoken := [each for each in earlier if each.spoken]:
                found[name] = spoken[-1]
    return found


def openers(store: Store, project: str, steps: Sequence[Step]) -> set[str]:
    """The records of the first messages of these steps' sessions. They need no conversation."""
    first = (turns.first_spoken(store, project, each, 0) for each in {s.session for s in steps})
    return {step.uuid for step in first if step}


def around(store: Store, project: str, mark: int, since: float) -> list[Step]:
    """The steps on either side of one. Empty if it was purged, or is older than `since`."""
    if (step := turns.get(store, mark)) and step.at >= since:
        before = [each for each in turns.before(store, project, step, _REACH) if each.at >= since]
        after = turns.of_session(store, project, step.session, after=mark, limit=_REACH)
        return remembered.masked(store, [*before, step, *after])
    return []
