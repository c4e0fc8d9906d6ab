"""The Claude Code that this shell would run."""

from learnctl_client.setup import plugin
from learnctl_daemon.backends import claude_program
from learnctl_protocol.messages.status import Problem
from learnctl_protocol.paths import Paths
from learnctl_state.settings import Model

PLUGIN_FOLDER_SINCE = (2, 1, 157)


def version(settings: Model) -> claude_program.Version | None:
    """None if there is no `claude` command, as with only an IDE's or the desktop app's copy."""
    binary = claude_program.find(settings)
    return claude_program.version(binary) if binary else None


def too_old(paths: Paths, found: claude_program.Version | None) -> Problem | None:
    if found is None or found >= PLUGIN_FOLDER_SINCE or plugin.own_hooks(paths):
        return None
    have, need = map(claude_program.dotted, (found, PLUGIN_FOLDER_SINCE))
    return Problem(
        f"Claude Code {have} does not load the plugin: that takes {need}.",
        "Run `claude update`, or put `learnctl install --print-hooks` in settings.json.",
    )
