"""`instincts` and `prune`."""

from itertools import groupby

import click

from learnctl_client.connection import ask
from learnctl_client.options import json_option, scoped
from learnctl_client.output import dotted, report, say, show_done
from learnctl_client.reporting import wording
from learnctl_learning.text import count, one_line
from learnctl_protocol.messages.common import Done, Scope
from learnctl_protocol.messages.instincts import (
    InstinctList,
    Instincts,
    InstinctView,
    Prune,
    Pruned,
)

_BAR = 10


@click.command()
@scoped
@json_option
def instincts(scope: Scope, as_json: bool) -> None:
    """List instincts by scope and domain, with their confidence."""
    report(ask(Instincts(scope)), as_json, _show)


@click.command()
@click.option(
    "--max-age",
    type=click.IntRange(0, 100_000),
    default=30,
    metavar="DAYS",
    help="How long one may have waited. Default: 30.",
)
@click.option("--dry-run", is_flag=True, help="Only show what it would do.")
@click.option("--quiet", is_flag=True, help="Print nothing.")
@scoped
@json_option
def prune(scope: Scope, max_age: int, dry_run: bool, quiet: bool, as_json: bool) -> None:
    """Archive the instincts that have waited too long for review."""
    reply = ask(Prune(scope, max_age, dry_run))
    if as_json or not quiet:
        report(reply, as_json, lambda pruned: _show_pruned(pruned, max_age))


def _show(reply: InstinctList) -> None:
    if not reply.instincts:
        say("No instincts here yet.")
        say("`learnctl run-now observe` learns them; `learnctl import --from-ecc` brings ECC's.")
    for _, group in groupby(reply.instincts, key=lambda each: each.project):
        held = list(group)
        say(f"{held[0].project_name} ({count(len(held), 'instinct')})", "bold")
        for domain, alike in groupby(held, key=lambda each: each.domain):
            say(f"  {one_line(domain)}", "cyan")
            for each in alike:
                _show_one(each)


def _show_one(each: InstinctView) -> None:
    filled = round(each.confidence * _BAR)
    notes = dotted(
        each.id,
        "you stated it" if each.stated else "",
        f"seen in {count(each.sightings, 'session')}" if each.sightings else "",
        each.why_not and f"not delivered: {each.why_not}",
    )
    bar = "█" * filled + "░" * (_BAR - filled)
    say(f"    {bar} {each.confidence:4.0%}  {notes}", "dim" if each.why_not else "")
    say(f"      {wording.lesson(each.trigger, each.action)}", "dim" if each.why_not else "")


def _show_pruned(reply: Pruned, days: int) -> None:
    if not reply.pruned:
        say(f"No instinct has waited for {count(days, 'day')}.")
        return
    for each in reply.pruned:
        say(f"  {each.id} ({each.project_name}): {wording.lesson(each.trigger, each.action)}")
    verb = "Would archive" if reply.dry_run else "Archived"
    show_done(Done(f"{verb} {count(len(reply.pruned), 'pending instinct')}.", reply.operation))
