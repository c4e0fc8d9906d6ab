"""`uninstall`."""

import shlex
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import click

from learnctl_client.approval import agrees
from learnctl_client.output import say
from learnctl_client.setup import agents as installed
from learnctl_client.setup import plugin, purge, service
from learnctl_client.setup.plan import Plan, applied, pending, short, show
from learnctl_learning.steps.steps import CLAUDE_CODE
from learnctl_protocol.errors import Refusal, refusing
from learnctl_protocol.paths import Paths
from learnctl_state import consent
from learnctl_state.hosts import profiles
from learnctl_state.hosts.profiles import Profile

_AGAIN = "Put that right, and run the same command again."


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Ask nothing.")
@installed.agent_option
@click.option(
    "--profile", "folder", metavar="FOLDER", help="Only this one, such as ~/.claude-work."
)
@click.option(
    "--purge", "purging", is_flag=True, help="Also remove all that was learned, for good."
)
def uninstall(yes: bool, agents: tuple[str, ...], folder: str | None, purging: bool) -> None:
    """Remove the service, the hooks and the links to learned skills.

    What was learned is kept, and `learnctl install` picks it up again.
    """
    paths = Paths.locate()
    known = installed.known(paths)
    going = active = [each for each in known if each.active]
    if agents or folder is not None:
        going = _named(active, agents, folder)
        if purging:
            hint = "Leave out --purge. `learnctl forget` removes single things."
            raise Refusal("All profiles share what was learned, so one cannot be purged.", hint)
    staying = [each for each in active if each not in going]
    files: Plan = {}
    for each in going if staying else [*going, *installed.here(paths)[:1]]:
        files |= installed.removal(paths, each, staying)
    if known and not purging:
        files[paths.profiles] = profiles.file_of(installed.removed(known, going, time.time()))
    if staying:
        _remove_some(paths, going, pending(files), yes=yes)
    else:
        _remove_all(paths, going, files, yes=yes, purging=purging)
    for each in going:
        if each.agent == CLAUDE_CODE and plugin.own_hooks(each.path):
            say(f"Take learnctl's hooks out of {short(each.path / 'settings.json')}.", "yellow")


def _named(active: Sequence[Profile], agents: Sequence[str], folder: str | None) -> list[Profile]:
    found = [
        each
        for each in active
        if (not agents or each.agent in agents)
        and (folder is None or each.is_at(Path(folder.strip()).expanduser()))
    ]
    if not found:
        hint = f"It is installed in: {', '.join(each.title for each in active) or 'nothing'}."
        raise Refusal(f"learnctl is not installed in {folder or ' or '.join(agents)}.", hint)
    return found


def _remove_some(paths: Paths, going: Sequence[Profile], changes: Plan, *, yes: bool) -> None:
    from learnctl_state.skills import links

    names = " and ".join(each.title for each in going)
    say(f"This takes learnctl's hooks and links out of {names}:")
    show(changes)
    say("The turns that are stored of it are purged, so that no model is sent them.")
    if not (yes or agrees("Go ahead?")):
        raise Refusal("Nothing was changed.", "--yes approves it.")
    with refusing("remove", hint=_AGAIN), applied(changes):
        if unlinked := links.remove_unused(paths):
            show(dict.fromkeys(unlinked))
        for each in going:
            installed.remove_empty_folders(each)
    say(f"\nlearnctl no longer reads or serves {names}. The lessons from there stay.", "green")


def _remove_all(
    paths: Paths, going: Sequence[Profile], files: Plan, *, yes: bool, purging: bool
) -> None:
    from learnctl_state.guards import published
    from learnctl_state.skills import links

    manager = service.manager_for(paths)
    changes = pending(service.removal(paths, manager) | files)
    say("This stops the daemon, and removes the links to learned skills and these files:")
    show(changes | dict.fromkeys(purge.stored(paths) if purging else ()))
    question = "Remove all that was learned, for good?" if purging else "Go ahead?"
    if not (yes or agrees(question)):
        raise Refusal("Nothing was changed.", "--yes approves it.")
    service.stop(paths)
    if paths.data.is_dir() and not purging:
        consent.save(paths, consent.read(paths).withdrawn(time.time()))
    with refusing("remove", hint=_AGAIN):
        if (guards := paths.run / published.FILE).exists():
            guards.write_bytes(b"")  # a session that is still running keeps its hooks
        if unlinked := links.remove_all(paths):
            show(dict.fromkeys(unlinked))
        with applied(changes):
            for each in going:
                installed.remove_empty_folders(each)
        if manager.file in changes:
            with suppress(Refusal):
                manager.reload()
        left = purge.remove(paths) if purging else []
    say("\nlearnctl is uninstalled.", "green")
    if not purging:
        say(f"What it learned stays in {short(paths.data)}. --purge removes that too.")
    for folder in left:
        say(f"{short(folder)} stays, as it holds files that are not learnctl's.")
    if (Path(sys.prefix) / "installed-by-script").exists():
        say(f"To remove the program too: rm -r {shlex.quote(sys.prefix)} ~/.local/bin/learnctl")
