"""`guard`."""

from collections.abc import Callable
from typing import Any, TypeVar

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

F = TypeVar("F", bound=Callable[..., None])


@click.group()
def guard() -> None:
    """Stop the calls that you have ruled out."""


def _patterns(flag: str, name: str, metavar: str, help: str) -> Callable[[F], F]:
    """An option that may be given several times. Its values are passed on one on a line."""
    return click.option(flag, name, multiple=True, metavar=metavar, help=help, callback=_joined)


def _joined(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> str:
    if not all(value.strip() for value in values):
        raise click.BadParameter("it is empty.")
    return "\n".join(values)


@guard.command()
@_patterns("--command", "command", "WORDS", "A program with subcommands and flags.")
@_patterns("--path", "path", "GLOB", "Files not to write, as in .gitignore.")
@_patterns("--content", "content", "TEXT", "Only if an edit adds this, or a command holds it.")
@_patterns("--on-branch", "on_branch", "NAME", "Only if the call acts on this branch.")
@_patterns("--except", "exceptions", "PATTERN", "A command or a path that does not count.")
@click.option("--main-agent", is_flag=True, help="A subagent's calls do not count.")
@click.option("--finish", is_flag=True, help="Check at the end of a turn that did this.")
@_patterns("--unless-after", "unless_after", "WORDS", "A command that excuses it.")
@_patterns("--unless-changed", "unless_changed", "GLOB", "Files whose change excuses the turn.")
@click.option("--message", required=True, help="What the agent is told.")
@click.option(
    "--level",
    type=click.Choice(["remind", "ask", "block"], case_sensitive=False),
    default="remind",
    help="remind (the default) stops the agent once, ask asks you, and block always stops it.",
)
@click.option("--project", metavar="NAME", help="A name, id, remote or path. Default: here.")
@click.option("--global", "everywhere", is_flag=True, help="For every project.")
@json_option
def add(project: str | None, everywhere: bool, as_json: bool, **fields: Any) -> None:
    """Add a guard, and show which past calls it would have stopped.

    Each pattern may be given several times, and then any of them counts.

    \b
    learnctl guard add --command "npm install" --message "Use pnpm here."
    learnctl guard add --path "generated/**" --message "Run make gen." --level block
    learnctl guard add --command "git commit" --on-branch main --message "Use a branch."
    learnctl guard add --finish --path "src/**" --unless-after "make check" --message "Check."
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
@click.argument("command", default="")
@click.option("--path", "paths", multiple=True, metavar="FILE", help="A file that is edited.")
@click.option("--content", default="", metavar="TEXT", help="The text that the edit adds.")
@click.option("--finish", is_flag=True, help="End a turn that made the edits and then ran COMMAND.")
@scoped
@json_option
def test(
    scope: Scope,
    command: str,
    paths: tuple[str, ...],
    content: str,
    finish: bool,
    as_json: bool,
) -> None:
    """Show which guards a command, given in quotes, or an edit would meet. Nothing is run."""
    if not (command or paths):
        raise click.UsageError("Give a command, or --path.")
    report(ask(TryGuards(scope, command, paths, content, finish)), as_json, _show_tested)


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
    if reply.backtest.near:
        say("These came near, but a word, a flag or a condition does not match:")
    for example in reply.backtest.near:
        say(f"  {example}", "dim")
    say('`learnctl guard test "COMMAND"` tries a command against your guards.', "dim")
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
    if reply.unchecked:
        say(f"It cannot be checked: {reply.unchecked}.", "yellow")
    elif not reply.guards:
        say("No guard matches it.")


def _show(row: GuardRow) -> None:
    say(f"{row.level}: {row.what}", "bold")
    say(f"  {row.message}")
    say(f"  {' · '.join(wording.guard_notes(row))}", "yellow" if row.flagged else "dim")
