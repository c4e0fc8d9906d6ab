"""What has become of each fix, and which one answers a failure.

| State     | When                                                       | Reaches the agent |
|-----------|------------------------------------------------------------|-------------------|
| `retired` | The old command has worked since the fix was last seen     | no                |
| `expired` | It was last seen too long ago                              | no                |
| `waiting` | A person must approve it, and has not                      | no                |
| `known`   | Otherwise                                                  | yes               |

Rules that this module keeps:

- A state is computed from times, never stored, so the order in which transcripts were read does
  not matter. Sightings from before the old command last worked do not count.
- An approval is for the very words that the person saw. Later sightings do not inherit it.
- The agent is told the two commands and the date, and nothing of any output.
"""

from collections.abc import Callable, Iterable
from datetime import date
from typing import Literal

from msgspec import Struct

from learnctl_learning.inert import inert_line
from learnctl_learning.lessons.confidence import DAY, EXPIRY_DAYS
from learnctl_learning.mistakes.fixes import FixKey, failure, forms
from learnctl_learning.mistakes.shell import invocations
from learnctl_learning.signals.signal import Commands, Signal, grouped
from learnctl_learning.text import fingerprint

State = Literal["retired", "expired", "waiting", "known"]

SESSIONS_FOR_THE_BRIEFING = 3


class Fix(Struct):
    project: str
    fingerprint: str
    """What is ruled out when the person rejects or forgets it."""
    key: FixKey
    state: State
    sightings: list[Signal]
    """Those that count, oldest first."""
    shown: Signal
    """The sighting that is quoted."""

    @property
    def id(self) -> str:
        return id_of(self.fingerprint)

    @property
    def commands(self) -> Commands:
        assert self.shown.commands
        return self.shown.commands

    @property
    def sessions(self) -> int:
        return len({signal.session for signal in self.sightings})

    @property
    def briefed(self) -> bool:
        return self.state == "known" and self.sessions >= SESSIONS_FOR_THE_BRIEFING

    @property
    def observation(self) -> str:
        """All that an agent is ever told of it."""
        often = f" (seen in {self.sessions} sessions)" if self.sessions > 1 else ""
        return inert_line(f"On {date.fromtimestamp(self.shown.at)}, {self.shown.summary}{often}.")


def judged(
    project: str,
    signals: Iterable[Signal],
    last_worked: Callable[[str, str], float],
    *,
    now: float,
    approved: Callable[[str], str] = lambda fix_id: "",
    strict: bool = False,
) -> list[Fix]:
    """One project's fixes, the most repeated first.

    `last_worked` tells when a program last worked in a given form, or 0. `approved` gives the
    summary that a person approved for a fix, if any. With `strict`, every fix needs that.
    """
    fixes = []
    for group in grouped(signal for signal in signals if signal.kind == "fix"):
        key = FixKey.parse(group.latest.key)
        old = {(s.commands.program, s.commands.old_form) for s in group.sightings if s.commands}
        cured = max(last_worked(*form) for form in old)
        live = [signal for signal in group.sightings if signal.at >= cured]
        mark = mark_of(project, group.latest.key)
        allowed = live
        if key.risk or strict:
            words = approved(id_of(mark))
            wordings = {s.summary for s in group.sightings if words}
            same = {each for each in wordings if inert_line(each) == words}
            allowed = [s for s in group.sightings if s.summary in same]
        state: State = "known" if allowed else "waiting"
        if not live:
            state = "retired"
        elif now - live[-1].at > EXPIRY_DAYS * DAY:
            state = "expired"
        live = live or group.sightings
        fixes.append(Fix(project, mark, key, state, live, (allowed or live)[-1]))
    return sorted(fixes, key=lambda fix: -fix.sessions)


def mark_of(project: str, key: str) -> str:
    return fingerprint("fix", project, key)


def id_of(mark: str) -> str:
    return f"fix-{mark[:8]}"


def answer(fixes: Iterable[Fix], command: str, output: str, *, unguarded: bool) -> Fix | None:
    """The known fix for a failure: the same error, in the same program, and not already tried."""
    failed = failure(command, output)
    if failed is None:
        return None
    tried = forms(invocations(command), failed.culprit, unguarded=unguarded)[1]
    for fix in fixes:
        if (
            fix.state == "known"
            and fix.key.failure == failed.key
            and fix.key.program in ("", failed.culprit.head)
            and not (unguarded and fix.commands.unguarded)
            and (fix.commands.program, fix.commands.new_form) != (failed.culprit.head, tried)
        ):
            return fix
    return None
