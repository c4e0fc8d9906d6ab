"""The lessons that a guard may be made from, and what a model is shown of their history."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Literal, NamedTuple

from learnctl_learning.excerpts.evidence import Evidence
from learnctl_learning.guards.guard import Guard
from learnctl_learning.guards.learning import Rule
from learnctl_learning.shell import roles
from learnctl_learning.shell.commands import outermost
from learnctl_learning.steps.steps import EDITS
from learnctl_learning.text import clip, fingerprint
from learnctl_state.guards import guards
from learnctl_state.guards.past import Past
from learnctl_state.guards.tables import EXAMINED
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import evidence, lessons, repeats
from learnctl_state.lessons.lessons import Stored
from learnctl_state.proposals import proposals
from learnctl_state.proposals.intent import Intent
from learnctl_state.store import Store
from learnctl_state.transcripts import turns

WAITING_LIMIT = 4
_STEPS_BACK = 60


class Candidate(NamedTuple):
    stored: Stored
    how_said: Literal["repeated", "laid down", "mentioned"]

    @property
    def mark(self) -> str:
        """Records that it was examined. A lesson is examined again when its mark changes."""
        times = self.stored.standing.said if self.how_said == "mentioned" else 0
        return fingerprint(self.how_said, str(times), self.stored.lesson.fingerprint)

    @property
    def mark_for_later(self) -> str:
        """Records that a guard for it found no room in review."""
        return fingerprint("later", self.mark)


class AddGuard(Intent, frozen=True, tag="add_guard"):
    guard: Guard

    def stage(self, changes: Changes, project: str) -> None:
        guards.stage(changes, project, self.guard)


def note_examined(store: Store, project: str, marks: list[str]) -> None:
    EXAMINED.put(store.db, sorted({*(EXAMINED.get(store.db, project) or ()), *marks}), project)


def unexamined(store: Store, project: str) -> Iterator[Candidate]:
    """The rules that the model was not asked about yet, or whose guards had to wait for room.

    Those that are still repeated come first, and are asked about once more. The most said follow.
    """
    examined = set(EXAMINED.get(store.db, project) or ())
    free = room(store, project)
    repeated = repeats.still_repeated(store, project)
    laid_down = {each.lesson.id for each in lessons.laid_down(store, project)}
    found = [Candidate(each, "repeated") for each in repeated]
    found += [
        Candidate(each, "laid down" if each.lesson.id in laid_down else "mentioned")
        for each in lessons.most_said(store, [project])
        if not each.standing.unheeded
    ]
    for each in found:
        if each.mark in examined or each.stored.standing.why_not:
            continue
        if each.mark_for_later not in examined:
            yield each
        elif free > 0:
            free -= 1
            yield each


def proposed_before(store: Store, project: str) -> list[Guard]:
    """The learned guards that are kept, wait for review, or were decided on there."""
    intents = (each.intent for each in proposals.offered(store, [project]))
    kept = [each.guard for each in guards.listed(store, [project]) if each.guard.lesson]
    return kept + [each.guard for each in intents if isinstance(each, AddGuard)]


def mark_applied(guard: Guard) -> str:
    """Records that a guard for its rule came into force unreviewed."""
    return fingerprint("applied", guard.lesson_version)


def follows_one_applied(store: Store, project: str, guard: Guard) -> bool:
    return mark_applied(guard) in (EXAMINED.get(store.db, project) or ())


def room(store: Store, project: str) -> int:
    """How many more learned guards may wait for review in a project."""
    waiting = proposals.waiting(store, [project])
    return WAITING_LIMIT - sum(isinstance(each.latest.intent, AddGuard) for each in waiting)


def withdraw_outdated(store: Store, project: str) -> None:
    """Take out of review the guards whose lessons have changed or gone."""
    for proposal in proposals.queued(store, [project]):
        if isinstance(intent := proposal.latest.intent, AddGuard):
            kept = guards.Kept(project, intent.guard.name, intent.guard, Path())
            if guards.why_not(store, kept, project):
                proposals.move(store, proposal, "withdrawn")


def rule_of(store: Store, stored: Stored) -> Rule:
    said = _said(store, stored)
    return Rule(stored.lesson, said, [_calls_before(store, stored.project, each) for each in said])


def habits(past: Past) -> str:
    """The branches, commands and folders that the agent has used most, for the model to name."""
    branches, programs, folders = Counter[str](), Counter[str](), Counter[str]()
    for step, around in (call for calls in past.sessions.values() for call in calls):
        branches.update(filter(None, [step.branch]))
        if step.tool == "Bash":
            working = (c for c in outermost(step.text) if not (roles.is_idle(c) or roles.looks(c)))
            programs.update({" ".join(roles.head(each)) for each in working})
        if step.tool in EDITS:
            for where in around.locate(posixpath.join(step.cwd, step.text)):
                *above, name = where.path.split("/")
                suffix = ".".join(name.split(".")[1:][-2:])
                kind = f"**/*.{suffix}" if above and suffix else name
                folders["/".join([*above[:2], kind])] += 1
    parts = ("Branches", branches, 5), ("Commands", programs, 50), ("Files edited", folders, 30)
    return "\n".join(
        f"{title}: "
        + ", ".join(clip(each, 60) for each in sorted(found, key=lambda k: (-found[k], k))[:limit])
        for title, found, limit in parts
    )


def _said(store: Store, stored: Stored) -> list[Evidence]:
    """The person's own words for a lesson. An imported one has none."""
    quotes = evidence.of(store, stored.project, stored.lesson)
    return sorted((each for each in quotes if each.speaker == "user"), key=lambda each: each.at)


def _calls_before(store: Store, project: str, said: Evidence) -> list[str]:
    step = turns.of_record(store, project, said.session, said.uuid)
    earlier = reversed(turns.before(store, project, step, _STEPS_BACK)) if step else ()
    turn = [*takewhile(lambda each: not each.spoken, earlier)][::-1]
    return [
        f"{each.tool} {each.text}" for each in turn if each.tool == "Bash" or each.tool in EDITS
    ]
