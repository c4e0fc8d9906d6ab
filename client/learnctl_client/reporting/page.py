"""The report as one page. It has no script, and its policy forbids loading anything."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

from learnctl_client.reporting import charts, rows, wording
from learnctl_client.reporting.markup import Child, table, tag, words
from learnctl_client.reporting.rows import Row
from learnctl_client.reporting.wording import VERDICTS, dollars, per_session
from learnctl_learning.text import count
from learnctl_protocol.messages.outcomes import Outcome
from learnctl_protocol.messages.report import (
    ReportView,
    SkillRow,
)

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
            lead = tag("p", wording.rules_repeated(view.repeated_rules))
            yield _section("What you keep having to say", lead, *_list(rows.rules(view, projects)))
        yield _totals(view)
        if view.sessions:
            yield _over_time(view)
        if view.lessons:
            note = (
                "The sessions in which the mistake came back, out of those in which it could have,"
                f" before and after the agent was told. {wording.OBSERVATION}"
            )
            listed = _list(rows.lessons(view, projects))
            yield _section("Lessons and mistakes", tag("p.quiet", note), *listed)
        yield from _cards(view, projects)
    if view.next_steps:
        yield _section("What to do next", tag("ul", *(words("li", s) for s in view.next_steps)))


def _cards(view: ReportView, projects: bool) -> Iterator[Element]:
    """Those with nothing to show share one short row, after the others."""
    cards = [
        ("Most repeated", _list(rows.repeats(view, projects)), "No mistake was repeated."),
        ("Guards", _list(rows.guards(view)), "There is no guard."),
        ("Skill use", _folded(_skills(view.skills[:_MOST]), len(view.skills)), "No skill ran."),
        ("Waiting for review", _list(rows.waiting(view)), "Nothing waits."),
        ("Spend", _spend(view), "No model was called."),
    ]
    if view.trials:
        cards.insert(3, ("Trials", _list(rows.trials(view)), ""))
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

    lines = [
        [each.start, *(f"{n:,}" for n in (each.sessions, each.corrections, each.repeats))]
        for each in view.periods
    ]
    numbers = table([view.unit.capitalize(), "Sessions", "Corrections", "Repeats"], lines)
    return _section(
        "Over time",
        tag("div.pair", rates("repeats"), rates("corrections")),
        tag("p.quiet", wording.REPEATS),
        tag("details", tag("summary", "The numbers"), numbers),
    )


def _item(row: Row) -> Element:
    about = words("p", row.text), words("p.quiet", row.notes)
    if row.outcome:
        return tag("li.split", tag("div", *about), _outcome(row.outcome))
    return tag("li", *about)


def _outcome(outcome: Outcome, lead: str = "") -> Element:
    sides = (("before", outcome.before), ("after", outcome.after))
    meters = [
        charts.meter(name, side.came_back / side.could_have, wording.share(side), name)
        for name, side in sides
        if side.could_have and wording.counts(outcome)
    ]
    verdict = tag(f"p.verdict.{outcome.verdict}", lead + VERDICTS[outcome.verdict])
    return tag("div", verdict, *meters, tag("p.quiet", outcome.among) if meters else None)


def _skills(skills: Sequence[SkillRow]) -> list[Element]:
    top = max((row.sessions for row in skills), default=0) or 1
    items = []
    for row in skills:
        used = charts.meter("ran in", row.sessions / top, count(row.sessions, "session"), "after")
        name = words("p", row.name)
        name.append(
            tag("span.quiet", f" · corrected in {row.corrected:,}" if row.corrected else "")
        )
        lead = f"updated {date.fromtimestamp(row.updated_at or 0)}: "
        items.append(tag("li", name, used, _outcome(row.outcome, lead) if row.outcome else None))
    return items


def _spend(view: ReportView) -> list[Element]:
    if not view.spend:
        return []
    points = [(each, each.usd) for each in view.periods]
    chart = charts.columns("Dollars", "spend", view.unit, points, dollars)
    lines = [[s.name, f"{s.calls:,}", f"{s.tokens:,}", dollars(s.usd)] for s in view.spend]
    return [chart, table(["Pass", "Calls", "Tokens", "Cost"], lines)]


def _list(found: Iterable[Row]) -> list[Element]:
    every = list(found)
    return _folded([*map(_item, every[:_MOST])], len(every))


def _folded(items: list[Element], total: int) -> list[Element]:
    """The first few are open, and the rest a click away."""
    parts = [tag("ul.rows", *items[:_OPEN])] if items else []
    if rest := items[_OPEN:]:
        left = total - len(items)
        note = words("p.quiet", f"`learnctl report --json` has {left:,} more.") if left else None
        summary = tag("summary", f"{len(rest):,} more")
        parts.append(tag("details", summary, tag("ul.rows", *rest), note))
    return parts


def _section(title: str, *children: Child) -> Element:
    return tag("section", tag("h2", title), *children)
