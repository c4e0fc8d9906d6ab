"""The report in a terminal."""

from collections.abc import Iterable

from learnctl_client.output import say, table
from learnctl_client.reporting import rows, wording
from learnctl_client.reporting.rows import Row
from learnctl_client.reporting.wording import VERDICTS, dollars, per_session
from learnctl_learning.text import clip, count, one_line
from learnctl_protocol.messages.report import ReportView, SkillRow

_SHOWN = 8
_PERIODS = 12
_BAR = 20
_COLOURS = {"helps": "green", "recurs": "yellow", "contradicted": "red"}


def show(view: ReportView, *, projects: bool) -> None:
    say(f"{view.title}, {wording.span(view)}", "bold")
    if view.repeated_rules.messages and view.lessons:
        say(wording.rules_repeated(view.repeated_rules))
        _list("What you keep having to say", rows.rules(view, projects))
    if view.sessions:
        _over_time(view)
    _list("Most repeated", rows.repeats(view, projects))
    _list("Lessons and mistakes", rows.lessons(view, projects))
    if view.lessons:
        say(wording.OBSERVATION, "dim")
    _list("Guards", rows.guards(view))
    _list("Skills", map(_skill, view.skills), "last update: ", "corrected")
    _list("Trials", rows.trials(view))
    _list("Waiting for review", rows.waiting(view))
    if view.spend:
        passes = ", ".join(f"{each.name} {dollars(each.usd)}" for each in view.spend)
        say(f"\nSpend: {dollars(view.usd)}", "bold")
        say(f"  {count(sum(each.calls for each in view.spend), 'model call')}: {passes}")
    if view.next_steps:
        say("\nNext", "bold")
        for step in view.next_steps:
            say(f"  {step}")


def _over_time(view: ReportView) -> None:
    say(
        f"\n{count(view.sessions, 'session')}, {count(view.corrections, 'correction')},"
        f" {count(view.repeats, 'repeat mistake')}.\n"
    )
    periods = view.periods[-_PERIODS:]
    top = max(per_session(each.repeats, each) for each in periods) or 1
    lines = []
    for each in periods:
        repeats = per_session(each.repeats, each)
        bar = "█" * round(_BAR * repeats / top)
        rates = (f"{per_session(each.corrections, each):.2f}", f"{repeats:.2f} {bar}")
        lines.append((each.start, each.sessions, *(rates if each.sessions else ("-", "-"))))
    table([view.unit.capitalize(), "Sessions", "Corrections each", "Repeat mistakes each"], lines)
    if earlier := view.sessions - sum(each.sessions for each in periods):
        say(f"And {count(earlier, 'earlier session')}, which --html shows.", "dim")


def _skill(skill: SkillRow) -> Row:
    ran = f"ran in {count(skill.sessions, 'session')}, corrected in {skill.corrected:,}"
    return Row(skill.name, ran if skill.sessions else "never ran", outcome=skill.outcome)


def _list(title: str, found: Iterable[Row], lead: str = "", verb: str = "came back") -> None:
    """`lead` and `verb` word a row's outcome."""
    if every := list(found):
        say(f"\n{title}" + (f" ({_SHOWN} of {len(every):,})" if every[_SHOWN:] else ""), "bold")
    for text, notes, alarming, outcome in every[:_SHOWN]:
        say(f"  {clip(one_line(text), 200)}")
        if outcome:
            counts = wording.counts(outcome)
            verdict = VERDICTS[outcome.verdict] + (counts and f"; {verb} in {counts}")
            say(f"    {lead}{verdict}", _COLOURS.get(outcome.verdict, ""))
        say(f"    {one_line(notes)}", "yellow" if alarming else "dim")
