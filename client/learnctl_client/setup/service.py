"""The user service, under whichever manager this system has, and stopping the daemon."""

import os
import re
import shutil
from contextlib import suppress

from learnctl_client.connection import ask, is_running, wait_until_stopped
from learnctl_client.setup.launchd import Launchd
from learnctl_client.setup.manager import COMMAND, Manager
from learnctl_client.setup.plan import Plan
from learnctl_client.setup.systemd import Systemd
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.status import Ping, Shutdown
from learnctl_protocol.paths import Paths, make_private
from learnctl_state.files import FileState

_UNWRITABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")


def manager_for(paths: Paths) -> Manager:
    return Launchd(paths) if shutil.which("launchctl") else Systemd(paths)


def plan(paths: Paths, manager: Manager, env: dict[str, str]) -> Plan:
    hint = "`learnctl install --no-service` does without a service."
    if manager.file.exists() and not manager.serves_this_home():
        message = f"{manager.file} exists, and is not for {paths.state}."
        raise Refusal(message, f"Uninstall with that service's LEARNCTL_HOME first. {hint}")
    for text in (COMMAND[0], str(paths.state), *env.values()):
        if _UNWRITABLE.search(text):
            message = f"A service file cannot hold {text!r}: it has a control code or is not UTF-8."
            raise Refusal(message, hint)
    script = FileState(os.fsencode(f"{manager.start_script()}\n"), 0o600)
    return manager.plan(env) | {paths.start_script: script}


def removal(paths: Paths, manager: Manager) -> Plan:
    files = manager.plan({}) if manager.serves_this_home() else {}
    return dict.fromkeys([*files, paths.start_script])


def start(paths: Paths) -> int:
    """Start the daemon, under its service if it has one. Returns its pid."""
    paths.stopped.unlink(missing_ok=True)
    manager = manager_for(paths)
    if not is_running(paths) and manager.serves_this_home() and not manager.unreachable():
        manager.start()
    return ask(Ping(), timeout=30).pid


def stop(paths: Paths) -> None:
    """Stop the daemon and its service. The marker keeps hooks and the manager from undoing that."""
    make_private(paths.state)
    make_private(paths.run)
    paths.stopped.touch()
    if (manager := manager_for(paths)).serves_this_home():
        manager.stop()
    if is_running(paths):
        with suppress(Refusal):
            ask(Shutdown(), start=False, timeout=10)
    if not wait_until_stopped(paths):
        pid = paths.daemon_lock.read_text().strip()
        raise Refusal("The daemon did not stop.", f"`kill -9 {pid}` ends it, and loses nothing.")
