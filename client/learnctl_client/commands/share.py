"""`share`."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from learnctl_client.approval import agrees
from learnctl_client.connection import ask
from learnctl_client.options import here, json_option, project_option, scope_flag
from learnctl_client.output import entry, report, say, show_done
from learnctl_client.reporting.wording import noun
from learnctl_learning.text import count, one_line
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Done, Scope
from learnctl_protocol.messages.team import (
    Checked,
    DecideShared,
    Fault,
    Share,
    Shared,
    SharedRow,
    ShowTeam,
    TeamView,
    Unshare,
)
from learnctl_state.repositories.resolver import checkout_of
from learnctl_state.team import folder

_STATES = {"had": "you have the same", "waiting": "waits for you"}


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--accept", is_flag=True, help="Accept these shared items, or all that wait.")
@click.option("--reject", is_flag=True, help="Reject these shared items, or all that wait.")
@click.option("--remove", is_flag=True, help="Take these back, for the whole team.")
@click.option("--check", is_flag=True, help="Only check the files. Needs no daemon.")
@project_option
@json_option
def share(
    ids: tuple[str, ...],
    accept: bool,
    reject: bool,
    remove: bool,
    check: bool,
    project: str | None,
    as_json: bool,
) -> None:
    """Share lessons, mistakes and guards with a team, as files in the repository.

    With no ID, list what is worth sharing, and what the team has shared.
    """
    if accept + reject + remove + check > 1:
        raise click.UsageError("Give only one of --accept, --reject, --remove and --check.")
    if (check and (ids or project)) or (remove and not ids):
        raise click.UsageError("--remove needs an ID, and --check takes no ID or --project.")
    scope = Scope(here(), project)
    if check:
        _check(Path(scope.cwd), as_json)
    elif accept or reject:
        asking = not (ids or as_json) and sys.stdin.isatty()
        seen = _confirmed(scope, accept) if asking else list(ids)
        report(ask(DecideShared(scope, accept, seen)), as_json, _show_done)
    elif ids:
        request = Unshare if remove else Share
        report(ask(request(scope, list(ids))), as_json, _show_files)
    else:
        report(ask(ShowTeam(scope)), as_json, _show)


def _check(cwd: Path, as_json: bool) -> None:
    contents = folder.read(checkout.top if (checkout := checkout_of(cwd)) else cwd)
    checked = Checked(not contents.faults, len(contents.items), contents.faults)
    report(checked, as_json, _show_checked)
    sys.exit(not checked.ok)


def _confirmed(scope: Scope, accept: bool) -> list[str]:
    """The digests of what the person saw, so that nothing else is decided."""
    waiting = [row for row in ask(ShowTeam(scope)).shared if row.state == "waiting"]
    _show_rows(waiting)
    if waiting and not agrees("Accept these?" if accept else "Reject these?"):
        raise Refusal("Nothing was changed.")
    return [row.digest for row in waiting]


def _show(view: TeamView) -> None:
    if view.shared:
        say("Shared in this repository", "bold")
        _show_rows(view.shared)
        if any(row.state == "waiting" for row in view.shared):
            say(f"`learnctl share --accept{scope_flag()}` accepts those that wait.")
    _show_faults(view.problems)
    if view.candidates:
        say("\nWorth sharing" if view.shared else "Worth sharing", "bold")
        for each in view.candidates:
            entry(each.text, each.id, noun(each.kind))
        say(f"`learnctl share ID…{scope_flag()}` writes them to .learnctl/, for you to commit.")
    elif not view.shared:
        say("Nothing is shared here, and nothing is worth sharing yet.")


def _show_rows(rows: Sequence[SharedRow]) -> None:
    for row in rows:
        state, conflict = _STATES.get(row.state, row.state), row.conflict
        entry(
            row.text, row.path, noun(row.kind), state, warning=conflict and f"Not used: {conflict}"
        )


def _show_done(reply: Shared) -> None:
    _show_rows(reply.items)
    show_done(Done(reply.message, reply.operation))


def _show_files(reply: Shared) -> None:
    for row in reply.items:
        entry(row.text, row.path, noun(row.kind))
    show_done(Done(reply.message, reply.operation))


def _show_checked(reply: Checked) -> None:
    _show_faults(reply.problems)
    say(f"{count(reply.items, 'sound item')}, {count(len(reply.problems), 'problem')}.")


def _show_faults(faults: Sequence[Fault]) -> None:
    for fault in faults:
        say(one_line(f"{fault.path}:{fault.line}: {fault.reason}"), "red")
