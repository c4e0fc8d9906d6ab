"""The checks of `doctor`, with causes before their effects."""

from collections.abc import Iterator

from learnctl_client.setup.checks import claude, daemon, storage
from learnctl_client.setup.checks.check import Check
from learnctl_protocol.errors import Refusal
from learnctl_protocol.paths import Paths

_ALL = {
    "config": storage.config_file,
    "permissions": storage.permissions,
    "disk": storage.disk,
    "database": storage.database,
    "git": daemon.git,
    "service": daemon.service,
    "daemon": daemon.daemon,
    "Claude Code": claude.release,
    "plugin": claude.installed_plugin,
    "hooks": claude.round_trip,
    "ECC": claude.ecc_observer,
}


def run_all(paths: Paths, *, call: bool) -> Iterator[Check]:
    for name, checks in (_ALL | ({"call": daemon.trial_call} if call else {})).items():
        try:
            yield from checks(paths)
        except Refusal as refusal:
            message = "\n".join(filter(None, (refusal.message, refusal.detail)))
            yield Check(name, "fail", message, refusal.hint)
        except OSError as error:
            message = f"Cannot use {error.filename}: {error.strerror}."
            yield Check(name, "fail", message, "`ls -ld` shows its owner and permissions.")
