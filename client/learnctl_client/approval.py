"""Showing what a command would do, and asking before it does."""

import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

import click

from learnctl_client.options import Command
from learnctl_client.output import report, say
from learnctl_learning.text import fold
from learnctl_protocol.errors import Refusal

T = TypeVar("T")
_ANSWERS = {"y": True, "yes": True, "はい": True, "n": False, "no": False, "いいえ": False}


def approval_options(command: Command) -> Command:
    dry_run = click.option("--dry-run", is_flag=True, help="Only show what it would do.")
    force = click.option("--force", is_flag=True, help="Do not ask.")
    return dry_run(force(command))


def with_approval(
    send: Callable[[bool], T],
    show: Callable[[T], None],
    question: Callable[[T], str],
    *,
    dry_run: bool,
    force: bool,
    as_json: bool,
    typed: bool = False,
) -> None:
    """`send` is told whether this is a dry run. A plan with nothing to do has no `question`.

    A command passes on its `approval_options` and `--json` as they are. An answer that has to be
    `typed` is not taken from a pipe.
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


def choose(question: str, choices: Sequence[str], default: str) -> str:
    """Ask until one of the choices is typed, in any case or width."""
    while (answer := fold(click.prompt(question, default).strip())) not in choices:
        say(f"Type one of: {', '.join(choices)}.")
    return answer


def confirm(question: str, default: bool = False) -> bool:
    question += " [Y/n]" if default else " [y/N]"
    while True:
        answer = fold(click.prompt(question, "y" if default else "n", show_default=False).strip())
        if answer in _ANSWERS:
            return _ANSWERS[answer]
        say("Type y or n.")


def agrees(question: str) -> bool:
    try:
        return confirm(question)
    except click.Abort:
        return False
    finally:
        if not sys.stdin.isatty():
            click.echo()  # no terminal echoed the answer's newline
