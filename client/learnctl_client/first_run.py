"""Having the model read the person's whole history, for `install` and `run-now --history`."""

import os
import time
from collections.abc import Iterator
from math import inf

from learnctl_client.connection import ask
from learnctl_client.output import say
from learnctl_client.reporting import wording
from learnctl_learning.text import count
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.lessons import HistoryOffer, Lessons
from learnctl_protocol.messages.runs import RunNow, RunResult

_SHOWN = 5


def cost(offer: HistoryOffer) -> str:
    what = (
        f"Reading all {count(offer.messages, 'message')} that you have typed takes up to"
        f" {count(offer.calls, 'model call')}"
    )
    if not offer.most_usd:
        return f"{what}, at no cost."
    return f"{what} and costs at most ${offer.most_usd:.2f}, within ${offer.daily_usd:.2f} a day."


def read(offer: HistoryOffer, seconds: float = inf) -> Iterator[RunResult]:
    """Run `observe` until all is read, a limit is reached, or no time is left to start a run."""
    deadline = time.monotonic() + seconds
    for project in offer.projects:
        more = True
        while more and time.monotonic() < deadline:
            (run,) = ask(RunNow(Scope(os.getcwd(), project), "observe", force=True)).runs
            yield run
            if run.outcome != "done" and run.reason != "nothing_new":
                return
            more = run.more


def show_most_said() -> None:
    found = ask(Lessons(Scope(os.getcwd(), all=True))).lessons
    repeated = sorted((each for each in found if each.said_in > 1), key=lambda each: -each.said_in)
    if not repeated:
        say("It has found no rule that you had to repeat.")
        return
    say("What you repeat most", "bold")
    several = len({each.project for each in repeated}) > 1
    for each in repeated[:_SHOWN]:
        text = wording.lesson(each.trigger, each.text, 200)
        where = f" ({each.project_name})" if several else ""
        say(f"  Said in {each.said_in} sessions: {text}{where}")
    if rest := repeated[_SHOWN:]:
        say(f"  `learnctl lessons --all` lists {len(rest)} more.", "dim")
