"""`fixes`."""

from pathlib import Path

import click

from learnctl_client.connection import ask
from learnctl_client.options import json_option, scoped
from learnctl_client.output import moment, report, say
from learnctl_client.setup.plan import short
from learnctl_learning.text import clip, count, one_line
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.signals import Fixes, FixList, FixView

_STATES = {
    "waiting": "not told unless you approve it (learnctl review)",
    "retired": "retired: it has worked since",
    "expired": "expired: not seen lately",
}


@click.command()
@scoped
@json_option
def fixes(scope: Scope, as_json: bool) -> None:
    """List the agent's mistakes, the costliest first, and what got past each."""
    report(ask(Fixes(scope)), as_json, lambda reply: _show(reply, projects=scope.all))


def cost(fix: FixView) -> str:
    return f"{count(fix.sessions, 'session')}, {count(fix.wasted_calls, 'wasted call')}"


def show(fix: FixView, *notes: str) -> None:
    say(f"  {one_line(fix.text)}")
    say(f"      {' · '.join(filter(None, [cost(fix), *notes]))}", "dim")
    for cause in fix.causes:
        place = f"{short(Path(cause.path))}:{cause.line}"
        say(f"      caused by {place}: {clip(cause.text, 100)}", "yellow")


def where(fix: FixView) -> str:
    return "this machine" if fix.everywhere else fix.project_name


def _show(reply: FixList, *, projects: bool) -> None:
    if not reply.fixes:
        say("No fixes here yet. One is noted when a failure recurs, or the agent gets past it.")
    for fix in sorted(reply.fixes, key=lambda fix: fix.state in ("retired", "expired")):
        told = "in the briefing" if fix.sessions > 1 else "told if it fails again"
        place = where(fix) if projects or fix.everywhere else ""
        show(fix, place, f"last on {moment(fix.last_seen)}", _STATES.get(fix.state, told), fix.id)
