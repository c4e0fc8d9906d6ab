"""`projects` and `observations`."""

from collections.abc import Iterator

import click

from learnctl_client.approval import approval_options, with_approval
from learnctl_client.connection import ask
from learnctl_client.options import here, json_option, scoped
from learnctl_client.output import moment, print_json, report, say, table
from learnctl_learning.text import count
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.projects import (
    ListProjects,
    Merged,
    MergeProjects,
    Observation,
    Observations,
    ProjectList,
    ProjectView,
    Removed,
    RemoveProjects,
)


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def projects(context: click.Context, as_json: bool) -> None:
    """List the projects with what each holds, or delete or merge them."""
    if context.invoked_subcommand is None:
        report(ask(ListProjects()), as_json, _show)


@projects.command()
@click.argument("project")
@approval_options
@json_option
def delete(project: str, dry_run: bool, force: bool, as_json: bool) -> None:
    """Delete what learnctl holds of PROJECT: a name, id, remote or path.

    `undo` brings back its lessons, drafts and skills, but not its stored turns.
    """
    _remove(_named(project), dry_run, force, as_json)


@projects.command()
@approval_options
@json_option
def gc(dry_run: bool, force: bool, as_json: bool) -> None:
    """Delete the projects that hold nothing."""
    _remove(None, dry_run, force, as_json)


@projects.command()
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="INTO")
@approval_options
@json_option
def merge(source: str, target: str, dry_run: bool, force: bool, as_json: bool) -> None:
    """Move all that one project holds into another, as after a move to another disk.

    `undo` moves the lessons, drafts and skills back, but not the stored turns.
    """
    with_approval(
        lambda dry: ask(MergeProjects(_named(source), _named(target), dry)),
        _show_merged,
        lambda plan: "Merge them?",
        dry_run=dry_run,
        force=force,
        as_json=as_json,
    )


@click.command()
@click.option("--last", type=click.IntRange(1, 10**9), metavar="N", help="Only the last N calls.")
@scoped
@json_option
def observations(scope: Scope, last: int | None, as_json: bool) -> None:
    """Print the stored tool calls as ECC's JSON lines, two for each call."""

    def pages() -> Iterator[Observation]:
        after: int | None = 0
        while after is not None:
            page = ask(Observations(scope, last, after))
            yield from page.observations
            after = page.next

    if as_json:
        print_json({"observations": list(pages())})
    else:
        for observation in pages():
            print_json(observation, indent=0)


def _named(project: str) -> Scope:
    if not project.strip():  # an unset shell variable must not mean the current folder
        raise click.UsageError("The project's name is empty.")
    return Scope(here(), project)


def _remove(scope: Scope | None, dry_run: bool, force: bool, as_json: bool) -> None:
    with_approval(
        lambda dry: ask(RemoveProjects(scope, dry)),
        _show_removed,
        lambda plan: "Delete? Stored turns do not come back." if plan.projects else "",
        dry_run=dry_run,
        force=force,
        as_json=as_json,
    )


def _show(reply: ProjectList) -> None:
    rows = (
        (
            each.id,
            each.name,
            each.instincts,
            each.facts,
            each.sessions,
            each.observations,
            moment(each.last_seen) if each.last_seen else "",
            each.remote or each.root,
        )
        for each in reply.projects
    )
    table(("ID", "NAME", "INSTINCTS", "FACTS", "SESSIONS", "CALLS", "LAST SEEN", "WHERE"), rows)


def _show_removed(reply: Removed) -> None:
    if not reply.projects:
        say("Every project holds something.")
    for each in reply.projects:
        say(f"{'Would delete' if reply.dry_run else 'Deleted'} {_described(each)}.")
    _show_undo(reply.operation)


def _show_merged(reply: Merged) -> None:
    say(f"{'Would merge' if reply.dry_run else 'Merged'} {_described(reply.source)}")
    say(f"into {_described(reply.target)}.")
    for path in reply.left:
        say(f"{path} stays: {reply.target.name} has its own by that name.", "yellow")
    _show_undo(reply.operation)


def _show_undo(operation: int | None) -> None:
    if operation:
        say(f"`learnctl undo {operation}` puts the files back.", "dim")


def _described(project: ProjectView) -> str:
    others = project.files - project.instincts - project.facts
    numbers = (project.instincts, project.facts, others, project.sessions)
    nouns = ("instinct", "fact", "other file", "session")
    held = ", ".join(count(n, noun) for n, noun in zip(numbers, nouns, strict=True) if n)
    return f"{project.name} ({project.id}), with {held or 'nothing'}"
