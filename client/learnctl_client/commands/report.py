"""`report`."""

import os
from pathlib import Path

import click

from learnctl_client.connection import ask
from learnctl_client.options import json_option, scoped
from learnctl_client.output import tell
from learnctl_client.reporting import terminal
from learnctl_protocol.errors import refusing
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

        with (
            refusing("write", html, "Give another path."),
            open(html, "wb", opener=_private) as file,
        ):
            file.write(page.render(view, projects=scope.all).encode())
    if as_json or html:
        tell(
            view, as_json, f"Wrote {html}. It quotes your sessions, so read it before you share it."
        )
    else:
        terminal.show(view, projects=scope.all)


def _private(name: str, flags: int) -> int:
    return os.open(name, flags, 0o600)
