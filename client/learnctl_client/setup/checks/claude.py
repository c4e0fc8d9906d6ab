"""Claude Code's side: its version, the plugin, the hooks, and a second observer."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from learnctl_client import __version__
from learnctl_client.setup import plugin
from learnctl_client.setup.checks.check import INSTALL, Check
from learnctl_client.setup.checks.round_trip import SKIPS, round_trip
from learnctl_client.setup.plan import short
from learnctl_client.sources import ecc_stores
from learnctl_daemon.backends import claude_program
from learnctl_daemon.backends.claude_program import dotted
from learnctl_protocol.errors import Refusal
from learnctl_protocol.paths import Paths
from learnctl_state import config
from learnctl_state.clock import DAY
from learnctl_state.hosts.claude_code import managed
from learnctl_state.listing import read_json, table
from learnctl_state.settings import Model

PLUGIN_FOLDER_SINCE = (2, 1, 157)
STOP_CONTEXT_SINCE = (2, 1, 163)


def release(paths: Paths) -> Iterator[Check]:
    """There is no `claude` command with only an IDE's or the desktop app's copy."""
    settings = Model()
    with suppress(Refusal):  # the config has a check of its own
        settings = config.load(paths.config).settings.model
    binary, need = claude_program.find(settings), dotted(STOP_CONTEXT_SINCE)
    if (found := claude_program.version(binary) if binary else None) is None:
        fix = "If you do use the command, run `learnctl config set model.claude_path PATH`."
        yield Check("Claude Code", "warn", "No `claude` was found, so its version is unknown.", fix)
    elif found < PLUGIN_FOLDER_SINCE and not plugin.own_hooks(paths.claude):
        fault = f"Claude Code {dotted(found)} does not load the plugin, and learnctl needs {need}."
        fix = "Run `claude update`, or put `learnctl install --print-hooks` in settings.json."
        yield Check("Claude Code", "fail", fault, fix)
    elif found < STOP_CONTEXT_SINCE:
        fault = f"drops a Stop hook's answer, so inline reflection takes {need}."
        yield Check(
            "Claude Code", "fail", f"Claude Code {dotted(found)} {fault}", "Run `claude update`."
        )
    else:
        yield Check("Claude Code", "ok", dotted(found))


def installed_plugin(paths: Paths, profile: Path) -> Iterator[Check]:
    in_plugin, own = plugin.plugin_hooks(profile), plugin.own_hooks(profile)
    installed = plugin.is_installed(profile)
    if not (installed or own):
        fault = "It is not installed."
    elif installed and (found := plugin.manifest(profile).get("version")) != __version__:
        fault = f"It is version {found}, and learnctl is {__version__}."
    elif missing := plugin.hooks(paths)["hooks"].keys() - {*in_plugin, *own}:
        fault = f"There is no hook for {', '.join(sorted(missing))}."
    elif twice := in_plugin.keys() & own.keys():
        fault = f"settings.json also has hooks for {', '.join(sorted(twice))}, so they run twice."
    else:
        fault = ""
    if fault:
        yield Check("plugin", "fail", fault, INSTALL)
    else:
        yield Check(
            "plugin", "ok", short(profile / plugin.FOLDER) if installed else "Your own hooks"
        )
    yield from _switched_off(profile / "settings.json")


def hooks(paths: Paths, profile: Path) -> Iterator[Check]:
    if commands := plugin.plugin_hooks(profile) | plugin.own_hooks(profile):
        yield from round_trip(paths, next(iter(commands.values())))


def ecc_observer(profile: Path) -> Iterator[Check]:
    logs = (
        log
        for home in ecc_stores()
        for pattern in ("observations.jsonl", "projects/*/observations.jsonl")
        for log in home.glob(pattern)
    )
    recent = next((log for log in logs if log.stat().st_mtime > time.time() - DAY), None)
    if recent or "continuous-learning" in json.dumps(
        read_json(profile / "settings.json").get("hooks")
    ):
        sign = f"it wrote {short(recent)} in the last day" if recent else "settings.json runs it"
        fix = (
            "Bring its instincts over with `learnctl import --from-ecc`, and remove its observe"
            " hooks. Do not set ECC_SKIP_OBSERVE: learnctl obeys that too."
        )
        yield Check("ECC", "warn", f"Its observer also runs: {sign}.", fix)
    else:
        yield Check("ECC", "ok", "Its observer does not run")


def _switched_off(path: Path) -> Iterator[Check]:
    settings, file = read_json(path), short(path)
    if settings.get("disableAllHooks") is True:
        yield Check("plugin", "fail", "All hooks are off.", f"Take disableAllHooks out of {file}.")
    if keys := ", ".join(managed.against_plugin()):
        message = f"The managed settings in {managed.FOLDER} switch it off, by {keys}."
        yield Check("plugin", "fail", message, "Ask your administrator to allow it.")
    for name, enabled in table(settings, "enabledPlugins").items():
        if name.startswith("learnctl@") and enabled is False:
            yield Check("plugin", "fail", "It is disabled.", f"Run `claude plugin enable {name}`.")
    for name, value in SKIPS.items():
        message = f"Sessions with {name}={value} are not learned from."
        if str(table(settings, "env").get(name)) == value:
            yield Check("plugin", "warn", message, f"Take it out of `env` in {file}.")
        elif os.environ.get(name) == value:
            yield Check("plugin", "warn", message, f"This shell sets it. Run `unset {name}`.")
