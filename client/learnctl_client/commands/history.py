"""`history` and `undo`."""

import click

from learnctl_client.connection import ask
from learnctl_client.options import json_option, scoped
from learnctl_client.output import moment, report, say, show_diff, show_done, table
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.history import History, OperationList, OperationView, Undo

_NUMBER = click.IntRange(1, 2**53)


@click.command()
@click.argument("operation", metavar="[ID]", type=_NUMBER, required=False)
@click.option("-n", "--limit", type=_NUMBER, default=20, metavar="N", help="How many to list.")
@scoped
@json_option
def history(scope: Scope, operation: int | None, limit: int, as_json: bool) -> None:
    """List the changes that were made, or show one with its diff."""
    report(ask(History(scope, limit, operation)), as_json, _show_one if operation else _show_list)


@click.command()
@click.argument("operation", metavar="[ID]", type=_NUMBER, required=False)
@scoped
@json_option
def undo(scope: Scope, operation: int | None, as_json: bool) -> None:
    """Take back the latest change, or the one with this id."""
    report(ask(Undo(scope, operation)), as_json, show_done)


def _summary(operation: OperationView) -> str:
    return operation.summary + (
        f" (undone by {operation.undone_by})" if operation.undone_by else ""
    )


def _show_list(reply: OperationList) -> None:
    if not reply.operations:
        say("Nothing has been changed here yet.")
        return
    rows = ((each.id, moment(each.at), each.actor, _summary(each)) for each in reply.operations)
    table(["ID", "When", "By", "Change"], rows)


def _show_one(reply: OperationList) -> None:
    (operation,) = reply.operations
    say(_summary(operation), "bold")
    say(f"Operation {operation.id}, by {operation.actor}, {moment(operation.at)}", "dim")
    for line in operation.report:
        say(f"  {line}")
    show_diff(operation.diff or "")
