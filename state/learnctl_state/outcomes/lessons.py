"""Counting the sessions in which a lesson's correction, or a fix's failure, came back.

Rules that this module keeps:

- A session counts once, and only when it is over.
- It is *after* if it was told before the trouble came back, and *before* if it began ahead of the
  first delivery. A later one that was not told is neither.
- A session in which the person contradicted the lesson does not count.
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from math import inf

from learnctl_learning import outcomes
from learnctl_learning.lessons import Lesson
from learnctl_learning.outcomes import WINDOW, Tally
from learnctl_learning.signals.recall import Fix
from learnctl_learning.signals.signal import Signal
from learnctl_protocol.messages.outcomes import Count, Outcome, Verdict
from learnctl_state import evidence, fixes, signals, turns
from learnctl_state.clock import MINUTE
from learnctl_state.lessons import Stored
from learnctl_state.outcomes import follow_ups
from learnctl_state.settings import Settings
from learnctl_state.store import Store

Occasions = dict[str, tuple[float, float | None]]
"""By session: when it began, and when the trouble came back if it did."""


class History:
    """A project's finished sessions, or for `global` everyone's. Each part is read when needed."""

    def __init__(self, store: Store, settings: Settings, project: str) -> None:
        self.store, self.project = store, project
        self._idle = settings.idle_minutes * MINUTE
        self._where = "?1 IS NOT NULL" if project == "global" else "project = ?1"

    @cached_property
    def began(self) -> dict[str, float]:
        return self._finished(self._where)

    @cached_property
    def readable(self) -> dict[str, float]:
        """Those in which the agent did something, and whose turns are still stored."""
        stored = "EXISTS (SELECT 1 FROM steps WHERE id = last_step)"
        return self._finished(f"{self._where} AND {stored} AND (tool_calls OR prompts > 1)")

    @cached_property
    def corrections(self) -> list[tuple[Signal, set[str]]]:
        found = signals.select(self.store, f"{self._where} AND kind = 'correction'", self.project)
        return [(signal, outcomes.subject(signal.summary)) for signal in found]

    @cached_property
    def ran(self) -> dict[str, set[str]]:
        """The sessions that ran each program."""
        sql = (
            f"SELECT program, session FROM successes WHERE {self._where} UNION"
            f" SELECT summary, session FROM signals WHERE {self._where} AND kind = 'failure'"
        )
        found = defaultdict(set)
        for head, session in self.store.db.run(sql, self.project):
            found[head.partition(" ")[0]].add(session)
        return found

    def _finished(self, where: str) -> dict[str, float]:
        now, found = self.store.clock(), turns.sessions(self.store, where, self.project)
        return {each.session: each.first_at for each in found if each.over_at(self._idle) <= now}


def of_lesson(history: History, stored: Stored) -> Outcome:
    store, project, lesson = history.store, stored.project, stored.lesson
    programs = outcomes.programs_named(lesson.line, history.ran)
    sql = "SELECT session, at, came_back_at FROM occasions WHERE project = ? AND item = ?"
    kept: Occasions = {row[0]: row[1:] for row in store.db.run(sql, project, lesson.id)}
    # What came back stays, since a long session may have lost its first turns already.
    found = {s: seen for s, seen in kept.items() if seen[1] or s not in history.readable}
    found = _occasions(history, lesson, programs) | found
    for quote in evidence.of(store, project, lesson, against=True):
        found.pop(quote.session, None)
    told = _told(store, project, lesson.id, "1")
    before, after = _split(found, told, follow_ups.reworded_at(store, stored))
    if told and (counted := {s: found[s] for s in (*before, *after)}) != kept:
        with store.db.transaction():
            store.db.run("DELETE FROM occasions WHERE project = ? AND item = ?", project, lesson.id)
            rows = [(project, lesson.id, session, *seen) for session, seen in counted.items()]
            store.db.run_many("INSERT INTO occasions VALUES (?, ?, ?, ?, ?)", rows)
    outcome = _outcome(_tally(found, before), _tally(found, after), programs, given=bool(told))
    if stored.standing.why_not in ("contradicted", "superseded"):
        outcome.verdict = "contradicted"
    return outcome


def of_fix(history: History, fix: Fix) -> Outcome:
    """A hint comes only once the command has failed, so only the briefing can prevent that."""
    came_back, could_have = fixes.recurrence(history.store, fix)
    found = {s: (history.began[s], came_back.get(s)) for s in could_have if s in history.began}
    told = _told(history.store, fix.project, fix.id, "channel = 'briefing'")
    before, after = _split(found, told, 0)
    programs = {each.commands.program for each in fix.sightings if each.commands}
    return _outcome(_tally(found, before), _tally(found, after), programs, given=bool(told))


def _occasions(history: History, lesson: Lesson, programs: set[str]) -> Occasions:
    quotes = evidence.of(history.store, history.project, lesson)
    cited = {quote.uuid for quote in quotes}
    said = {lesson.text, *(quote.quote for quote in quotes[-WINDOW:] if quote.speaker == "user")}
    subjects = [outcomes.subject(words) for words in said]
    came_back = {
        signal.session: signal.at
        for signal, about in history.corrections
        if signal.uuid in cited or any(outcomes.same_subject(about, each) for each in subjects)
    }
    could_have = set(came_back).union(*(history.ran[program] for program in programs))
    return {
        session: (at, came_back.get(session))
        for session, at in history.readable.items()
        if not programs or session in could_have
    }


def _told(store: Store, project: str, item: str, where: str) -> dict[str, float]:
    sql = f"SELECT session, min(at) FROM deliveries WHERE project = ? AND item = ? AND {where}"
    return dict(store.db.run(f"{sql} GROUP BY session", project, item))


def _split(
    found: Mapping[str, tuple[float, float | None]], told: Mapping[str, float], since: float
) -> tuple[list[str], list[str]]:
    """The latest sessions before and after, in time order."""
    first = min(told.values(), default=inf)
    before, after = [], []
    for session in sorted(found, key=lambda session: found[session][0]):
        began, came_back = found[session]
        if session in told and told[session] < (came_back or inf):
            after += [session] if told[session] >= since else []
        elif began <= first:
            before.append(session)
    return before[-WINDOW:], after[-WINDOW:]


def _tally(found: Mapping[str, tuple[float, float | None]], sessions: list[str]) -> Tally:
    return outcomes.tally(found[session][1] is not None for session in sessions)


def _outcome(before: Tally, after: Tally, programs: set[str], *, given: bool) -> Outcome:
    verdict: Verdict = outcomes.of_lesson(before, after) if given else "not_given"
    if given and not (before.came_back or after.came_back):
        verdict = "nothing_to_count"
    among = f"that ran {' or '.join(sorted(programs))}" if programs else "in which the agent worked"
    return Outcome(verdict, Count(*before), Count(*after), f"sessions {among}")
