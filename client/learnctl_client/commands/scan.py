"""`scan`."""

import gc
import re
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import click
from msgspec.structs import replace

from learnctl_client.commands import mistakes as listing
from learnctl_client.options import json_option
from learnctl_client.output import progress_bar, report, say
from learnctl_learning.inert import visible
from learnctl_learning.text import clip, count, fold
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.signals import MistakeView, Scan, SignalView
from learnctl_protocol.paths import Paths
from learnctl_state import consent
from learnctl_state.repositories import spelling
from learnctl_state.repositories.resolver import checkout_of

_LISTED = 12
_INDENT = " " * 26


@click.command()
@click.argument("places", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--full", is_flag=True, help="Also list habits, and what was seen only once.")
@click.option("--project", metavar="NAME", help="Only this one: a name, id or path.")
@json_option
def scan(places: tuple[Path, ...], project: str | None, full: bool, as_json: bool) -> None:
    """Show what repeats in your history. Needs no daemon or model, and stores nothing.

    PATH is a transcript, a folder of transcripts, or a folder that holds your projects. By default
    all of Claude Code's and Codex's transcripts are read.
    """
    from learnctl_state.scan.report import scan_report

    gc.disable()  # what is counted lives until the report, so collecting would free nothing
    paths = Paths.locate()
    with progress_bar() as progress:
        found = scan_report(paths, places, time.time(), progress, habits=full or as_json)
    if project:
        found = _only(found, project)
    report(found, as_json, lambda reply: _show(reply, full, installed=consent.read(paths).is_given))


def _only(found: Scan, name: str) -> Scan:
    """The report for one project, including the machine's mistakes, which hold there too."""
    folder = Path(name).expanduser().resolve()
    root = str(checkout.main if folder.is_dir() and (checkout := checkout_of(folder)) else folder)
    projects = [p for p in found.projects if fold(name) in (fold(p.name), p.id)]
    projects = projects or [p for p in found.projects if spelling.same(p.root, root)]
    if not projects:
        names = ", ".join(sorted({each.name for each in found.projects})[:30])
        raise Refusal(
            f"No session was found in a project {name}.", names and f"There are: {names}."
        )
    ids = {each.id for each in projects}
    signals = [s for s in found.signals if s.project in ids or (s.mistake and s.mistake.everywhere)]
    turns = sum(each.human_turns for each in projects)
    rules = [rule for rule in found.rules if rule.project in ids]
    return replace(found, projects=projects, signals=signals, human_turns=turns, rules=rules)


def _show(found: Scan, full: bool, *, installed: bool) -> None:
    for warning in found.warnings:
        say(warning, "yellow", err=True)
    if not found.projects:
        say("No sessions were found.")
        say("Give a folder of transcripts, or set CLAUDE_CONFIG_DIR or CODEX_HOME to yours.")
        return
    sessions = count(sum(project.sessions for project in found.projects), "session")
    projects = count(len(found.projects), "project")
    say(f"Read {sessions} in {projects}, with {count(found.human_turns, 'message')} from you.")
    shown = [signal for signal in found.signals if full or _stands_out(signal)]
    _show_mistakes([signal.mistake for signal in shown if signal.mistake], found, full)
    _show_said([signal for signal in shown if not full and not signal.mistake], found, full)
    for project in found.projects if full else ():
        if signals := [each for each in shown if each.project == project.id and not each.mistake]:
            sessions = count(project.sessions, "session")
            say(f"\n{project.name}  ({project.root}, {sessions})", "bold")
            for signal in signals:
                _show_signal(signal)
    say()
    if not (shown or found.rules):
        say("Nothing has repeated yet.")
    if not full:
        say("`learnctl scan --full` also lists habits, and what was seen once.", "dim")
    if any(signal.mistake for signal in shown):
        if installed:
            say("`learnctl mistakes` shows which of them each new session is warned of.", "dim")
        else:
            say("After `learnctl install`, each new session is warned of these mistakes.", "dim")
    say("Rules that you repeat in other words are found by a model: `learnctl lessons`.", "dim")


def _show_said(corrections: list[SignalView], found: Scan, full: bool) -> None:
    """What the person laid down as a rule, or objected to in the same words more than once."""
    said = {(rule.project, rule.text): rule.sessions for rule in found.rules}
    for each in corrections:
        if not any(at == each.project and text in each.summary for at, text in said):
            said[each.project, each.summary] = each.sessions
    if not said:
        return
    say("\nWhat you have had to say", "bold")
    names = {each.id: each.name for each in found.projects}
    ranked = sorted(said, key=lambda key: -said[key])
    for project, text in ranked if full else ranked[:_LISTED]:
        where = f" · {names[project]}" if len(names) > 1 else ""
        say(f"  “{clip(_without_paths(text), 300)}”")
        say(f"      {count(said[project, text], 'session')}{where}", "dim")
    if not full and ranked[_LISTED:]:
        say(f"  and {len(ranked) - _LISTED:,} more", "dim")
    say("  `learnctl remember TEXT` keeps one, and `learnctl guard add` enforces it.", "dim")


def _stands_out(signal: SignalView) -> bool:
    if signal.mistake and signal.mistake.state not in ("known", "waiting", "expired"):
        return False
    return signal.kind in ("fix", "correction") and signal.sessions > 1 and signal.clear


def _show_mistakes(mistakes: list[MistakeView], found: Scan, full: bool) -> None:
    if mistakes:
        say("\nMistakes" if full else "\nMistakes that repeat", "bold")
    for each in mistakes if full else mistakes[:_LISTED]:
        place = listing.where(each) if each.everywhere or len(found.projects) > 1 else ""
        note = "" if each.state == "known" else listing.STATES[each.state]
        if each.risk:
            note = f"it {each.risk}, so it would wait for your approval"
        listing.show(each, place, note)
    if not full and len(mistakes) > _LISTED:
        say(f"  and {len(mistakes) - _LISTED:,} more that cost less", "dim")


def _show_signal(signal: SignalView) -> None:
    (first, _), *rest = _lines(signal)
    say(f"{count(signal.sessions, 'session'):>13}  {signal.kind:<11}{first}")
    for text, style in rest:
        say(_INDENT + text, style)


def _lines(signal: SignalView) -> Iterator[tuple[str, str]]:
    if signal.kind == "correction":
        yield _fit(f"“{_without_paths(signal.summary)}”"), ""
        if not signal.after.startswith("said: "):  # one line of a report tells the reader nothing
            yield _fit(f"after {signal.after}"), "dim"
    else:
        after = f", often right after /{signal.after}" if signal.after else ""
        yield _fit(signal.summary + after), ""
        if quotes := [f"“{quote}”" for quote in signal.quotes if quote != signal.summary]:
            yield _fit("  ".join(quotes)), "dim"


def _without_paths(text: str) -> str:
    return re.sub(r"https?://([^/\s]+)/[!-~]+", r"\1/…", text)


def _fit(text: str) -> str:
    """Cut to what is left of the line, counting wide characters twice."""
    from rich.text import Text

    line = Text(visible(text))
    width = shutil.get_terminal_size((120, 24)).columns
    line.truncate(max(50, width - len(_INDENT)), overflow="ellipsis")
    return line.plain
