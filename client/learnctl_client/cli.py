"""The `learnctl` command."""

import sys
from importlib import import_module
from typing import Any

import click

from learnctl_client import __version__
from learnctl_client.output import print_json, say, show_diff
from learnctl_protocol.errors import Refusal

_MAIN_SECTIONS = {
    "See what it has learned": "status scan lessons mistakes why search report",
    "Change it": "remember guard skills review share undo forget",
    "Set it up": "install doctor",
}
_SECTIONS = _MAIN_SECTIONS | {
    "Now and then": "history promote run-now projects fixes",
    "Run it": "config exclude pause resume logs start stop daemon emit completions uninstall",
    "For users of ECC (Everything Claude Code), whose word for a lesson is instinct": (
        "instincts evolve import export prune observations"
    ),
}
"""The commands under each heading of the help."""
_NAMES = " ".join(_SECTIONS.values()).split()
_HOUSED = {
    "config": ["exclude"],
    "history": ["undo"],
    "instincts": ["prune"],
    "lifecycle": ["start", "stop", "daemon", "emit"],
    "mistakes": ["fixes"],
    "pause": ["resume"],
    "projects": ["observations"],
    "sharing": ["import", "export"],
}
"""By module in `commands/`, the commands that have no module of their own name."""


def _load(name: str) -> click.Command:
    """Only the module that runs is imported, as a status line runs `status` at every redraw."""
    home = next((each for each in _HOUSED if name in _HOUSED[each]), name.replace("-", "_"))
    module = vars(import_module(f"learnctl_client.commands.{home}"))
    return next(c for c in module.values() if isinstance(c, click.Command) and c.name == name)


@click.command("help")
@click.argument("words", metavar="[COMMAND]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="List every command.")
def _help(words: tuple[str, ...], everything: bool) -> None:
    """Show the help of learnctl, or of a command."""
    cli([*words, "--help"], prog_name="learnctl", obj=_SECTIONS if everything else None)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_NAMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name == "help":
            return _help
        if cmd_name in _NAMES:
            return _load(cmd_name)
        self.commands = {name: _load(name) for name in _NAMES}  # for click to suggest from
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _NAMES))
        for heading, names in (ctx.obj or _MAIN_SECTIONS).items():
            rows = [(n.ljust(width), _load(n).get_short_help_str(200)) for n in names.split()]
            with formatter.section(heading):
                formatter.write_dl(rows)
        if not ctx.obj:
            formatter.write_paragraph()
            formatter.write_text("`learnctl help --all` lists the rest, such as config and pause.")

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


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="learnctl %(version)s")
def cli() -> None:
    """So that you never tell Claude Code or Codex a thing a third time.

    \b
    A lesson is something that you said, which later sessions are told.
    A mistake is a call that keeps failing, which they are warned of.
    A guard stops a command or an edit that you have ruled out.
    A skill is a procedure, which learnctl can write or improve.
    """


def main() -> None:
    # A shell does not split at the full-width space that a Japanese keyboard types.
    command = [word for first in sys.argv[1:2] for word in first.split("\u3000", 1) if word]
    cli([*command, *sys.argv[2:]], prog_name="learnctl")
