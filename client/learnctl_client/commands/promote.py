"""`promote`."""

import click

from learnctl_client.approval import approval_options, with_approval
from learnctl_client.connection import ask
from learnctl_client.options import json_option, scoped
from learnctl_client.output import entry, say, show_diff, show_done
from learnctl_learning.drafts.draft_file import HOMES
from learnctl_learning.text import count
from learnctl_protocol.messages.common import Done, Scope
from learnctl_protocol.messages.promote import IsLesson, PromoteGlobal, Promotions
from learnctl_protocol.messages.review import Promoted, PromoteTo


@click.command()
@click.argument("item_id", metavar="[ID]", required=False)
@click.option(
    "--to",
    "target",
    type=click.Choice(("global", *HOMES), case_sensitive=False),
    help="Default: global for a lesson, and for a draft the home that it suggests.",
)
@approval_options
@scoped
@json_option
def promote(scope: Scope, item_id: str | None, target: str | None, **approval: bool) -> None:
    """Move a lesson, a draft or a mistake to another home, or to the archive.

    Without ID, the instincts that two or more projects are sure of become global.
    """
    if item_id is None and target not in (None, "global"):
        raise click.UsageError(f"--to {target} needs the ID of a draft or a lesson.")
    approval["force"] |= bool(item_id and target)  # naming both is as good as a yes
    if item_id is None or target == "global" or (not target and ask(IsLesson(scope, item_id))):
        with_approval(
            lambda dry: ask(PromoteGlobal(scope, item_id, dry)),
            _show,
            lambda plan: "Deliver in every project?" if plan.promoted else "",
            **approval,
        )
    else:
        with_approval(
            lambda dry: ask(PromoteTo(scope, item_id, target, dry)),
            _show_promoted,
            lambda plan: f"Promote it to {plan.to}?",
            typed=True,
            **approval,
        )


def _show(reply: Promotions) -> None:
    if not reply.promoted:
        say("No instinct is in two or more projects with a mean confidence of 0.8.")
        say("`learnctl promote ID` makes any lesson global.", "dim")
        return
    for each in reply.promoted:
        sources = f"from {', '.join(each.projects)}"
        entry(each.text, each.id, f"confidence {each.confidence:.2f}", sources)
    verb = "Would make" if reply.dry_run else "Made"
    show_done(Done(f"{verb} {count(len(reply.promoted), 'lesson')} global.", reply.operation))


def _show_promoted(reply: Promoted) -> None:
    if reply.operation is None and reply.diff:
        show_diff(reply.diff)
        say()
    show_done(Done(reply.message, reply.operation))
