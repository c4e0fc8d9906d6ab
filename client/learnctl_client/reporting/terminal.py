"""The report in a terminal."""

from collections.abc import Sequence

from learnctl_client.output import say, table
from learnctl_client.reporting import wording
from learnctl_client.reporting.wording import VERDICTS, dollars, per_session
from learnctl_learning.text import clip, count, one_line
from learnctl_protocol.messages.outcomes import Outcome
from learnctl_protocol.messages.report import RepeatedRules, ReportView

_SHOWN = 8
_PERIODS = 12
_BAR = 20
_COLOURS = {"helps": "green", "recurs": "yellow", "contradicted": "red"}


def show(view: ReportView, *, projects: bool) -> None:
    say(f"{view.title}, {wording.span(view)}", "bold")
    if view.repeated_rules.messages and view.lessons:
        _rules(view.repeated_rules, projects)
    if view.sessions:
        _mistakes(view, projects)
    if view.lessons:
        _lessons(view, projects)
    if view.guards:
        _heading("Guards", view.guards)
        for guard in view.guards[:_SHOWN]:
            say(f"  {guard.level}: {guard.what}")
            say(
                f"    {' · '.join(wording.guard_notes(guard))}",
                "yellow" if guard.flagged else "dim",
            )
    if view.skills:
        _heading("Skills", view.skills)
        for skill in view.skills[:_SHOWN]:
            ran = f"ran in {count(skill.sessions, 'session')}, corrected in {skill.corrected:,}"
            say(f"  {one_line(skill.name)}: {ran if skill.sessions else 'never ran'}")
            if update := skill.outcome:
                say(f"    last update: {_verdict(update, 'corrected')}")
    if view.trials:
        _heading("Trials", view.trials)
        for trial in view.trials[:_SHOWN]:
            say(f"  {one_line(trial.skill)}: {trial.summary}")
    if view.queue:
        _heading("Waiting for review", view.queue)
        for waiting in view.queue[:_SHOWN]:
            say(f"  {waiting.id}  {_line(waiting.title)}")
    if view.spend:
        passes = ", ".join(f"{each.name} {dollars(each.usd)}" for each in view.spend)
        say(f"\nSpend: {dollars(view.usd)}", "bold")
        say(f"  {count(sum(each.calls for each in view.spend), 'model call')}: {passes}")
    if view.next_steps:
        say("\nNext", "bold")
        for step in view.next_steps:
            say(f"  {step}")


def _rules(repeated: RepeatedRules, projects: bool) -> None:
    say(wording.rules_repeated(repeated))
    for rule in repeated.rules[:_SHOWN]:
        where = f" ({rule.project_name})" if projects else ""
        say(f"  Said in {count(rule.said_in, 'session')}: {_line(rule.text + where)}")
        if rule.said_again_in:
            say(f"    {wording.not_working(rule.said_again_in)}", "yellow")
    say()


def _mistakes(view: ReportView, projects: bool) -> None:
    say(
        f"{count(view.sessions, 'session')}, {count(view.corrections, 'correction')},"
        f" {count(view.repeats, 'repeat mistake')}.\n"
    )
    periods = view.periods[-_PERIODS:]
    top = max(per_session(each.repeats, each) for each in periods) or 1
    rows = []
    for each in periods:
        repeats = per_session(each.repeats, each)
        bar = "█" * round(_BAR * repeats / top)
        rates = (f"{per_session(each.corrections, each):.2f}", f"{repeats:.2f} {bar}")
        rows.append((each.start, each.sessions, *(rates if each.sessions else ("-", "-"))))
    table([view.unit.capitalize(), "Sessions", "Corrections each", "Repeat mistakes each"], rows)
    if earlier := view.sessions - sum(each.sessions for each in periods):
        say(f"And {count(earlier, 'earlier session')}, which --html shows.", "dim")
    if view.repeated:
        _heading("Most repeated", view.repeated)
    for repeat in view.repeated[:_SHOWN]:
        where = f" ({repeat.project_name})" if projects else ""
        say(f"  {repeat.sessions} sessions: {_line(repeat.text + where)}")


def _lessons(view: ReportView, projects: bool) -> None:
    _heading("Lessons and mistakes", view.lessons)
    for row in view.lessons[:_SHOWN]:
        say(f"  {_line(row.text)}")
        say(f"    {_verdict(row.outcome, 'came back')}", _COLOURS.get(row.outcome.verdict, ""))
        say(f"    {one_line(' · '.join(wording.notes(row, project=projects)))}", "dim")
    say(wording.OBSERVATION, "dim")


def _verdict(outcome: Outcome, verb: str) -> str:
    counts = wording.counts(outcome)
    return VERDICTS[outcome.verdict] + (counts and f"; {verb} in {counts}")


def _heading(title: str, rows: Sequence[object]) -> None:
    say(f"\n{title}" + (f" ({_SHOWN} of {len(rows):,})" if len(rows) > _SHOWN else ""), "bold")


def _line(text: str) -> str:
    return clip(one_line(text), 200)
