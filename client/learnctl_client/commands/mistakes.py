"""`mistakes`."""

from pathlib import Path

import click

from learnctl_client.connection import ask
from learnctl_client.options import json_option, scoped
from learnctl_client.output import dotted, moment, report, say
from learnctl_client.setup.plan import short
from learnctl_learning.text import clip, count, one_line
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.signals import ListMistakes, MistakeList, MistakeView

STATES = {
    "known": "the agent is told",
    "waiting": "these words wait for your approval (learnctl review)",
    "once": "not told unless it happens again",
    "unclear": "not told, as its cause is not certain",
    "elsewhere": "not told on this branch",
    "dismissed": "not told: a model found it to be the work itself, chance, or told already",
    "retired": "retired: it has worked since",
    "expired": "not seen lately, so not told",
    "archived": "archived",
}
"""In the order in which they are listed."""


@click.command()
@scoped
@json_option
def mistakes(scope: Scope, as_json: bool) -> None:
    """List the calls that keep failing, the costliest first."""
    report(ask(ListMistakes(scope)), as_json, lambda reply: _show(reply, projects=scope.all))


fixes = click.Command(
    "fixes", callback=mistakes.callback, params=mistakes.params, help="Another name for `mistakes`."
)


def show(mistake: MistakeView, *notes: str) -> None:
    cost = f"{count(mistake.sessions, 'session')}, {count(mistake.wasted_calls, 'wasted call')}"
    say(f"  {clip(one_line(mistake.text), 500)}")
    say(f"      {dotted(cost, *notes)}", "dim")
    for cause in mistake.causes:
        place = f"{short(Path(cause.path))}:{cause.line}"
        say(f"      caused by {place}: {clip(cause.text, 100)}", "yellow")


def where(mistake: MistakeView) -> str:
    return "this machine" if mistake.everywhere else mistake.project_name


def _show(reply: MistakeList, *, projects: bool) -> None:
    if not reply.mistakes:
        say("No mistakes here yet. One is noted when a failure recurs, or the agent gets past it.")
    for each in sorted(reply.mistakes, key=lambda each: list(STATES).index(each.state)):
        place = where(each) if projects or each.everywhere else ""
        show(each, place, f"last on {moment(each.last_seen)}", STATES[each.state], each.id)
