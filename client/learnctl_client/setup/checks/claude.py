"""Claude Code's side: its version, the plugin, the hooks, and a second observer."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress

from learnctl_client import __version__
from learnctl_client.setup import host, plugin
from learnctl_client.setup.checks.check import INSTALL, Check
from learnctl_client.setup.checks.round_trip import SKIPS, round_trip
from learnctl_client.setup.plan import short
from learnctl_client.sources import ecc_stores
from learnctl_daemon.backends.claude_program import dotted
from learnctl_protocol.errors import Refusal
from learnctl_protocol.paths import Paths
from learnctl_state import config
from learnctl_state.clock import DAY
from learnctl_state.hosts.claude_code import managed
from learnctl_state.settings import Model


def release(paths: Paths) -> Iterator[Check]:
    settings = Model()
    with suppress(Refusal):  # the config has a check of its own
        settings = config.load(paths.config).settings.model
    if (found := host.version(settings)) is None:
        fix = "If you do use the command, run `learnctl config set model.claude_path PATH`."
        yield Check("Claude Code", "warn", "No `claude` was found, so its version is unknown.", fix)
    elif problem := host.too_old(paths, found):
        yield Check("Claude Code", "fail", problem.message, problem.hint)
    else:
        yield Check("Claude Code", "ok", dotted(found))


def installed_plugin(paths: Paths) -> Iterator[Check]:
    in_plugin, own = plugin.plugin_hooks(paths), plugin.own_hooks(paths)
    installed = plugin.is_installed(paths)
    if not (installed or own):
        fault = "It is not installed."
    elif installed and (found := plugin.installed_version(paths)) != __version__:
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
        yield Check("plugin", "ok", short(plugin.folder(paths)) if installed else "Your own hooks")
    yield from _switched_off(paths)


def hooks(paths: Paths) -> Iterator[Check]:
    if commands := plugin.plugin_hooks(paths) | plugin.own_hooks(paths):
        yield from round_trip(paths, next(iter(commands.values())))


def ecc_observer(paths: Paths) -> Iterator[Check]:
    logs = (
        log
        for home in ecc_stores()
        for pattern in ("observations.jsonl", "projects/*/observations.jsonl")
        for log in home.glob(pattern)
    )
    recent = next((log for log in logs if log.stat().st_mtime > time.time() - DAY), None)
    if recent or "continuous-learning" in json.dumps(plugin.user_settings(paths).get("hooks")):
        sign = f"it wrote {short(recent)} in the last day" if recent else "settings.json runs it"
        fix = (
            "Bring its instincts over with `learnctl import`, and remove its observe hooks. "
            "Do not set ECC_SKIP_OBSERVE: learnctl obeys that too."
        )
        yield Check("ECC", "warn", f"Its observer also runs: {sign}.", fix)
    else:
        yield Check("ECC", "ok", "Its observer does not run")


def _switched_off(paths: Paths) -> Iterator[Check]:
    settings, file = plugin.user_settings(paths), short(paths.claude / "settings.json")
    if settings.get("disableAllHooks") is True:
        yield Check("plugin", "fail", "All hooks are off.", f"Take disableAllHooks out of {file}.")
    if keys := ", ".join(managed.against_plugin()):
        message = f"The managed settings in {managed.FOLDER} switch it off, by {keys}."
        yield Check("plugin", "fail", message, "Ask your administrator to allow it.")
    plugins, env = (
        found if isinstance(found := settings.get(key), dict) else {}
        for key in ("enabledPlugins", "env")
    )
    for name, enabled in plugins.items():
        if name.startswith("learnctl@") and enabled is False:
            yield Check("plugin", "fail", "It is disabled.", f"Run `claude plugin enable {name}`.")
    for name, value in SKIPS.items():
        message = f"Sessions with {name}={value} are not learned from."
        if str(env.get(name)) == value:
            yield Check("plugin", "warn", message, f"Take it out of `env` in {file}.")
        elif os.environ.get(name) == value:
            yield Check("plugin", "warn", message, f"This shell sets it. Run `unset {name}`.")
