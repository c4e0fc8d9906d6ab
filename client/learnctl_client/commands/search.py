"""`search`."""

from functools import partial

import click

from learnctl_client.connection import ask
from learnctl_client.options import json_option, scoped
from learnctl_client.output import dotted, moment, report, say
from learnctl_client.reporting import wording
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.search import Hits, Search


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option(
    "--limit", type=click.IntRange(1, 1000), default=10, metavar="N", help="How many to list."
)
@scoped
@json_option
def search(scope: Scope, words: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Search lessons, mistakes, skills and past sessions. TEXT is plain words, never syntax."""
    report(ask(Search(scope, " ".join(words), limit)), as_json, partial(_show, scope))


def _show(scope: Scope, reply: Hits) -> None:
    if not reply.hits:
        say("Nothing matches." if scope.all else "Nothing matches here. --all searches everywhere.")
    for number, hit in enumerate(reply.hits):
        name = f"session {hit.id[:8]}" if hit.kind == "turn" else hit.id
        when, where = moment(hit.at) if hit.at else "", hit.project_name if scope.all else ""
        if number:
            say()
        say(dotted(wording.noun(hit.label), name, when, where), "cyan")
        say(f"  {hit.text}")
        for line in hit.then:
            say(f"    then {line}", "dim")
