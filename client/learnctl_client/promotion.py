"""`promote ID --to HOME`, for a draft or any lesson."""

import sys

import click

from learnctl_client.connection import ask
from learnctl_client.output import report, say, show_diff, show_done
from learnctl_learning.drafts.draft_file import HOMES
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Done, Scope
from learnctl_protocol.messages.review import Promoted, PromoteTo

TARGETS: tuple[str, ...] = HOMES


def promote_to(
    scope: Scope, item_id: str, target: str | None, *, force: bool, dry_run: bool, as_json: bool
) -> None:
    """With no target it shows the suggested one, and asks unless `force` is set."""
    if target is None and not force and not dry_run:
        plan = ask(PromoteTo(scope, item_id, None, dry_run=True))
        if as_json or not sys.stdin.isatty():
            raise Refusal(
                f"The suggested target is {plan.to}, and there is no terminal to ask on.",
                f"Pass --force to accept it, or --to with one of {', '.join(TARGETS)}.",
            )
        show_diff(plan.diff)
        click.confirm(f"Promote it to {plan.to}?", abort=True)
        target = plan.to
    report(ask(PromoteTo(scope, item_id, target, dry_run)), as_json, _show)


def _show(reply: Promoted) -> None:
    if reply.operation is None and reply.diff:
        show_diff(reply.diff)
        say()
    show_done(Done(reply.message, reply.operation))
