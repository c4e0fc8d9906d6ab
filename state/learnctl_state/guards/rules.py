"""The lessons that a guard may be made from."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from learnctl_learning.guards.guard import Guard
from learnctl_learning.guards.learning import Rule
from learnctl_learning.transcripts.evidence import Evidence
from learnctl_learning.transcripts.steps import Step
from learnctl_state.guards import guards
from learnctl_state.guards.tables import EXAMINED
from learnctl_state.history.changes import Changes
from learnctl_state.history.effects import Bookkeeping
from learnctl_state.lessons import evidence, lessons
from learnctl_state.lessons.lessons import Stored
from learnctl_state.review.intent import Intent
from learnctl_state.signals import sightings
from learnctl_state.store import Store
from learnctl_state.transcripts import turns

_STEPS_BACK = 60


class AddGuard(Intent, frozen=True, tag="add_guard"):
    guard: Guard

    def stage(self, changes: Changes, project: str) -> None:
        guards.stage(changes, project, self.guard)


@dataclass(frozen=True)
class Examined(Bookkeeping):
    project: str
    fingerprints: list[str]

    def apply(self, store: Store) -> None:
        earlier = EXAMINED.get(store.db, self.project) or []
        EXAMINED.put(store.db, [*earlier, *self.fingerprints], self.project)


def unexamined(store: Store, project: str) -> Iterator[tuple[Stored, list[Evidence]]]:
    """Each with the person's own words for it. An imported lesson has none."""
    examined = set(EXAMINED.get(store.db, project) or ())
    for stored in lessons.laid_down(store, project):
        if stored.lesson.fingerprint not in examined:
            quotes = evidence.of(store, project, stored.lesson)
            if said := [each for each in quotes if each.speaker == "user"]:
                yield stored, said


def rule_of(store: Store, stored: Stored, said: list[Evidence]) -> Rule:
    objected_to = [step for each in said for step in _objected_to(store, stored.project, each)]
    return Rule(stored.lesson, said[0].at, objected_to)


def _objected_to(store: Store, project: str, said: Evidence) -> list[Step]:
    step = next((s for s in turns.messages_of(store, said.session) if s.uuid == said.uuid), None)
    if step is None or not sightings.is_correction(store, step.id):
        return []
    earlier = reversed(turns.before(store, project, step, _STEPS_BACK))
    return [each for each in takewhile(lambda s: not s.spoken, earlier) if each.tool][::-1]
