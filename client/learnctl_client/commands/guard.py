"""`guard`."""

import click

from learnctl_client.connection import ask
from learnctl_client.options import here, json_option, scoped
from learnctl_client.output import report, say, show_done
from learnctl_client.reporting import wording
from learnctl_protocol.messages.common import Done, Scope
from learnctl_protocol.messages.guards import (
    AddGuard,
    GuardAdded,
    GuardList,
    GuardRow,
    GuardTested,
    ListGuards,
    RemoveGuard,
    TryGuards,
)


@click.group()
def guard() -> None:
    """Stop the calls that you have ruled out."""


@guard.command()
@click.option(
    "--command", default="", metavar="WORDS", help="A program with subcommands and flags."
)
@click.option("--path", default="", metavar="GLOB", help="Files not to write, as in .gitignore.")
@click.option("--unless-after", default="", metavar="WORDS", help="A command that excuses it.")
@click.option("--message", required=True, help="What the agent is told.")
@click.option(
    "--level",
    type=click.Choice(["remind", "ask", "block"], case_sensitive=False),
    default="remind",
    help="Deny it once in a session (the default), ask you, or always deny it.",
)
@click.option("--project", metavar="NAME", help="A name, id, remote or path. Default: here.")
@click.option("--global", "everywhere", is_flag=True, help="For every project.")
@json_option
def add(project: str | None, everywhere: bool, as_json: bool, **fields: str) -> None:
    """Add a guard, and show which past calls it would have stopped.

    \b
    learnctl guard add --command "npm install" --message "Use pnpm here."
    learnctl guard add --path "generated/**" --message "Run make gen." --level block
    """
    if project and everywhere:
        raise click.UsageError("Give --project or --global, not both.")
    scope = Scope(here(), "global" if everywhere else project)
    report(ask(AddGuard(scope, **fields)), as_json, _show_added)


@guard.command("list")
@scoped
@json_option
def list_guards(scope: Scope, as_json: bool) -> None:
    """List the guards, and what each has stopped."""
    report(ask(ListGuards(scope)), as_json, _show_list)


@guard.command()
@click.argument("command")
@scoped
@json_option
def test(scope: Scope, command: str, as_json: bool) -> None:
    """Show which guards a shell command would meet. It is not run."""
    report(ask(TryGuards(scope, command)), as_json, _show_tested)


@guard.command()
@click.argument("item", metavar="ID")
@scoped
@json_option
def remove(scope: Scope, item: str, as_json: bool) -> None:
    """Remove a guard. It is not learned again."""
    report(ask(RemoveGuard(scope, item)), as_json, show_done)


def _show_added(reply: GuardAdded) -> None:
    show_done(Done(reply.message, reply.operation))
    say(reply.backtest.summary)
    for example in reply.backtest.examples:
        say(f"  {example}", "dim")
    if reply.notice:
        say(reply.notice, "yellow")


def _show_list(reply: GuardList) -> None:
    for row in reply.guards:
        _show(row)
    if not reply.guards:
        say("No guards here. `learnctl guard add --help` shows how to add one.")


def _show_tested(reply: GuardTested) -> None:
    for row in reply.guards:
        _show(row)
    if not reply.guards:
        say("No guard matches it.")


def _show(row: GuardRow) -> None:
    say(f"{row.level}: {row.what}", "bold")
    say(f"  {row.message}")
    say(f"  {' · '.join(wording.guard_notes(row))}", "yellow" if row.flagged else "dim")
