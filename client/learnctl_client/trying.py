"""What `skills try` and `review try` share."""

import sys
from functools import partial

import click

from learnctl_client.approval import agrees, approval_options
from learnctl_client.connection import ask
from learnctl_client.options import json_option, scoped
from learnctl_client.output import report, say, table
from learnctl_learning.text import count
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.trials import RunCounts, TrialView, Try

COLOURS: dict[str | None, str] = {"better": "green", "worse": "red"}
_CASES = """A case is a folder in the library, cases/NAME/CASE/, with a prompt.md and graders/*.md,
as `claude plugin eval` reads them."""


def try_command(metavar: str, about: str, *, of_proposal: bool) -> click.Command:
    @click.command("try", help=f"{about}\n\n{_CASES}")
    @click.argument("name", metavar=metavar)
    @click.option("--runs", type=click.IntRange(1, 20), default=3, help="Of each case and text.")
    @click.option("--shell", is_flag=True, help="Allow commands, sandboxed, on a copy of HEAD.")
    @approval_options
    @scoped
    @json_option
    def command(
        scope: Scope, name: str, runs: int, shell: bool, dry_run: bool, force: bool, as_json: bool
    ) -> None:
        request = partial(Try, scope, name, of_proposal, runs, shell)
        plan = ask(request(dry_run=True))
        size = f"{count(len(plan.cases), 'case')}, {count(runs, 'time')} on each text"
        say(f"A trial of {plan.skill}: {plan.compared}.", err=as_json)
        say(f"It runs {size}, with {plan.model}, for ${plan.most_usd:.2f} at most.", err=as_json)
        if not (dry_run or force or as_json) and sys.stdin.isatty() and not agrees("Go on?"):
            raise Refusal("Nothing was tried.")
        report(plan if dry_run else ask(request()), as_json, _show)

    return command


def _show(trial: TrialView) -> None:
    if trial.verdict:
        say()
        rows = ((each.name, _counts(each.before), _counts(each.after)) for each in trial.cases)
        table(["Case", "Passed before", "After"], rows)
    for note in trial.notes:
        say(note, "yellow")
    if trial.verdict:
        say(
            f"\nVerdict: {trial.summary}. It cost ${trial.usd:.3f}.", COLOURS.get(trial.verdict, "")
        )
        say(trial.tested, "dim")
    if trial.verdict == "inconclusive" and not trial.notes:
        say("So few runs cannot tell this from chance. --runs makes more.", "dim")


def _counts(tally: RunCounts) -> str:
    errors = f", {tally.errors} errored" if tally.errors else ""
    return f"{tally.passed} of {tally.runs}{errors}"
