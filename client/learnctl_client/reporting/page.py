"""The report as one page. It has no script, and its policy forbids loading anything."""

from collections.abc import Iterator, Sequence
from datetime import date
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

from learnctl_client.reporting import charts, wording
from learnctl_client.reporting.markup import Child, table, tag, words
from learnctl_client.reporting.wording import VERDICTS, dollars, per_session
from learnctl_learning.text import count
from learnctl_protocol.messages.guards import GuardRow
from learnctl_protocol.messages.outcomes import Outcome
from learnctl_protocol.messages.report import (
    ItemRow,
    Repeat,
    RepeatedRule,
    ReportView,
    SkillRow,
    Waiting,
)
from learnctl_protocol.messages.trials import TrialView

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_OPEN = 6
_MOST = 200


def render(view: ReportView, *, projects: bool) -> str:
    """With `projects`, each row names its project."""
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        Element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("link", rel="icon", href="data:,"),
        tag("title", f"{view.title}: learnctl report"),
        tag("style", files(__package__).joinpath("page.css").read_text("utf-8")),
    )
    header = tag("header", tag("p.quiet", f"learnctl report, {wording.span(view)}"))
    header.append(words("h1", view.title))
    main = tag("main", *_sections(view, projects))
    page = tag("html", head, tag("body", header, main), lang="en")
    return f"<!doctype html>\n{tostring(page, 'unicode', method='html')}\n"


def _sections(view: ReportView, projects: bool) -> Iterator[Element]:
    if view.sessions or view.lessons or view.skills or view.queue or view.spend:
        if view.repeated_rules.messages and view.lessons:
            rules = view.repeated_rules.rules
            lead = tag("p", wording.rules_repeated(view.repeated_rules))
            rows = _list([_rule(row, projects) for row in rules[:_MOST]], rules)
            yield _section("What you keep having to say", lead, *rows)
        yield _totals(view)
        if view.sessions:
            yield _over_time(view)
        if view.lessons:
            note = (
                "The sessions in which the mistake came back, out of those in which it could have,"
                f" before and after the agent was told. {wording.OBSERVATION}"
            )
            rows = _list([_lesson(row, projects) for row in view.lessons[:_MOST]], view.lessons)
            yield _section("Lessons and mistakes", tag("p.quiet", note), *rows)
        yield from _cards(view, projects)
    if view.next_steps:
        yield _section("What to do next", tag("ul", *(words("li", s) for s in view.next_steps)))


def _cards(view: ReportView, projects: bool) -> Iterator[Element]:
    """Those with nothing to show share one short row, after the others."""
    repeated = [_repeat(row, projects) for row in view.repeated[:_MOST]]
    cards = [
        ("Most repeated", _list(repeated, view.repeated), "No mistake was repeated."),
        ("Guards", _list([*map(_guard, view.guards[:_MOST])], view.guards), "There is no guard."),
        ("Skill use", _list(_skills(view.skills[:_MOST]), view.skills), "No skill ran."),
        ("Waiting for review", _list([*map(_waiting, view.queue)], view.queue), "Nothing waits."),
        ("Spend", _spend(view), "No model was called."),
    ]
    if trials := [*map(_trial, view.trials[:_MOST])]:
        cards.insert(3, ("Trials", _list(trials, view.trials), ""))
    if full := [_section(title, *parts) for title, parts, _ in cards if parts]:
        yield tag("div.pair", *full)
    if empty := [_section(title, tag("p.quiet", no)) for title, parts, no in cards if not parts]:
        yield tag("div.empty", *empty)


def _totals(view: ReportView) -> Element:
    helping = sum(row.outcome.verdict == "helps" for row in view.lessons)
    figures = {
        "Sessions": f"{view.sessions:,}",
        "Corrections": f"{view.corrections:,}",
        "Repeat mistakes": f"{view.repeats:,}",
        "Lessons and mistakes": f"{len(view.lessons):,}",
        "Seem to help": f"{helping:,}",
        "Spend": dollars(view.usd),
    }
    tiles = (tag("div", tag("dt", name), tag("dd", figure)) for name, figure in figures.items())
    return tag("dl.totals", *tiles)


