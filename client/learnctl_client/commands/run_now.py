"""`run-now`."""

import sys
import time

import click

from learnctl_client import first_run
from learnctl_client.approval import confirm
from learnctl_client.connection import ask
from learnctl_client.options import json_option, scoped
from learnctl_client.output import report, say, show_diff
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.lessons import OfferHistory
from learnctl_protocol.messages.runs import RunNow, Runs
from learnctl_protocol.paths import Paths
from learnctl_state import consent
from learnctl_state.hosts import profiles

_COLOURS = {"done": "green", "skipped": "", "failed": "red"}


@click.command("run-now")
@click.argument("name", metavar="[PASS]", required=False)
@click.option("--force", is_flag=True, help="Pass the cooldown, back-off and run cap.")
@click.option("--dry-run", is_flag=True, help="Ask the model, show the diff, change nothing.")
@click.option("--parked", is_flag=True, help="Try turns again that were parked.")
@click.option("--history", is_flag=True, help="Read all that you ever typed, in every project.")
@scoped
@json_option
def run_now(
    scope: Scope,
    name: str | None,
    force: bool,
    dry_run: bool,
    parked: bool,
    history: bool,
    as_json: bool,
) -> None:
    """Read what is unread, run a pass (or all that are on), and wait.

    Exits 1 if a run failed.
    """
    paths = Paths.locate()
    if consent.read(paths).state == "withdrawn":
        paths.stopped.unlink(missing_ok=True)
    profiles.allow_reading(paths, time.time())
    if history:
        if parked or (name or "observe").lower() != "observe":
            raise click.UsageError("--history is for the pass observe, and not with --parked.")
        _read_history(dry_run=dry_run, as_json=as_json)
        return
    reply = ask(RunNow(scope, name and name.lower(), force, dry_run, parked))
    report(reply, as_json, show_runs)
    if dry_run and not as_json:
        say("This was a dry run: nothing was changed.", "dim")
        if any(run.tokens and run.outcome == "done" for run in reply.runs):
            say("Without --dry-run, within a day, it applies this and pays nothing more.", "dim")
    if any(run.outcome == "failed" for run in reply.runs):
        sys.exit(1)


def _read_history(*, dry_run: bool, as_json: bool) -> None:
    """A dry run only says what it would cost."""
    offer = ask(OfferHistory())
    if not offer.projects:
        hint = "It needs stored sessions and a model. `learnctl install` lets you choose one."
        raise Refusal("There is no history for a model to read.", hint)
    say(first_run.cost(offer), err=as_json)
    if dry_run:
        report(Runs([]), as_json, lambda _: say("This was a dry run: nothing was sent.", "dim"))
        return
    asking = sys.stdin.isatty() and not (as_json or offer.accepted)
    if asking and not confirm("Go ahead?", default=True):
        raise click.Abort
    runs = []
    for run in first_run.read(ask(OfferHistory(accept=True))):
        runs.append(run)
        if not as_json and run.reason != "nothing_new":
            show_runs(Runs([run]))
    report(Runs(runs), as_json, lambda _: first_run.show_most_said())
    if any(run.outcome == "failed" for run in runs):
        sys.exit(1)


def show_runs(reply: Runs) -> None:
    if not reply.runs:
        say("There is no project to run for yet.")
    explained: set[str] = set()
    for run in reply.runs:
        detail = "" if run.outcome == "skipped" and run.detail in explained else run.detail
        explained.add(detail)
        why = f" ({run.reason})" if run.reason else ""
        cost = f", {run.tokens:,} tokens, ${run.usd:.3f}" if run.tokens else ""
        say(f"{run.name} for {run.project_name}: {run.outcome}{why}{cost}", _COLOURS[run.outcome])
        for line in filter(None, [detail, *run.report]):
            say(f"  {line}")
        if run.outcome == "done" and not run.report:
            say("  Nothing found.")
        if run.diff:
            show_diff(run.diff)
        for operation in run.operations:
            say(f"  `learnctl undo {operation}` takes this back.", "dim")
        if run.more and run.outcome == "done":
            say("  A backlog remains. The next run goes on with it.", "dim")
