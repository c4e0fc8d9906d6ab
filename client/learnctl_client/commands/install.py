"""`install`."""

import click

from learnctl_client.output import say
from learnctl_client.setup import plugin
from learnctl_client.setup.plan import applied, pending
from learnctl_protocol.paths import Paths


@click.command()
@click.option("--yes", "-y", is_flag=True, required=True, help="Ask nothing.")
@click.option("--no-service", is_flag=True, help="Start the daemon on demand instead.")
def install(yes: bool, no_service: bool) -> None:
    """Set up the Claude Code plugin."""
    paths = Paths.locate()
    with applied(pending(plugin.plan(paths))):
        say(f"The plugin is in {plugin.folder(paths)}.")


COMMANDS = [install]
