"""`forget`."""

import click
from msgspec.structs import replace

from learnctl_client.approval import approval_options, with_approval
from learnctl_client.connection import ask
from learnctl_client.options import json_option, scoped
from learnctl_client.output import say
from learnctl_learning.text import clip, count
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
@approval_options
@scoped
@json_option
def forget(
    scope: Scope, item: str | None, session: str | None, matching: str | None, **approval: bool
) -> None:
    """Remove a lesson, a mistake, a session or some text for good. It cannot be undone."""
    if (item, session, matching).count(None) != 2:
        raise click.UsageError("Give one of ID, --session and --matching.")
    if item is None and scope.project:
        raise click.UsageError("--project goes with an ID. The others cover every project.")
    what = item or session or matching or ""
    request = Forget(scope, "id", what)
    if item is None:
        request.by = "matching" if session is None else "session"
    with_approval(
        lambda dry: ask(replace(request, dry_run=dry)),
        _report,
        lambda plan: "" if _is_empty(plan) else "It cannot be undone. Forget it?",
        typed=True,
        **approval,
    )


def _report(reply: Forgotten) -> None:
    if _is_empty(reply):
        say("Nothing that learnctl stores matches.")
    else:
        say("Forgotten:" if reply.forgotten else "This would be forgotten:", "bold")
        _list([clip(item, 200) for item in reply.items], 5 * _LISTED)
        _list([f"some words in {path}" for path in reply.edited], 5 * _LISTED)
        if numbers := [count(reply.counts[k], _NOUNS[k]) for k in _NOUNS if k in reply.counts]:
            say(f"  {', '.join(numbers)}")
    if reply.remains:
        say("A copy remains in these files, which are left as they are:", "yellow")
        _list(reply.remains, _LISTED)


def _is_empty(reply: Forgotten) -> bool:
    return not (reply.items or reply.edited or reply.counts)


def _list(lines: list[str], limit: int) -> None:
    for line in lines[:limit]:
        say(f"  {line}")
    if len(lines) > limit:
        say(f"  and {len(lines) - limit:,} more, which --json lists", "dim")
