"""`daemon`, `start`, `stop` and the help for `emit`."""

import os
from contextlib import suppress

import click

from learnctl_client.connection import ask, is_running, wait_until_stopped
from learnctl_client.launch import DAEMON
from learnctl_client.options import json_option
from learnctl_client.output import print_json, say
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.status import Ping, Shutdown
from learnctl_protocol.paths import Paths, make_private


@click.command()
def daemon() -> None:
    """Run the daemon in the foreground."""
    os.execv(DAEMON[0], DAEMON)


@click.command()
@json_option
def start(as_json: bool) -> None:
    """Start the daemon, and let hooks start it again when needed."""
    Paths.locate().stopped.unlink(missing_ok=True)
    pid = ask(Ping(), timeout=30).pid
    if as_json:
        print_json({"running": True, "pid": pid})
    else:
        say(f"learnctl is running (pid {pid}).")


@click.command()
@json_option
def stop(as_json: bool) -> None:
    """Stop the daemon, and keep it stopped until `learnctl start`."""
    paths = Paths.locate()
    make_private(paths.state)
    make_private(paths.run)
    paths.stopped.touch()
    if is_running(paths):
        with suppress(Refusal):
            ask(Shutdown(), start=False, timeout=10)
    if not wait_until_stopped(paths):
        raise Refusal("The daemon did not stop.", "`learnctl logs` shows its pid.")
    if as_json:
        print_json({"running": False})
    else:
        say("learnctl is stopped.")


@click.command()
def emit() -> None:
    """Pass a Claude Code hook's payload, on standard input, to the daemon.

    Prints the daemon's answer, if there is one, and always exits 0.
    """
    from learnctl_client import hook

    hook.emit([])


COMMANDS = [daemon, start, stop, emit]
