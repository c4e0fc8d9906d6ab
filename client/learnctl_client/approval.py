"""Showing what a command would do, and asking before it does."""

import sys
from collections.abc import Callable
from typing import TypeVar

import click

from learnctl_client.options import Command
from learnctl_client.output import report
from learnctl_protocol.errors import Refusal

T = TypeVar("T")


def approval_options(command: Command) -> Command:
    force = click.option("--force", is_flag=True, help="Do not ask.")
    return click.option("--dry-run", is_flag=True, help="Only show what it would do.")(
        force(command)
    )


def with_approval(
    send: Callable[[bool], T],
    show: Callable[[T], None],
    question: Callable[[T], str],
    *,
    dry_run: bool,
    force: bool,
    as_json: bool,
    typed: bool = False,
) -> T:
    """`send` is told whether this is a dry run. A plan with nothing to do has no `question`.

    An answer that has to be `typed` is not taken from a pipe.
    """
    reply = send(dry_run or not force)
    if not (dry_run or force) and (asked := question(reply)):
        if not as_json:
            show(reply)
        if as_json or (typed and not sys.stdin.isatty()) or not agrees(asked):
            hint = "--force approves it; --dry-run only shows it."
            raise Refusal(f"{asked} Not approved, so nothing was changed.", hint)
        reply = send(False)
    report(reply, as_json, show)
    return reply


def agrees(question: str) -> bool:
    try:
        return click.confirm(question)
    except click.Abort:
        return False
    finally:
        if not sys.stdin.isatty():
            click.echo()  # no terminal echoed the answer's newline
