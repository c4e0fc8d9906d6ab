"""`promote`."""

import click

from learnctl_client.approval import approval_options, with_approval
from learnctl_client.connection import ask
from learnctl_client.options import json_option, scoped
from learnctl_client.output import say, show_done
from learnctl_client.promotion import TARGETS, promote_to
from learnctl_learning.text import count
from learnctl_protocol.messages.common import Done, Scope
from learnctl_protocol.messages.promote import IsLesson, PromoteGlobal, Promotions


@click.command()
@click.argument("item_id", metavar="[ID]", required=False)
@click.option(
    "--to",
    "target",
    type=click.Choice(("global", *TARGETS), case_sensitive=False),
    help="Default: global for a lesson, and for a draft the home that it suggests.",
)
@approval_options
@scoped
@json_option
def promote(
    scope: Scope, item_id: str | None, target: str | None, dry_run: bool, force: bool, as_json: bool
) -> None:
    """Move a lesson or a draft to a wider home.

    Without ID, the instincts that two or more projects are sure of become global.
    """
    if item_id is None:
        if target not in (None, "global"):
            raise click.UsageError(f"--to {target} needs the ID of a draft or a lesson.")
    elif target != "global" and (target or not ask(IsLesson(scope, item_id))):
        promote_to(scope, item_id, target, force=force, dry_run=dry_run, as_json=as_json)
        return
    with_approval(
        lambda dry: ask(PromoteGlobal(scope, item_id, dry)),
        _show,
        lambda plan: "Deliver in every project?" if plan.promoted else "",
        dry_run=dry_run,
        force=force or bool(item_id and target),  # as for the other homes: naming both is asking
        as_json=as_json,
    )


def _show(reply: Promotions) -> None:
    if not reply.promoted:
        say("No instinct is in two or more projects with a mean confidence of 0.8.")
        say("`learnctl promote ID` makes any lesson global.", "dim")
        return
    for each in reply.promoted:
        say(f"  {each.text}")
        notes = [each.id, f"confidence {each.confidence:.2f}", f"from {', '.join(each.projects)}"]
        say(f"    {' · '.join(notes)}", "dim")
    verb = "Would make" if reply.dry_run else "Made"
    show_done(Done(f"{verb} {count(len(reply.promoted), 'lesson')} global.", reply.operation))
