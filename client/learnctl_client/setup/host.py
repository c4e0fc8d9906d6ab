"""The Claude Code that this shell would run."""

from learnctl_client.setup import plugin
from learnctl_daemon.backends import claude_program
from learnctl_daemon.backends.models import Version
from learnctl_protocol.messages.status import Problem
from learnctl_protocol.paths import Paths
from learnctl_state.settings import Model

PLUGIN_FOLDER_SINCE = (2, 1, 157)
STOP_CONTEXT_SINCE = (2, 1, 163)


def version(settings: Model) -> Version | None:
    """None if there is no `claude` command, as with only an IDE's or the desktop app's copy."""
    binary = claude_program.find(settings)
    return claude_program.version(binary) if binary else None


def too_old(paths: Paths, found: Version | None) -> Problem | None:
    if found is None or found >= STOP_CONTEXT_SINCE:
        return None
    have, need = map(claude_program.dotted, (found, STOP_CONTEXT_SINCE))
    if found < PLUGIN_FOLDER_SINCE and not plugin.own_hooks(paths):
        return Problem(
            f"Claude Code {have} does not load the plugin, and learnctl needs {need}.",
            "Run `claude update`, or put `learnctl install --print-hooks` in settings.json.",
        )
    message = f"Claude Code {have} drops a Stop hook's answer, so inline reflection takes {need}."
    return Problem(message, "Run `claude update`.")
