"""`remember`."""

import click

from learnctl_client.connection import ask
from learnctl_client.options import here, json_option
from learnctl_client.output import report, show_done
from learnctl_protocol.messages.common import Done, Scope
from learnctl_protocol.messages.remember import Remember


@click.command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--project", metavar="NAME", help="A name, id, remote or path. Default: here.")
@click.option("--global", "everywhere", is_flag=True, help="For every project.")
@json_option
def remember(words: tuple[str, ...], project: str | None, everywhere: bool, as_json: bool) -> None:
    """Store a fact at once. The next session is told."""
    if project and everywhere:
        raise click.UsageError("Give --project or --global, not both.")
    reply = ask(Remember(Scope(here(), "global" if everywhere else project), " ".join(words)))
    report(reply, as_json, lambda stored: show_done(Done(stored.message, stored.operation)))
