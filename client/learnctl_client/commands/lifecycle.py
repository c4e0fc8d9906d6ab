"""`daemon`, `start`, `stop` and the help for `emit`."""

import os
import time

import click

from learnctl_client.launch import DAEMON
from learnctl_client.options import json_option
from learnctl_client.output import tell
from learnctl_protocol.paths import Paths
from learnctl_state.hosts import profiles


@click.command()
def daemon() -> None:
    """Run the daemon in the foreground."""
    profiles.allow_reading(Paths.locate(), time.time())
    os.execv(DAEMON[0], DAEMON)


@click.command()
@json_option
def start(as_json: bool) -> None:
    """Start the daemon, and let hooks start it again when needed."""
    from learnctl_client.setup import service

    profiles.allow_reading(paths := Paths.locate(), time.time())
    pid = service.start(paths)
    tell({"running": True, "pid": pid}, as_json, f"learnctl is running (pid {pid}).")


@click.command()
@json_option
def stop(as_json: bool) -> None:
    """Stop the daemon, and keep it stopped until `learnctl start`."""
    from learnctl_client.setup import service

    service.stop(Paths.locate())
    tell({"running": False}, as_json, "learnctl is stopped.")


@click.command()
def emit() -> None:
    """Pass a Claude Code hook's payload, on standard input, to the daemon.

    Prints the daemon's answer, if there is one, and always exits 0.
    """
    from learnctl_client import hook

    hook.emit([])
