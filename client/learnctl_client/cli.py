"""The `learnctl` command."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from learnctl_client import __version__
from learnctl_client.output import print_json, say, show_diff
from learnctl_protocol.errors import Refusal


def _commands() -> dict[str, click.Command]:
    names = sorted(path.stem for path in Path(__file__).with_name("commands").glob("[!_]*.py"))
    modules = (import_module(f"learnctl_client.commands.{name}") for name in names)
    return {c.name: c for module in modules for c in getattr(module, "COMMANDS", ())}


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Refusal as refusal:
            if ctx.meta.get("json"):
                fields = {"error": refusal.message, "hint": refusal.hint, "detail": refusal.detail}
                print_json(fields)
            say(refusal.message, "red", err=True)
            if refusal.detail:
                show_diff(refusal.detail, err=True)
            if refusal.hint:
                say(refusal.hint, err=True)
            sys.exit(1)


@click.group(
    cls=_Commands, commands=_commands(), context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, message="learnctl %(version)s")
def cli() -> None:
    """Let Claude Code learn from its own work."""


def main() -> None:
    cli(prog_name="learnctl")
