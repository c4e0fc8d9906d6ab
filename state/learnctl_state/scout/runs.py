"""All that one skill's runs show: what the person said around them, and what keeps happening."""

from collections.abc import Iterator

from learnctl_learning.scout import leads
from learnctl_learning.scout.catalogue import Entry
from learnctl_learning.scout.departures import departures
from learnctl_learning.scout.leads import Lead
from learnctl_learning.signals.signal import SESSIONS_FOR_A_HABIT, grouped
from learnctl_learning.steps.steps import Step
from learnctl_learning.text import count, fingerprint
from learnctl_state.lessons import remembered
from learnctl_state.scout import asked
from learnctl_state.signals import sightings
from learnctl_state.store import Store
from learnctl_state.transcripts import turns

_RUNS = 60
# How many sessions must show each kind of lead. One failed call is no reason to change a skill.
_LEAST = {"departure": SESSIONS_FOR_A_HABIT, "failure": 2, "remarks": SESSIONS_FOR_A_HABIT}
_MESSAGES_AFTER = 3
_LONGEST_MESSAGE = 600


class Runs:
    """A skill's runs in one project, since a time."""

    def __init__(self, store: Store, project: str, entry: Entry, since: float) -> None:
        self._store, self._project, self._since = store, project, since
        self.name, self._names = entry.name, [entry.name, *entry.aliases]
        found = turns.latest_uses(store, project, self._names, _RUNS)
        self._starts = sorted((s for s in found if s.at >= since), key=lambda step: -step.at)
        self.sessions = len({step.session for step in self._starts})

    @property
    def summary(self) -> str:
        runs = count(len(self._starts), "time")
        return f"{self.name} has run {runs} here, in {count(self.sessions, 'session')}."

    def talk(self, room: int) -> list[Step]:
        """The latest runs' starts with the person's messages around them, in `room` bytes."""
        found: list[Step] = []
        for start in self._starts:
            before = (
                None if start.spoken else turns.message_before(self._store, self._project, start)
            )
            said = [*filter(None, [before]), *self._after(start)]
            steps = [start, *(step for step in said if len(step.text) <= _LONGEST_MESSAGE)]
            room -= sum(len(step.text.encode()) for step in steps if step not in found)
            if room < 0:
                break
            found += steps
        return remembered.masked(self._store, found)

    def leads(self, text: str, *, waiting: bool) -> dict[str, tuple[Lead, int]]:
        """What has grown since the model was last asked, each with its size, by fingerprint.

        While a change to the skill is `waiting`, any new run may be a reason to revise it.
        """
        found = {}
        for parts, lead, size in self._counted(text):
            mark = fingerprint(self.name, *parts)
            asked_at = asked.size(self._store, self._project, mark)
            may_revise = waiting and parts == ("remarks",) and size > asked_at
            if may_revise or (leads.has_grown(size, asked_at) and size >= _LEAST[parts[0]]):
                found[mark] = lead, size
        return found

    def _counted(self, text: str) -> Iterator[tuple[tuple[str, ...], Lead, int]]:
        calls = turns.commands_under(self._store, self._project, self._names, self._since)
        for each in departures(text, calls):
            yield (
                ("departure", each.step, each.word),
                leads.of_departure(each, self.name),
                len(each.calls),
            )

        cured = sightings.cures_under(self._store, self._project, self._names, self._since)
        for group in grouped(cured):
            size = len(group.sessions)
            why = f"In {size} sessions this happened while {self.name} ran: {group.latest.summary}"
            yield (
                ("failure", group.latest.key),
                Lead(why, leads.last_of_sessions(group.sightings), self.name),
                size,
            )

        remarked = len({start.session for start in self._starts if self._after(start)})
        why = (
            f"The person spoke after {self.name} in {count(remarked, 'session')}. See what recurs."
        )
        yield ("remarks",), Lead(why, [], self.name), remarked

    def _after(self, start: Step) -> list[Step]:
        said = turns.of_session(
            self._store,
            self._project,
            start.session,
            after=start.id,
            limit=_MESSAGES_AFTER,
            words_only=True,
        )
        return [step for step in said if step.kind != "command"]
