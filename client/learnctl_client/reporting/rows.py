"""The report's lists, in the words that the terminal and the page both show."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from learnctl_client.output import dotted
from learnctl_client.reporting import wording
from learnctl_learning.text import count
from learnctl_protocol.messages.outcomes import Outcome
from learnctl_protocol.messages.report import ReportView


class Row(NamedTuple):
    text: str
    notes: str
    alarming: bool = False
    outcome: Outcome | None = None


def rules(view: ReportView, projects: bool) -> Iterator[Row]:
    for each in view.repeated_rules.rules:
        said, again = f"said in {count(each.said_in, 'session')}", each.said_again_in
        notes = dotted(said, each.project_name if projects else "", wording.not_working(again))
        yield Row(each.text, notes, alarming=bool(again))


def lessons(view: ReportView, projects: bool) -> Iterator[Row]:
    for each in view.lessons:
        notes = dotted(
            each.id,
            wording.noun(each.kind),
            each.project_name if projects else "",
            each.why_not and f"not told: {each.why_not}",
            f"given to {count(each.delivered_to, 'session')}" if each.delivered_to else "",
        )
        yield Row(each.text, notes, outcome=each.outcome)


def repeats(view: ReportView, projects: bool) -> Iterator[Row]:
    for each in view.repeated:
        where = each.project_name if projects else ""
        yield Row(each.text, dotted(f"{each.kind} in {each.sessions:,} sessions", where))


def guards(view: ReportView) -> Iterator[Row]:
    for each in view.guards:
        yield Row(f"{each.level}: {each.what}", dotted(*wording.guard_notes(each)), each.flagged)


def trials(view: ReportView) -> Iterator[Row]:
    for each in view.trials:
        yield Row(
            f"{each.skill}: {each.summary}", f"{date.fromtimestamp(each.at)} · {each.compared}"
        )


def waiting(view: ReportView) -> Iterator[Row]:
    for each in view.queue:
        since = date.fromtimestamp(each.at)
        yield Row(each.title, f"since {since} · `learnctl review show {each.id}`")
