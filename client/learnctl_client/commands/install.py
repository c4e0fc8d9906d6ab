"""`install`."""

import json
import os
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import click
from msgspec.structs import replace

from learnctl_client import first_run
from learnctl_client.approval import confirm
from learnctl_client.commands import mistakes as listing
from learnctl_client.commands.status import describe_reading
from learnctl_client.connection import ask, is_running
from learnctl_client.launch import launch
from learnctl_client.output import say
from learnctl_client.setup import agents as installed
from learnctl_client.setup import backend as backends
from learnctl_client.setup import codex, manager, plugin, service
from learnctl_client.setup.plan import Plan, applied, check_writable, pending, short, show
from learnctl_learning.steps.steps import CLAUDE_CODE, CODEX
from learnctl_learning.text import count
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.lessons import OfferHistory
from learnctl_protocol.messages.signals import ListMistakes
from learnctl_protocol.messages.status import CatchUp, Checkup, Health, TrialCall
from learnctl_protocol.paths import Paths
from learnctl_state import config, consent
from learnctl_state.hosts import profiles
from learnctl_state.hosts.profiles import Profile

_FIRST_RUN_SECONDS = 180
_MISTAKE_NOTES = {"known": "", "waiting": "waits for your approval", "expired": "not seen lately"}


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Ask nothing, and keep the config as it is.")
@installed.agent_option
@click.option(
    "--private/--no-private",
    default=None,
    help="Keep this profile's sessions and files from the model.",
)
@click.option(
    "--backend",
    type=click.Choice(backends.BACKENDS, case_sensitive=False),
    help="Use this model backend. For anthropic, ANTHROPIC_API_KEY is saved in a private file.",
)
@click.option("--base-url", default="", metavar="URL", help="The address of the model's server.")
@click.option("--model", default="", metavar="NAME", help="The model to use for every pass.")
@click.option("--no-service", is_flag=True, help="Have hooks start the daemon on demand instead.")
@click.option("--dry-run", is_flag=True, help="Only show what it would write.")
@click.option("--print-hooks", is_flag=True, help="Only print the hooks, for your settings.json.")
def install(
    yes: bool,
    agents: tuple[str, ...],
    private: bool | None,
    backend: str | None,
    base_url: str,
    model: str,
    no_service: bool,
    dry_run: bool,
    print_hooks: bool,
) -> None:
    """Set up your agents' hooks and the user service, and read your history.

    It adds the profile that CLAUDE_CONFIG_DIR or CODEX_HOME means, and keeps those that it had.
    Running it again is harmless, and is the step to take after an upgrade.
    """
    paths = Paths.locate()
    if print_hooks:
        hooks = codex.hooks(paths) if CODEX in agents else plugin.hooks(paths, shell=True)
        click.echo(json.dumps(hooks, indent=2))
        return
    chosen = service.manager_for(paths)
    no_service_because = "You asked for no service." if no_service else chosen.unreachable()
    # A service that cannot be reached from this shell is left for the sessions that can.
    in_use = chosen if no_service or not no_service_because else None
    try:
        asking = not (yes or dry_run)
        wanted = _Wanted(
            installed.chosen(paths, agents, asking=asking), private, backend, base_url, model
        )
        changes = _plan(paths, in_use, no_service_because, wanted, asking=asking)
        if dry_run:
            say("Nothing was changed.")
            return
        if not yes and not confirm("Go ahead?", default=True):
            raise Refusal("Nothing was changed.")
    except click.Abort:
        hint = "" if sys.stdin.isatty() else "With no terminal to ask in, give --yes."
        raise Refusal("\nNothing was changed.", hint) from None
    before = config.load(paths.config).settings.model
    _apply(paths, changes, chosen)
    newly_chosen = bool(backend) or config.load(paths.config).settings.model != before
    if _report(paths, changes, prove=newly_chosen):
        _read_history(asking=not yes)


class _Wanted(NamedTuple):
    profiles: list[Profile]
    private: bool | None
    backend: str | None
    base_url: str
    model: str


