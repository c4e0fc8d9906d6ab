"""`status`."""

import sys
from functools import partial

import click

from learnctl_client.connection import NotRunning, ask, startup_error
from learnctl_client.options import json_option, scope_flag, scoped
from learnctl_client.output import dotted, moment, report, say, size, span, table, tell
from learnctl_learning.text import count
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.status import PassStatus, Reading, Status, StatusReport
from learnctl_protocol.paths import Paths

EXIT_DOWN = 3
_YEAR = 365 * 86_400


@click.command()
@click.option("--short", is_flag=True, help="One line, for a status line.")
@click.option("--full", is_flag=True, help="Also the schedule of the background work.")
@scoped
@json_option
def status(scope: Scope, short: bool, full: bool, as_json: bool) -> None:
    """Show what your sessions get, what needs you, and what it costs.

    Does not start the daemon, and exits 3 if it is down.
    """
    try:
        reply = ask(Status(scope), start=False, timeout=5 if short else 30)
    except NotRunning as down:
        failure = startup_error(Paths.locate())
        text = f"{down.message} {down.hint}"
        if short:
            text = "learnctl cannot start" if failure else "learnctl off"
        fields = {"running": False, "pid": None, "transcripts": None, "error": failure or None}
        tell(fields, as_json, text)
        if failure and not (short or as_json):
            say(f"\n! It last said: {failure}", "yellow")
        sys.exit(EXIT_DOWN)
    report(reply, as_json, _show_short if short else partial(_show, full=full))


def describe_reading(reading: Reading) -> str:
    unread = f"{size(reading.unread_bytes)} unread" if reading.unread_bytes else "nothing unread"
    parts = [
        f"{count(reading.files, 'file')} ({size(reading.read_bytes)})",
        f"{count(reading.sessions, 'session')} in {count(reading.projects, 'project')}",
        unread,
    ]
    if skipped := reading.broken_lines + reading.oversized_lines:
        parts.append(f"{count(skipped, 'broken or oversized line')} skipped")
    return ", ".join(parts)


def _show_short(reply: StatusReport) -> None:
    if reply.excluded or not reply.enabled:
        say("learnctl off here")
        return
    parts = [
        "learnctl paused" if reply.paused_until else "learnctl",
        count(reply.lessons, "lesson"),
        f"{reply.waiting} to review" if reply.waiting else "",
        f"${reply.spend.usd:.2f}" if reply.spend.calls else "",
        count(len(reply.problems), "problem") if reply.problems else "",
    ]
    say(dotted(*parts))


def _show(reply: StatusReport, *, full: bool) -> None:
    _show_benefit(reply)
    _show_needs(reply)
    say()
    _show_workings(reply)
    if full and reply.passes and reply.backend != "none":
        say()
        rows = [
            (p.project_name, p.name, _next(reply, p), _runs(p), _last(reply, p))
            for p in reply.passes
        ]
        table(["Project", "Pass", "Next", "Today", "Last"], rows)


def _show_benefit(reply: StatusReport) -> None:
    given = [count(reply.lessons, "lesson")] if reply.lessons else []
    given += [f"warnings of {count(reply.mistakes, 'mistake')}"] if reply.mistakes else []
    given += [count(reply.guards, "guard")] if reply.guards else []
    if reply.excluded:
        say("This project is excluded: see `exclude` in `learnctl config show`", "yellow")
    elif not reply.enabled:
        say("Switched off here: see `enabled` in `learnctl config show`", "yellow")
    elif given:
        listed = ", ".join([*given[:-2], " and ".join(given[-2:])])
        say(f"Your sessions get {listed}.", "green")
    else:
        say("Nothing is learned here yet. `learnctl remember TEXT` adds a lesson.")


def _show_needs(reply: StatusReport) -> None:
    if reply.waiting:
        waiting = count(reply.waiting, "change waits", "changes wait")
        say(f"{waiting} for you: `learnctl review{scope_flag()}`")
    for name in reply.flagged_guards:
        why = f"learnctl why {name}{scope_flag()}"
        say(f"The agent keeps overriding a guard, so it may be wrong: `{why}`")
    if until := reply.paused_until:
        end = "`learnctl resume`" if until > reply.now + 100 * _YEAR else moment(until)
        say(f"Paused until {end}", "yellow")
    for problem in reply.problems:
        say(f"! {problem.message}", "yellow")
        say(f"  {problem.hint}")
    if not (reply.waiting or reply.flagged_guards or reply.paused_until or reply.problems):
        say("Nothing needs you.")


def _show_workings(reply: StatusReport) -> None:
    spend, up = reply.spend, span(reply.now - reply.started_at)
    if reply.backend == "none":
        say("Model        none, so the rules that you keep repeating are not found for you.")
        say("             `learnctl install` lists the models that would work here.", "dim")
    else:
        say(f"Model        {reply.backend}")
        say(
            f"Today        ${spend.usd:.2f} of ${spend.daily_usd:.2f}, {spend.tokens:,} of "
            f"{spend.daily_tokens:,} tokens, {count(spend.calls, 'call')}"
        )
    if reply.current_run:
        say(f"Running      {reply.current_run}")
    say(f"Transcripts  {describe_reading(reply.transcripts)}")
    for number, each in enumerate(reply.agents):
        stored = "kept from the model" if each.private else count(each.sessions, "session")
        heard = f", last hook {span(reply.now - at)} ago" if (at := each.last_hook_at) else ""
        say(f"{'' if number else 'Agents':<13}{each.title}: {stored}{heard}")
    say(f"Daemon       learnctl {reply.release} is running (pid {reply.pid}, up {up})")


def _next(reply: StatusReport, each: PassStatus) -> str:
    if not each.enabled:
        return "off"
    if each.next_at is None:
        return "on request" if reply.schedule == "manual" else "nothing new"
    wait = max(each.next_at, reply.paused_until or 0) - reply.now
    return "paused" if wait > _YEAR else f"in {span(wait)}" if wait > 0 else "now"


def _runs(each: PassStatus) -> str:
    return f"{each.runs_today}" + ("" if each.runs_per_day is None else f"/{each.runs_per_day}")


def _last(reply: StatusReport, each: PassStatus) -> str:
    if each.last_at is None:
        return "never"
    why = f" ({each.last_reason})" if each.last_reason else ""
    detail = f": {each.last_detail}" if each.last_detail else ""
    return f"{each.last_outcome} {span(reply.now - each.last_at)} ago{why}{detail}"
