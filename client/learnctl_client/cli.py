"""The `learnctl` command."""

import sys
from importlib import import_module
from typing import Any

import click

from learnctl_client import __version__
from learnctl_client.output import print_json, say, show_diff
from learnctl_protocol.errors import Refusal

# Under each heading of the help: a command, and its module in `commands/`. A module is imported
# only when its command runs, since `status --short` runs at every redraw of a status line.
_SECTIONS = {
    "Every day": {
        "status": "status",
        "review": "review",
        "remember": "remember",
        "why": "why",
        "undo": "history",
    },
    "See what it knows": {
        "scan": "scan",
        "lessons": "lessons",
        "fixes": "fixes",
        "search": "search",
        "report": "report",
        "history": "history",
    },
    "Act on it": {
        "guard": "guard",
        "share": "share",
        "skills": "skills",
        "promote": "promote",
        "forget": "forget",
        "run-now": "run_now",
    },
    "Instincts and projects": {
        "instincts": "instincts",
        "evolve": "evolve",
        "import": "sharing",
        "export": "sharing",
        "prune": "instincts",
        "projects": "projects",
        "observations": "projects",
    },
    "Running it": {
        "install": "install",
        "doctor": "doctor",
        "logs": "logs",
        "config": "config",
        "exclude": "config",
        "pause": "pause",
        "resume": "pause",
        "start": "lifecycle",
        "stop": "lifecycle",
        "daemon": "lifecycle",
        "emit": "lifecycle",
        "completions": "completions",
        "uninstall": "uninstall",
    },
}
_MODULES = {name: module for section in _SECTIONS.values() for name, module in section.items()}


def _load(name: str) -> click.Command:
    module = vars(import_module(f"learnctl_client.commands.{_MODULES[name]}"))
    return next(c for c in module.values() if isinstance(c, click.Command) and c.name == name)


@click.command("help")
@click.argument("words", metavar="[COMMAND]...", nargs=-1)
def _help(words: tuple[str, ...]) -> None:
    """Show the help of learnctl, or of a command."""
    cli([*words, "--help"], prog_name="learnctl")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name == "help":
            return _help
        if cmd_name in _MODULES:
            return _load(cmd_name)
        self.commands = {name: _load(name) for name in _MODULES}  # for click to suggest from
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _MODULES))
        for heading, names in _SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl(
                    [(name.ljust(width), _load(name).get_short_help_str(200)) for name in names]
                )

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
    """Let Claude Code and Codex learn from their own work."""


def main() -> None:
    cli(prog_name="learnctl")