def _plan(
    paths: Paths,
    chosen: manager.Manager | None,
    no_service_because: str,
    wanted: _Wanted,
    *,
    asking: bool,
) -> Plan:
    """Find out what to write, and show it."""
    settings = config.load(paths.config).settings
    for folder in (paths.data, paths.logs, paths.run):
        check_writable(folder)
    before, backend = installed.known(paths), wanted.backend
    after = installed.added(before, wanted.profiles, wanted.private, time.time())
    files: Plan = {}
    for each in after:
        if each.active and (each.path.is_dir() or installed.listed(each, wanted.profiles)):
            files |= installed.plan(paths, each)
    files[paths.consent] = _consent(paths).given(time.time()).file
    if chosen and no_service_because:
        files |= service.removal(paths, chosen)
    elif chosen:
        files |= service.plan(paths, chosen, manager.environment(settings.model))
    pending(files)  # refuses before any question is asked

    name = backend or (backends.ask_which(settings) if asking else settings.model.backend)
    model = backends.chosen_model(
        settings.model, name, wanted.base_url, wanted.model, asking=asking
    )
    files |= backends.config_plan(paths, settings, model, asking=asking)
    if name == "anthropic":
        files |= backends.key_plan(
            paths, settings, chosen=bool(backend), asking=asking, for_service=not no_service_because
        )
    say("\nBackend" if asking else "Backend", "bold")
    backends.show(name, replace(settings, model=model))
    if asking and name != "none" and wanted.private is None and any(p.active for p in before):
        for each in (p for p in wanted.profiles if not installed.listed(p, before)):
            kept = not confirm(f"May {name} read {each.title} too?", default=True)
            after = installed.added(after, [each], kept, time.time())
    afresh = name == "claude-cli" and (bool(backend) or name != settings.model.backend)
    for each in (p for p in wanted.profiles if p.agent == CLAUDE_CODE):
        after = installed.with_login(after, each) if afresh else after
        files |= installed.provider_plan(paths, each, afresh=afresh)
    files[paths.profiles] = profiles.file_of(after)
    say("Agents", "bold")
    for each in (p for p in after if p.active):
        say(f"  {each.title}: {backends.destination(name, each, after)}")
    if name != "none" and any(p.active and not p.private for p in after):
        say("  `learnctl install --private` keeps a profile from the model.", "dim")
    say("Daemon", "bold")
    if chosen is None or no_service_because:
        say(f"  {no_service_because}\n  The hooks start the daemon on demand.")
    else:
        say(f"  A {chosen.name} user service starts it at login, and again if it fails.")
        for variable in manager.secret_proxies():
            say(f"  {variable} holds a password, so the service does not get it.", "yellow")
    say("Files", "bold")
    show(changes := pending(files))
    say()
    return changes


def _consent(paths: Paths) -> consent.Consent:
    """The consent so far. Release 0.1.0's `uninstall` recorded its time only in the stop marker."""
    if paths.stopped.exists() and not (plugin.is_hooked(paths.claude) or paths.consent.exists()):
        return consent.read(paths).withdrawn(paths.stopped.stat().st_mtime)
    return consent.read(paths)


def _apply(paths: Paths, changes: Plan, chosen: manager.Manager) -> None:
    """The daemon is always started afresh, since its code may have changed."""
    had_service, was_stopped = chosen.serves_this_home(), paths.stopped.exists()
    was_running = is_running(paths)
    service.stop(paths)
    try:
        with applied(changes):
            try:
                if changes.get(chosen.file):
                    chosen.reload()
                elif had_service:
                    with suppress(Refusal):  # a service can be removed with its manager away
                        chosen.reload()
                service.start(paths)
            except BaseException:
                service.stop(paths)
                raise
    except BaseException as error:
        if chosen.file in changes:
            with suppress(Refusal):
                chosen.reload()
        if not was_stopped:
            paths.stopped.unlink(missing_ok=True)
        if was_running:
            launch(str(paths.state), wait=0)
        if isinstance(error, Refusal):
            error.hint = f"Nothing was changed. {error.hint}".strip()
        raise


