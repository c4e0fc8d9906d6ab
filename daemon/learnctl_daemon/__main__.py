"""`python -m learnctl_daemon [--service]`: the daemon, in the foreground."""

import os
import sys
import time
from contextlib import suppress

from learnctl_protocol.errors import Refusal
from learnctl_protocol.paths import Paths, make_private
from learnctl_state.locks import try_lock

PROBE_SECONDS = 0.5  # a client holds the lock for a moment to see whether we run
TAKEOVER_SECONDS = 30


def main(as_service: bool) -> int:
    paths = Paths.locate()
    os.chdir("/")
    if as_service and paths.stopped.exists():  # launchd has no conditions, and starts us at login
        return 0
    try:
        make_private(paths.state)
        make_private(paths.run)
        return _run_alone(paths, as_service)
    except Refusal as refusal:
        print(refusal.message, refusal.hint, sep="\n", file=sys.stderr)
        if as_service:  # where the command that started the service looks
            with suppress(OSError):
                paths.start_log.write_text(f"{refusal.message}\n{refusal.hint}\n", "utf-8")
        return 1


def _run_alone(paths: Paths, as_service: bool) -> int:
    began = time.monotonic()
    while True:
        with try_lock(paths.daemon_lock) as alone:
            if alone:
                # structlog and the HTTP libraries import rich if they can, for output we never use.
                sys.modules["rich"] = None  # type: ignore[assignment]
                from learnctl_daemon.lifecycle import run

                return run(paths)
        waited = time.monotonic() - began
        if waited > (TAKEOVER_SECONDS if as_service else PROBE_SECONDS):
            raise Refusal("learnctl is already running.", "`learnctl status` shows it.")
        if waited > PROBE_SECONDS and "LISTEN_PID" not in os.environ:
            # A daemon leaves once its socket is gone. systemd has already replaced it with its own.
            paths.socket.unlink(missing_ok=True)
        time.sleep(0.05)


sys.exit(main("--service" in sys.argv[1:]))
