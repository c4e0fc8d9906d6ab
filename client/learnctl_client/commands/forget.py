"""`forget`."""

import sys

import click
from msgspec.structs import replace

from learnctl_client.connection import ask
from learnctl_client.options import json_option, scoped
from learnctl_client.output import print_json, say
from learnctl_learning.text import clip, count
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.forget import Forget, Forgotten

_NOUNS = {
    "steps": "stored step",
    "quotes": "quote",
    "snapshots": "snapshot",
    "proposals": "proposal",
    "other_rows": "other row",
    "log_lines": "log line",
    "corrupt_databases": "kept corrupt database",
}
_LISTED = 10


@click.command()
@click.argument("item", metavar="[ID]", required=False)
@click.option("--session", metavar="ID", help="A session, and what was learned from it alone.")
@click.option("--matching", metavar="TEXT", help="All that holds this text, in every project.")
@click.option("--force", is_flag=True, help="Do not ask.")
@click.option("--dry-run", is_flag=True, help="Only show what would go.")
@scoped
@json_option
def forget(
    scope: Scope,
    item: str | None,
    session: str | None,
    matching: str | None,
    force: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Remove a lesson, a fix, a session or some text for good. It cannot be undone."""
    given = (item, session, matching)
    if given.count(None) != 2:
        raise click.UsageError("Give one of ID, --session and --matching.")
    if item is None and scope.project:
        raise click.UsageError("--project goes with an ID. The others cover every project.")
    what = item or session or matching or ""
    request = Forget(scope, "id", what)
    if item is None:
        request.by = "matching" if session is None else "session"
    reply = ask(replace(request, dry_run=dry_run or not force))
    if not (force or dry_run or _is_empty(reply)):
        _confirm(reply)
        reply = ask(request)
    if as_json:
        print_json(reply)
        return
    if _is_empty(reply):
        say("Nothing that learnctl stores matches.")
    else:
        _show(reply, "Forgotten:" if reply.forgotten else "This would be forgotten:", err=False)
    if reply.remains:
        say("A copy remains in these files, which are left as they are:", "yellow")
        _list(reply.remains, _LISTED, err=False)


def _confirm(plan: Forgotten) -> None:
    _show(plan, "This will be forgotten:", err=True)
    if not sys.stdin.isatty():
        raise Refusal("Nothing was forgotten: there is no terminal to ask on.", "Add --force.")
    if not click.confirm("It cannot be undone. Forget it?", err=True):
        raise Refusal("Nothing was forgotten.")


def _is_empty(reply: Forgotten) -> bool:
    return not (reply.items or reply.edited or reply.counts)


def _show(reply: Forgotten, heading: str, *, err: bool) -> None:
    say(heading, "bold", err=err)
    _list([clip(item, 200) for item in reply.items], 5 * _LISTED, err=err)
    _list([f"some words in {path}" for path in reply.edited], 5 * _LISTED, err=err)
    numbers = [
        count(reply.counts[key], noun) for key, noun in _NOUNS.items() if key in reply.counts
    ]
    _list([", ".join(numbers)] if numbers else [], 1, err=err)


def _list(lines: list[str], limit: int, *, err: bool) -> None:
    for line in lines[:limit]:
        say(f"  {line}", err=err)
    if len(lines) > limit:
        say(f"  and {len(lines) - limit:,} more, which --json lists", "dim", err=err)