def _over_time(view: ReportView) -> Element:
    def rates(field: str) -> Element:
        points = [
            (each, per_session(getattr(each, field), each) if each.sessions else None)
            for each in view.periods
        ]
        title = "Repeat mistakes" if field == "repeats" else "Corrections"
        return charts.columns(f"{title} per session", field, view.unit, points)

    rows = [
        [each.start, *(f"{n:,}" for n in (each.sessions, each.corrections, each.repeats))]
        for each in view.periods
    ]
    numbers = table([view.unit.capitalize(), "Sessions", "Corrections", "Repeats"], rows)
    return _section(
        "Over time",
        tag("div.pair", rates("repeats"), rates("corrections")),
        tag("p.quiet", wording.REPEATS),
        tag("details", tag("summary", "The numbers"), numbers),
    )


def _lesson(row: ItemRow, projects: bool) -> Element:
    notes = wording.notes(row, project=projects)
    if row.delivered_to:
        notes.append(f"given to {count(row.delivered_to, 'session')}")
    about = tag("div", words("p", row.text), tag("p.quiet", " · ".join(notes)))
    return tag("li.split", about, _outcome(row.outcome))


def _outcome(outcome: Outcome, lead: str = "") -> Element:
    sides = (("before", outcome.before), ("after", outcome.after))
    meters = [
        charts.meter(name, side.came_back / side.could_have, wording.share(side), name)
        for name, side in sides
        if side.could_have and wording.counts(outcome)
    ]
    verdict = tag(f"p.verdict.{outcome.verdict}", lead + VERDICTS[outcome.verdict])
    return tag("div", verdict, *meters, tag("p.quiet", outcome.among) if meters else None)


def _rule(row: RepeatedRule, projects: bool) -> Element:
    notes = [f"said in {count(row.said_in, 'session')}"]
    if projects:
        notes.append(row.project_name)
    if row.said_again_in:
        notes.append(wording.not_working(row.said_again_in))
    return tag("li", words("p", row.text), tag("p.quiet", " · ".join(notes)))


def _repeat(row: Repeat, projects: bool) -> Element:
    where = f" · {row.project_name}" if projects else ""
    note = tag("p.quiet", f"{row.kind} in {row.sessions:,} sessions{where}")
    return tag("li", words("p", row.text), note)


def _skills(rows: Sequence[SkillRow]) -> list[Element]:
    top = max((row.sessions for row in rows), default=0) or 1
    items = []
    for row in rows:
        used = charts.meter("ran in", row.sessions / top, count(row.sessions, "session"), "after")
        name = words("p", row.name)
        name.append(
            tag("span.quiet", f" · corrected in {row.corrected:,}" if row.corrected else "")
        )
        lead = f"updated {date.fromtimestamp(row.updated_at or 0)}: "
        items.append(tag("li", name, used, _outcome(row.outcome, lead) if row.outcome else None))
    return items


def _trial(row: TrialView) -> Element:
    note = f"{date.fromtimestamp(row.at)} · {row.compared}"
    return tag("li", words("p", f"{row.skill}: {row.summary}"), words("p.quiet", note))


def _guard(row: GuardRow) -> Element:
    note = words("p.quiet", " · ".join(wording.guard_notes(row)))
    return tag("li", words("p", f"{row.level}: {row.what}"), note)


def _waiting(row: Waiting) -> Element:
    note = f"since {date.fromtimestamp(row.at)} · `learnctl review show {row.id}`"
    return tag("li", words("p", row.title), words("p.quiet", note))


def _spend(view: ReportView) -> list[Element]:
    if not view.spend:
        return []
    points = [(each, each.usd) for each in view.periods]
    chart = charts.columns("Dollars", "spend", view.unit, points, dollars)
    rows = [[s.name, f"{s.calls:,}", f"{s.tokens:,}", dollars(s.usd)] for s in view.spend]
    return [chart, table(["Pass", "Calls", "Tokens", "Cost"], rows)]


def _list(items: list[Element], whole: Sequence[object]) -> list[Element]:
    """The first few are open, and the rest a click away."""
    parts = [tag("ul.rows", *items[:_OPEN])] if items else []
    if rest := items[_OPEN:]:
        left = len(whole) - len(items)
        note = words("p.quiet", f"`learnctl report --json` has {left:,} more.") if left else None
        summary = tag("summary", f"{len(rest):,} more")
        parts.append(tag("details", summary, tag("ul.rows", *rest), note))
    return parts


def _section(title: str, *children: Child) -> Element:
    return tag("section", tag("h2", title), *children)
