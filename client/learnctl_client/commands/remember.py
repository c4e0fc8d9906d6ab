"""`remember`."""

import sys

import click

from learnctl_client.approval import confirm
from learnctl_client.connection import ask
from learnctl_client.editor import edited
from learnctl_client.options import here, json_option, project_option
from learnctl_client.output import report, say, show_done
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Done, Scope
from learnctl_protocol.messages.outcomes import Why
from learnctl_protocol.messages.remember import Remember


@click.command()
@click.argument("words", metavar="TEXT", nargs=-1)
@click.option("--replace", metavar="ID", help="Reword this one. With no TEXT, edit it.")
@click.option("--keep", is_flag=True, help="Leave the lessons that it resembles as they are.")
@project_option
@click.option("--global", "everywhere", is_flag=True, help="For every project.")
@json_option
def remember(
    words: tuple[str, ...],
    replace: str | None,
    keep: bool,
    project: str | None,
    everywhere: bool,
    as_json: bool,
) -> None:
    """Add a lesson, or reword a lesson, mistake or guard. The next session is told."""
    if project and everywhere:
        raise click.UsageError("Give --project or --global, not both.")
    if not (words or replace):
        raise click.UsageError("Give the TEXT to remember.")
    scope = Scope(here(), "global" if everywhere else project)
    text = " ".join(words) or edited(ask(Why(scope, replace or "")).text + "\n", ".md")
    if text is None:
        raise Refusal("The text is as it was, so nothing was changed.")
    asking = sys.stdin.isatty() and not as_json
    reply = ask(
        Remember(scope, text, replace or "", "keep" if keep else "ask" if asking else "judge")
    )
    if not reply.id:
        say(f"{reply.near[0].id} already says: {reply.near[0].text}")
        replacing = confirm("Replace it? No keeps both.", default=True)
        reply = ask(Remember(scope, text, if_near="replace" if replacing else "keep"))
    report(reply, as_json, lambda stored: show_done(Done(stored.message, stored.operation)))
