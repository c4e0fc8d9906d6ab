"""Short sessions, written as lists of steps."""

from itertools import count

from learnctl_learning.signals.detector import Trail, detect, noteworthy
from learnctl_learning.steps.steps import Step

START = 1_780_000_000.0
_uuids = count()


def step(kind, text="", **fields):
    return Step(f"u{next(_uuids)}", "", 0.0, kind, text, **fields)


def ok(command, **fields):
    return step("tool", command, tool="Bash", outcome="ok", **fields)


def failed(command, error, outcome="error", **fields):
    output = f"Exit code 1\n{error}" if outcome == "error" else error
    return step("tool", command, tool="Bash", outcome=outcome, output=output, **fields)


def edit():
    return step("tool", "app.py", tool="Edit", outcome="ok")


def session(*steps, day=0):
    for index, each in enumerate(steps):
        each.session, each.at = f"day-{day}", START + day * 86400 + index
    return list(steps)


def seen(kind, *steps):
    return [signal for signal in detect(Trail(), session(*steps)) if signal.kind == kind]


def reported(kind, *sessions):
    """Summaries with their numbers of sessions, for sessions on consecutive days."""
    signals = [
        signal
        for day, steps in enumerate(sessions)
        for signal in detect(Trail(), session(*steps, day=day))
    ]
    groups = [group for group in noteworthy(signals) if group.latest.kind == kind]
    return [(group.latest.summary, len(group.sessions)) for group in groups]
