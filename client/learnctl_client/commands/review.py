"""`review`: the screen, and the same as plain subcommands."""

import sys
from typing import BinaryIO

import click

from learnctl_client.connection import ask
from learnctl_client.options import json_option, scope_flag, scoped
from learnctl_client.output import report, say, show_diff, show_done, table
from learnctl_client.reviewing import details, edit_in_editor, flag
from learnctl_client.trying import try_command
from learnctl_learning.drafts.draft_file import HOMES
from learnctl_learning.text import clip, decode, one_line
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.review import (
    ProposalView,
    Queue,
    ReviewApprove,
    ReviewEdit,
    ReviewList,
    ReviewReject,
    ReviewRenew,
    ReviewRetarget,
    ReviewShow,
)

TEXT_LIMIT = 2**20
HELD_SHOWN = 10

_id = click.argument("name", metavar="ID")
_TO = f"One of {', '.join(HOMES)}."


@click.group(invoke_without_command=True)
@scoped
@json_option
def review(scope: Scope, as_json: bool) -> None:
    """Approve or reject the changes that wait for you.

    Alone it opens a screen or, with no terminal, lists the queue. An ID is a number in that list,
    or the id of a lesson or a mistake that waits.
    """
    if click.get_current_context().invoked_subcommand:
        if as_json or scope.project or scope.all:
            raise click.UsageError("Put the options after the subcommand.")
        return
    queue = ask(ReviewList(scope))
    if as_json or not (queue.proposals and sys.stdin.isatty() and sys.stdout.isatty()):
        report(queue, as_json, _show_list)
        return
    from learnctl_client.review_screen import ReviewScreen

    screen = ReviewScreen(scope, queue)
    screen.run()
    for done in screen.decided:
        show_done(done)


@review.command("list")
@scoped
@json_option
def list_queue(scope: Scope, as_json: bool) -> None:
    """List what waits, the oldest first."""
    report(ask(ReviewList(scope)), as_json, _show_list)


@review.command()
@_id
@scoped
@json_option
def show(scope: Scope, name: str, as_json: bool) -> None:
    """Show a change with its evidence and its diff."""
    report(ask(ReviewShow(scope, name)), as_json, _show_one)


@review.command()
@_id
@click.option("--to", metavar="TARGET", help=f"Instead of the suggested target. {_TO}")
@click.option("--adopt", is_flag=True, help="For a skill of your own: change the original too.")
@scoped
@json_option
def approve(scope: Scope, name: str, to: str | None, adopt: bool, as_json: bool) -> None:
    """Apply a change. `undo` takes it back."""
    report(ask(ReviewApprove(scope, name, to, adopt)), as_json, show_done)


@review.command()
@_id
@scoped
@json_option
def reject(scope: Scope, name: str, as_json: bool) -> None:
    """Turn a change down. It is not suggested again."""
    report(ask(ReviewReject(scope, name)), as_json, show_done)


@review.command()
@_id
@scoped
@json_option
def renew(scope: Scope, name: str, as_json: bool) -> None:
    """Bring a change up to date, or back into the queue.

    A stale one is worked out again against its file as it is now. One that was rejected, undone,
    expired or displaced in the last 30 days waits again, under a new number. A rejected draft or
    new lesson was archived, and comes back with `undo`.
    """
    report(ask(ReviewRenew(scope, name)), as_json, _show_one)


@review.command()
@_id
@click.option("--to", metavar="TARGET", required=True, help=_TO)
@scoped
@json_option
def retarget(scope: Scope, name: str, to: str, as_json: bool) -> None:
    """Choose where a lesson goes. It still waits."""
    report(ask(ReviewRetarget(scope, name, to)), as_json, _show_one)


@review.command()
@_id
@click.option("--text", help="The new wording, instead of opening an editor.")
@click.option("--from", "source", type=click.File("rb"), help="The same from a file, or - .")
@click.option("--file", default="", metavar="NAME", help="Which of the proposal's files to edit.")
@scoped
@json_option
def edit(
    scope: Scope, name: str, text: str | None, source: BinaryIO | None, file: str, as_json: bool
) -> None:
    """Reword a change, in $VISUAL or $EDITOR. It still waits."""
    if source and text is not None:
        raise click.UsageError("Give --text or --from, not both.")
    if source:
        text = _read(source)
    if text is not None:
        edited = ask(ReviewEdit(scope, name, text, file))
    elif sys.stdin.isatty():
        edited = edit_in_editor(scope, name, file)
    else:
        raise Refusal("There is no terminal for an editor.", "Pass --text or --from.")
    report(edited, as_json, _show_one)


review.add_command(
    try_command(
        "ID", "Run a skill's cases as it is, and with a change that waits.", of_proposal=True
    )
)


def _read(source: BinaryIO) -> str:
    if len(data := source.read(TEXT_LIMIT + 1)) > TEXT_LIMIT:
        raise Refusal("The text is over the limit of 1 MiB.")
    try:
        return decode(data)
    except ValueError:
        raise Refusal("The text is not UTF-8.", "Save it as UTF-8 first.") from None


def _show_list(queue: Queue) -> None:
    if not queue.proposals:
        say("Nothing waits for review here.")
    else:
        several = len({each.project for each in queue.proposals}) > 1
        rows = (
            (
                each.id,
                *([each.project_name] if several else []),
                flag(each) + clip(one_line(each.title), 200) + (f" → {each.to}" if each.to else ""),
            )
            for each in queue.proposals
        )
        table(["ID", *(["Project"] if several else []), "Change"], rows)
        say("`learnctl review show ID` explains one. Then `approve ID` or `reject ID`.", "dim")
    if queue.held:
        say(f"\nKept outside the queue. `learnctl review renew ID{scope_flag()}` brings one in.")
        outside = (
            (each.id, each.why.replace("_", " "), clip(one_line(each.title), 100))
            for each in queue.held[:HELD_SHOWN]
        )
        table(["ID", "Why", "Change"], outside)
        if queue.held[HELD_SHOWN:]:
            say(f"And {len(queue.held) - HELD_SHOWN:,} more, which --json lists.", "dim")


def _show_one(proposal: ProposalView) -> None:
    for text, style in details(proposal):
        say(text, style)
    if proposal.diff:
        say()
        show_diff(proposal.diff)
