"""`scan`."""

import re
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import click

from learnctl_client.commands import fixes
from learnctl_client.options import json_option
from learnctl_client.output import progress_bar, report, say
from learnctl_learning.inert import visible
from learnctl_learning.text import count
from learnctl_protocol.messages.signals import Scan, SignalView
from learnctl_protocol.paths import Paths

_ONE_OFFS = 3  # of each kind that a project shows
_QUOTABLE = 140  # bytes; a longer correction makes no sense once it is cut to a line
_INDENT = " " * 26


@click.command()
@click.argument("places", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--full", is_flag=True, help="Also list everything that was seen only once.")
@json_option
def scan(places: tuple[Path, ...], full: bool, as_json: bool) -> None:
    """Show what repeats in your sessions. Needs no daemon or model, and stores nothing.

    PATH is a transcript, a folder of transcripts, or a folder that holds your projects. By default
    all of Claude Code's transcripts are read.
    """
    from learnctl_state.signals.scan_report import scan_report

    with progress_bar() as progress:
        found = scan_report(Paths.locate(), places, time.time(), progress)
    report(found, as_json, lambda reply: _show(reply, full))


def _show(found: Scan, full: bool) -> None:
    for warning in found.warnings:
        say(warning, "yellow", err=True)
    if not found.projects:
        say("No sessions were found.")
        say("Give a folder of transcripts, or set CLAUDE_CONFIG_DIR if you keep them elsewhere.")
        return
    sessions = count(sum(project.sessions for project in found.projects), "session")
    projects = count(len(found.projects), "project")
    say(f"Read {sessions} in {projects}, with {count(found.human_turns, 'message')} from you.")
    quiet = 0
    for project in found.projects:
        signals = [signal for signal in found.signals if signal.project == project.id]
        shown = signals if full else list(_worth_showing(signals))
        if not shown:
            quiet += 1
            continue
        say(f"\n{project.name}  ({project.root}, {count(project.sessions, 'session')})", "bold")
        for signal in shown:
            _show_signal(signal)
        if left_out := len(signals) - len(shown):
            say(f"{_INDENT}and {left_out:,} more, each seen once", "dim")
    say()
    if quiet:
        other = "project" if quiet == len(found.projects) else "other project"
        say(f"Nothing stands out in {count(quiet, other)}.")
    if found.signals and not full:
        say("`learnctl scan --full` lists everything.", "dim")
    if any(signal.fix for signal in found.signals):
        say("Once installed, learnctl tells the agent a recent fix when its error returns.", "dim")


def _worth_showing(signals: list[SignalView]) -> Iterator[SignalView]:
    one_offs: list[str] = []
    for signal in signals:
        if signal.sessions > 1:
            yield signal
            continue
        quotable = signal.fix or (signal.clear and len(signal.summary.encode()) <= _QUOTABLE)
        if quotable and one_offs.count(signal.kind) < _ONE_OFFS:
            one_offs.append(signal.kind)
            yield signal


def _show_signal(signal: SignalView) -> None:
    (first, _), *rest = _lines(signal)
    say(f"{count(signal.sessions, 'session'):>13}  {signal.kind:<11}{first}")
    for text, style in rest:
        say(_INDENT + text, style)


def _lines(signal: SignalView) -> Iterator[tuple[str, str]]:
    if fix := signal.fix:
        yield from fixes.lines(fix)
        if fix.state == "retired":
            yield "The old command has worked since.", "dim"
        elif fix.risk:
            yield f"It {fix.risk}, so it would wait for your approval.", "dim"
    elif signal.kind == "correction":
        yield _fit(f"“{_without_paths(signal.summary)}”"), ""
        if not signal.after.startswith("said: "):  # one line of a report tells the reader nothing
            yield _fit(f"after {signal.after}"), "dim"
    else:
        yield _fit(signal.summary + f", often right after /{signal.after}" * bool(signal.after)), ""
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
