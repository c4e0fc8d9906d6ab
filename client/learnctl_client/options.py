"""The options that most commands share."""

import functools
import os
import shlex
from collections.abc import Callable
from typing import Any

import click

from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope

Command = Callable[..., None]


def _note_json(context: click.Context, _option: click.Parameter, value: bool) -> bool:
    context.meta["json"] = value or context.meta.get("json", False)
    return value


json_option = click.option(
    "--json", "as_json", is_flag=True, callback=_note_json, help="Print one JSON object."
)


project_option = click.option(
    "--project", metavar="NAME", help="A name, id, remote or path. Default: here."
)


def scoped(command: Command) -> Command:
    """Add `--project` and `--all`, and pass them to the command as `scope`."""

    @project_option
    @click.option("--all", "everywhere", is_flag=True, help="All projects.")
    @functools.wraps(command)
    def with_scope(project: str | None, everywhere: bool, **arguments: Any) -> None:
        if project and everywhere:
            raise click.UsageError("Give --project or --all, not both.")
        command(scope=Scope(here(), project, everywhere), **arguments)

    return with_scope


def scope_flag() -> str:
    """The `--project` or `--all` that this command was given, for one that it suggests."""
    given = click.get_current_context().params
    if given.get("project"):
        return f" --project {shlex.quote(given['project'])}"
    return " --all" if given.get("everywhere") else ""


def here() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise Refusal("The current folder no longer exists.", "Change to another.") from None
