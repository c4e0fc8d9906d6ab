"""`projects` and `observations`."""

from collections.abc import Iterator

import click

from learnctl_client.approval import approval_options, with_approval
from learnctl_client.connection import ask
from learnctl_client.options import here, json_option, scoped
from learnctl_client.output import moment, print_json, report, say, show_done, table
from learnctl_learning.text import count
from learnctl_protocol.messages.common import Done, Scope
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
def delete(project: str, **approval: bool) -> None:
    """Delete what learnctl holds of PROJECT: a name, id, remote or path."""
    _remove(_named(project), approval)


@projects.command()
@approval_options
@json_option
def gc(**approval: bool) -> None:
    """Delete the projects that hold nothing."""
    _remove(None, approval)


@projects.command()
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="INTO")
@approval_options
@json_option
def merge(source: str, target: str, **approval: bool) -> None:
    """Move all that one project holds into another, as after a move to another disk."""
    with_approval(
        lambda dry: ask(MergeProjects(_named(source), _named(target), dry)),
        _show_merged,
        lambda plan: "Merge them?",
        **approval,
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


def _remove(scope: Scope | None, approval: dict[str, bool]) -> None:
    with_approval(
        lambda dry: ask(RemoveProjects(scope, dry)),
        _show_removed,
        lambda plan: "Delete?" if plan.projects else "",
        **approval,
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
    verb = "Would delete" if reply.dry_run else "Deleted"
    lines = "\n".join(f"{verb} {_described(each)}." for each in reply.projects)
    show_done(Done(lines or "Every project holds something.", reply.operation))


def _show_merged(reply: Merged) -> None:
    for path in reply.left:
        say(f"{path} stays: {reply.target.name} has its own by that name.", "yellow")
    say(f"{'Would merge' if reply.dry_run else 'Merged'} {_described(reply.source)}")
    show_done(Done(f"into {_described(reply.target)}.", reply.operation))


def _described(project: ProjectView) -> str:
    others = project.files - project.instincts - project.facts
    numbers = (project.instincts, project.facts, others, project.sessions)
    nouns = ("instinct", "fact", "other file", "session")
    held = ", ".join(count(n, noun) for n, noun in zip(numbers, nouns, strict=True) if n)
    return f"{project.name} ({project.id}), with {held or 'nothing'}"
