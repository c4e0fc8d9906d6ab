"""`fixes`."""

from collections.abc import Iterator

import click

from learnctl_client.connection import ask
from learnctl_client.options import json_option, scoped
from learnctl_client.output import moment, report, say
from learnctl_learning.text import clip, clip_middle, count
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.signals import Fixes, FixList, FixView

_STATES = {
    "known": "recalled when the error comes back",
    "waiting": "not recalled unless you approve it (learnctl review)",
    "retired": "retired: the old command has worked since",
    "expired": "expired: not needed lately",
}


@click.command()
@scoped
@json_option
def fixes(scope: Scope, as_json: bool) -> None:
    """List the commands that failed, and what worked instead."""
    report(ask(Fixes(scope)), as_json, _show)


def lines(fix: FixView) -> Iterator[tuple[str, str]]:
    """The error and the two commands, each with its style."""
    yield clip_middle(fix.error, 90), ""
    yield f"failed: {clip(fix.failed, 110)}", "red"
    worked = "the same" if fix.worked == fix.failed else clip(fix.worked, 110)
    yield f"worked: {worked}" + ", with the sandbox off" * fix.sandbox_off, "green"


def _show(reply: FixList) -> None:
    if not reply.fixes:
        say("No fixes here yet. One is noted when a command fails and a changed one then works.")
    project = ""
    for fix in reply.fixes:
        if fix.project != project:
            project = fix.project
            say(fix.project_name, "bold")
        for index, (text, style) in enumerate(lines(fix)):
            say(f"{'    ' if index else '  '}{text}", style)
        seen = f"seen in {count(fix.sessions, 'session')}, last on {moment(fix.last_seen)}"
        say(f"    {fix.id} · {seen} · {_STATES[fix.state]}", "dim")
