"""`uninstall`."""

import shlex
import sys
import time
from contextlib import suppress
from pathlib import Path

import click

from learnctl_client.approval import agrees
from learnctl_client.output import say
from learnctl_client.setup import plugin, purge, service
from learnctl_client.setup.plan import applied, pending, short, show
from learnctl_protocol.errors import Refusal
from learnctl_protocol.paths import Paths
from learnctl_state import consent


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Ask nothing.")
@click.option(
    "--purge", "purging", is_flag=True, help="Also remove all that was learned, for good."
)
def uninstall(yes: bool, purging: bool) -> None:
    """Remove the service, the plugin and the links to learned skills.

    What was learned is kept, and `learnctl install` picks it up again.
    """
    from learnctl_state.skills import links

    paths = Paths.locate()
    manager = service.manager_for(paths)
    changes = pending(service.removal(paths, manager) | plugin.removal(paths))
    say("This stops the daemon, and removes the links to learned skills and these files:")
    show(changes | dict.fromkeys(purge.stored(paths) if purging else ()))
    question = "Remove all that was learned, for good?" if purging else "Go ahead?"
    if not (yes or agrees(question)):
        raise Refusal("Nothing was changed.", "--yes approves it.")
    service.stop(paths)
    if paths.data.is_dir() and not purging:
        consent.save(paths, consent.read(paths).withdrawn(time.time()))
    try:
        if unlinked := links.remove_all(paths):
            show(dict.fromkeys(unlinked))
        with applied(changes):
            plugin.remove_empty_folders(paths)
        if manager.file in changes:
            with suppress(Refusal):
                manager.reload()
        left = purge.remove(paths) if purging else []
    except OSError as error:
        message = f"Cannot remove {error.filename}: {error.strerror}."
        raise Refusal(message, "Put that right, and run the same command again.") from error
    say("\nlearnctl is uninstalled.", "green")
    if not purging:
        say(f"What it learned stays in {short(paths.data)}. --purge removes that too.")
    for folder in left:
        say(f"{short(folder)} stays, as it holds files that are not learnctl's.")
    if plugin.own_hooks(paths):
        say(f"Take learnctl's hooks out of {short(paths.claude / 'settings.json')}.", "yellow")
    if (Path(sys.prefix) / "installed-by-script").exists():
        say(f"To remove the program too: rm -r {shlex.quote(sys.prefix)} ~/.local/bin/learnctl")
