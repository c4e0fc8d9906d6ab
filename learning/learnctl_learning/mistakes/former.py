"""The fingerprints that store format 1 gave a fix.

What a person rejected or forgot then is kept under them and under nothing else, so each remedy is
also looked up by the ones that it would have had.
"""

from learnctl_learning.mistakes import errors
from learnctl_learning.mistakes.stumble import Stumble
from learnctl_learning.shell.commands import outermost
from learnctl_learning.signals.programs import invocation
from learnctl_learning.text import fingerprint


def marks(project: str, stumble: Stumble) -> list[str]:
    error = errors.named(stumble.error) if stumble.remedy and stumble.tool == "Bash" else None
    if error is None or stumble.remedy is None:
        return []
    heads = {"", *(invocation(command).head for command in outermost(stumble.failed))}
    name = fingerprint(error.name)
    return [fingerprint("fix", project, f"{name}/{head}/{stumble.remedy.risk}") for head in heads]
