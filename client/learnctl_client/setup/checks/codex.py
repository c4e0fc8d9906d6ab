"""Codex's side: whether the hooks are there, trusted and answered."""

from collections.abc import Iterator
from pathlib import Path

from learnctl_client.setup import codex
from learnctl_client.setup.checks.check import Check
from learnctl_client.setup.checks.round_trip import round_trip
from learnctl_client.setup.plan import short
from learnctl_protocol.paths import Paths
from learnctl_state.hosts.codex import hook_file
from learnctl_state.listing import table

_INSTALL = "Run `learnctl install --agent codex`."


def hooks(paths: Paths, folder: Path) -> Iterator[Check]:
    file, config = folder / hook_file.NAME, short(folder / "config.toml")
    if file.is_file():
        hook_file.parse(file.read_bytes(), file)  # which refuses, and says why
    if missing := ", ".join(hook_file.missing(folder)):
        yield Check("Codex", "fail", f"{short(file)} has no hook for {missing}.", _INSTALL)
        return
    try:
        features = table(hook_file.settings(folder), "features")
        untrusted = ", ".join(hook_file.untrusted(folder))
    except ValueError as error:
        yield Check("Codex", "fail", f"{config}: {error}.", "Correct the file in an editor.")
        return
    if features.get("hooks", features.get("codex_hooks")) is False:
        yield Check("Codex", "fail", "All hooks are off.", f"See [features] in {config}.")
    elif untrusted:
        yield Check("Codex", "warn", f"Not trusted yet: {untrusted}.", codex.TRUST)
    else:
        yield Check("Codex", "ok", f"{short(file)}, trusted")
    yield from round_trip(
        paths, ["/bin/sh", "-c", hook_file.installed(folder)["SessionStart"].command]
    )