def _read_history(*, asking: bool) -> None:
    """Read all that the person has typed: by itself on a first install, else on request."""
    offer = ask(OfferHistory())
    if not offer.projects or offer.accepted:
        return
    say(f"\n{first_run.cost(offer)}")
    wanted = offer.by_default
    if asking:
        wanted = confirm("Read them now, to find what you keep having to say?", wanted)
    if asking or wanted:
        ask(OfferHistory(accept=wanted))
    if not wanted:
        say("`learnctl run-now --history` does that when you want it.", "dim")
        return

    runs = list(first_run.read(offer, _FIRST_RUN_SECONDS))
    last = runs[-1]
    stopped = last.outcome != "done" and last.reason != "nothing_new"
    if stopped:
        say(f"! {last.detail}", "yellow")
    if stopped or last.more or last.project != offer.projects[-1]:
        say("The rest is read in the background.", "dim")
    if any(run.outcome == "done" for run in runs):
        first_run.show_most_said()


def _show_mistakes() -> None:
    found = ask(ListMistakes(Scope(os.getcwd(), all=True)), timeout=120).mistakes
    found.sort(key=lambda each: each.state == "expired")
    if told := [each for each in found if each.state in _MISTAKE_NOTES and each.sessions > 1]:
        say(
            f"\nIt found {count(len(told), 'mistake that repeats', 'mistakes that repeat')}", "bold"
        )
        for each in told[:3]:
            listing.show(each, listing.where(each), _MISTAKE_NOTES[each.state])
        if len(told) > 3:
            say("  `learnctl mistakes --all` lists the rest.", "dim")
        say()


def _prove(checkup: Health, *, with_a_call: bool) -> bool:
    """Whether the backend seems to work. If not, it says why."""
    problem = checkup.backend_problem
    if with_a_call and not problem and checkup.backend != "none":
        run = ask(TrialCall())
        if run.outcome == "done":
            say(f"The model answered a test call: {run.tokens:,} tokens, ${run.usd:.4f}.")
        else:
            problem = f"A test call failed. {run.detail} `learnctl doctor --call` tries again."
    if problem:
        say(f"! {problem}", "yellow")
    return not problem


def _report(paths: Paths, changes: Plan, *, prove: bool) -> bool:
    """Returns whether the backend seems to work."""
    from learnctl_client.setup.checks.claude import release

    say("learnctl is installed and running.", "green")
    reading, active = ask(CatchUp()), profiles.active(paths)
    if reading.sessions:
        say(f"Transcripts: {describe_reading(reading)}.")
    else:
        say(f"There is no history in {' or '.join(short(p.history[0]) for p in active)} yet.")
    checkup, settings = ask(Checkup(), timeout=120), config.load(paths.config).settings
    works = _prove(checkup, with_a_call=prove)
    uses_claude = any(each.agent == CLAUDE_CODE for each in active)
    for check in release(paths) if uses_claude else ():
        if check.status == "fail":
            say(f"! {check.message} {check.fix}", "yellow")
    _show_mistakes()
    if any(p.agent == CODEX and codex.needs_trust(p.path, changes) for p in active):
        say(f"! {codex.TRUST}", "yellow")
    say("It works from your next session on.\n")
    steps = {
        "learnctl scan": "what repeats in your history" if reading.sessions else "",
        "learnctl status": "what it is doing",
        "learnctl doctor": "check the installation",
    }
    for each in filter(installed.is_present, installed.here(paths)):
        if not installed.listed(each, profiles.read(paths)):
            steps[f"learnctl install --agent {each.agent}"] = f"add {each.title}"
    if checkup.backend == "none":
        steps["learnctl install --backend NAME"] = "learn with a model, such as anthropic"
        if settings.reflect == "background":
            steps["learnctl config set reflect inline"] = "or have the agent write up its sessions"
    for command, purpose in steps.items():
        if purpose:
            say(f"  {command:<38}{purpose}")
    return works
