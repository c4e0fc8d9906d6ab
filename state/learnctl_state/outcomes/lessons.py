"""Counting the sessions in which a lesson's correction, or a mistake, came back.

Rules that this module keeps:

- A session counts once, and only when it is over.
- It is *after* if it was told before the trouble came back, and *before* if it began ahead of the
  first delivery. A later one that was not told is neither.
- A session in which the person contradicted the lesson does not count.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from math import inf
from typing import NamedTuple

from learnctl_learning.items import ItemId
from learnctl_learning.lessons.lesson import RETIRED, Lesson
from learnctl_learning.mistakes.mistake import Mistake
from learnctl_learning.outcomes import verdicts
from learnctl_learning.outcomes.verdicts import WINDOW
from learnctl_learning.signals.signal import Signal
from learnctl_protocol.messages.outcomes import Count, Outcome, Verdict
from learnctl_state.clock import DAY, MINUTE
from learnctl_state.lessons import deliveries, evidence, lessons
from learnctl_state.lessons.lessons import Stored
from learnctl_state.mistakes import failures
from learnctl_state.outcomes import follow_ups
from learnctl_state.settings import Settings
from learnctl_state.signals import sightings
from learnctl_state.store import Store
from learnctl_state.transcripts import turns

_OVERTURNED_DAYS = 30

Occasions = dict[str, tuple[float, float | None]]
"""By session: when it began, and when the trouble came back if it did."""


class History:
    """A project's finished sessions, or for `global` everyone's. Make it in a thread."""

    def __init__(self, store: Store, settings: Settings, project: str) -> None:
        self.store, self.project = store, project
        self.began: dict[str, float] = {}
        self.readable: dict[str, float] = {}
        """Those in which the agent did something, and whose turns are still stored."""
        self.corrections: dict[str, Signal] = {}
        """By record."""
        self.subjects: dict[frozenset[str], list[Signal]] = defaultdict(list)
        self.subjects_with: dict[str, set[frozenset[str]]] = defaultdict(set)
        """By term."""
        self.ran: dict[str, set[str]] = defaultdict(set)
        """The sessions that ran each program."""
        self._that_ran: dict[frozenset[str], list[str]] = {}
        now = store.clock()  # a session that is not over by now is left for the next time
        for each in turns.projects(store) if project == "global" else [project]:
            self._read(each, settings.idle_minutes * MINUTE, now)
        self.readable = dict(sorted(self.readable.items(), key=lambda each: each[1]))

    def has_run(self, session: str, programs: set[str]) -> bool:
        """Whether a session ran one of these programs. True if none are named."""
        return not programs or any(session in self.ran[program] for program in programs)

    def that_ran(self, programs: set[str]) -> list[str]:
        """The readable sessions that ran one of these programs, in time order."""
        if (key := frozenset(programs)) not in self._that_ran:
            self._that_ran[key] = [each for each in self.readable if self.has_run(each, programs)]
        return self._that_ran[key]

    def _read(self, project: str, idle: float, now: float) -> None:
        store = self.store
        readable = turns.with_stored_work(store, project)
        for each in turns.sessions_of(store, project):
            if each.over_at(idle) <= now:
                self.began[each.session] = each.first_at
                if each.session in readable:
                    self.readable[each.session] = each.first_at
        for head, session in failures.sessions_by_program(store, project):
            self.ran[head.partition(" ")[0]].add(session)
        for signal in sightings.corrections(store, project):
            about = frozenset(verdicts.subject(signal.summary))
            self.corrections[signal.uuid] = signal
            self.subjects[about].append(signal)
            for term in about:
                self.subjects_with[term].add(about)


class _Counted(NamedTuple):
    found: Occasions
    before: list[str]
    after: list[str]
    programs: set[str]
    given: bool


def of_lesson(history: History, stored: Stored) -> Outcome:
    outcome = _outcome(_count(history, stored))
    if stored.standing.why_not in ("contradicted", "superseded"):
        outcome.verdict = "contradicted"
    return outcome


def keep_counted(history: History, stored: Stored) -> None:
    db, counted = history.store.db, _count(history, stored)
    now = {session: counted.found[session] for session in counted.before + counted.after}
    if counted.given and now != _kept(history.store, stored.item):
        with db.transaction():
            db.run("DELETE FROM occasions WHERE project = ? AND item = ?", *stored.item)
            rows = [(*stored.item, session, *seen) for session, seen in now.items()]
            db.run_many("INSERT INTO occasions VALUES (?, ?, ?, ?, ?)", rows)


def _kept(store: Store, item: ItemId) -> Occasions:
    sql = "SELECT session, at, came_back_at FROM occasions WHERE project = ? AND item = ?"
    return {session: (at, came_back) for session, at, came_back in store.db.run(sql, *item)}


def _count(history: History, stored: Stored) -> _Counted:
    """What was counted for the lessons that it was merged or moved from counts for it too."""
    store, project, lesson = history.store, stored.project, stored.lesson
    programs = verdicts.programs_named(lesson.line, history.ran)
    owners = evidence.owners(project, lesson)
    each_kept = [_kept(store, owner) for owner in owners]
    told = deliveries.first_told(store, owners)
    against = {quote.session for quote in evidence.of(store, project, lesson, against=True)}
    notable = against.union(told, *each_kept)
    first = min(told.values(), default=inf)
    # What came back stays, since a long session may have lost its first turns already.
    found = _occasions(history, lesson, programs, notable, first) | {
        session: seen
        for kept in reversed(each_kept)
        for session, seen in kept.items()
        if seen[1] or session not in history.readable
    }
    for session in against:
        found.pop(session, None)
    before, after = _split(found, told, follow_ups.reworded_at(store, stored))
    return _Counted(found, before, after, programs, given=bool(told))


def overturned_by(store: Store, stored: Stored) -> Stored | None:
    """The lesson that replaced this one. A lesson that it was merged into does not count."""
    project, lesson = stored.project, stored.lesson
    heir = lessons.get(store, project, lesson.superseded_by)
    return None if heir and stored.item in evidence.owners(project, heir.lesson) else heir


def followed(store: Store, project: str) -> Iterator[Stored]:
    """The lessons in use that were ever delivered, and for a while those that were overturned."""
    for item in deliveries.sessions_by_item(store, project):
        stored = lessons.get(store, project, item)
        if stored and (stored.lesson.status not in RETIRED or _was_just_overturned(store, stored)):
            yield stored


def of_mistake(history: History, mistake: Mistake) -> Outcome:
    """Count against the briefing only. A hint comes after the failure, too late to prevent it."""
    came_back = {each.session: each.at for each in reversed(mistake.failures)}
    programs = {each.program for each in mistake.failures if each.program and each.tool == "Bash"}
    could_have = set(came_back).union(*(history.ran[each] for each in programs))
    if mistake.example.cause == "no_program" or not programs:
        # A session that heeds the warning runs none of these programs, so every session counts.
        could_have, programs = could_have | set(history.readable), set()
    found = {s: (history.began[s], came_back.get(s)) for s in could_have if s in history.began}
    told = deliveries.first_told(history.store, [ItemId(mistake.project, mistake.id)], "briefing")
    before, after = _split(found, told, 0)
    return _outcome(_Counted(found, before, after, programs, given=bool(told)))


def _was_just_overturned(store: Store, stored: Stored) -> bool:
    last = max(deliveries.first_told(store, [stored.item]).values(), default=0)
    return last > store.clock() - _OVERTURNED_DAYS * DAY and bool(overturned_by(store, stored))


def _occasions(
    history: History, lesson: Lesson, programs: set[str], notable: set[str], first: float
) -> Occasions:
    """The sessions in which the trouble could have come back, and when it did.

    Besides the `notable` sessions, only the last few that began by `first` are counted.
    """
    quotes = evidence.of(history.store, history.project, lesson)
    cited = {quote.uuid for quote in quotes}
    said = {lesson.text, *(quote.quote for quote in quotes[-WINDOW:] if quote.speaker == "user")}
    alike = {
        about
        for subject in map(verdicts.subject, said)
        for about in set().union(*(history.subjects_with.get(term, ()) for term in subject))
        if verdicts.same_subject(about, subject)
    }
    signals = [history.corrections[uuid] for uuid in cited & history.corrections.keys()]
    signals += [signal for about in alike for signal in history.subjects[about]]
    came_back = {each.session: each.at for each in sorted(signals, key=lambda each: each.step)}
    for quote in quotes:  # having to say it is the trouble, whether or not it reads as a correction
        if quote.speaker == "user" and not quote.uuid.startswith(evidence.NO_RECORD):
            came_back.setdefault(quote.session, quote.at)
    ran = history.that_ran(programs)
    end = bisect_right(ran, first, key=history.readable.__getitem__)
    latest = islice((ran[i] for i in reversed(range(end)) if ran[i] not in notable), WINDOW)
    could_have = {*latest, *came_back, *(s for s in notable if history.has_run(s, programs))}
    sessions = sorted(could_have & history.readable.keys())
    return {session: (history.readable[session], came_back.get(session)) for session in sessions}


def _split(found: Occasions, told: dict[str, float], since: float) -> tuple[list[str], list[str]]:
    """The latest sessions before and after, in time order."""
    first = min(told.values(), default=inf)
    before, after = [], []
    for session in sorted(found, key=lambda session: found[session][0]):
        began, came_back = found[session]
        if session in told and told[session] < (came_back or inf):
            if told[session] >= since:
                after.append(session)
        elif began <= first:
            before.append(session)
    return before[-WINDOW:], after[-WINDOW:]


def _outcome(counted: _Counted) -> Outcome:
    before, after = (
        verdicts.recurrence(counted.found[session][1] is not None for session in sessions)
        for sessions in (counted.before, counted.after)
    )
    verdict: Verdict = verdicts.of_lesson(before, after) if counted.given else "not_given"
    if counted.given and not (before.came_back or after.came_back):
        verdict = "nothing_to_count"
    programs = " or ".join(sorted(counted.programs))
    among = f"that ran {programs}" if programs else "in which the agent worked"
    return Outcome(verdict, Count(*before), Count(*after), f"sessions {among}")
