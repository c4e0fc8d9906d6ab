"""`report`."""

import os
from pathlib import Path

import click

from learnctl_client.connection import ask
from learnctl_client.options import json_option, scoped
from learnctl_client.output import print_json, say
from learnctl_client.reporting import terminal
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.report import Report


@click.command()
@click.option(
    "--html",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    metavar="FILE",
    help="Write one self-contained page with charts.",
)
@click.option("--days", type=click.IntRange(1, 1095), metavar="N", help="Only the last N days.")
@scoped
@json_option
def report(scope: Scope, html: Path | None, days: int | None, as_json: bool) -> None:
    """Show whether it helps: what you repeat, and mistakes over time."""
    view = ask(Report(scope, days))
    if html:
        from learnctl_client.reporting import page

        _write(html, page.render(view, projects=scope.all))
    if as_json:
        print_json(view)
    elif html:
        say(f"Wrote {html}. It quotes your sessions, so read it before you share it.")
    else:
        terminal.show(view, projects=scope.all)


def _write(path: Path, text: str) -> None:
    try:
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(text.encode())
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror}.", "Give another path.") from None
