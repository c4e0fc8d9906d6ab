"""`python -m learnctl_daemon [--service]`: the daemon, in the foreground."""

import os
import socket
import sys
import time
from contextlib import suppress

from learnctl_daemon import memory
from learnctl_protocol.errors import Refusal
from learnctl_protocol.paths import Paths, make_private
from learnctl_state.locks import try_lock

PROBE_SECONDS = 0.5  # a client holds the lock for a moment to see whether we run
TAKEOVER_SECONDS = 30
EXIT_REFUSED = 78  # learnctl.service does not restart after this


def main(as_service: bool) -> int:
    paths = Paths.locate()
    os.chdir("/")
    if as_service and paths.stopped.exists():  # launchd has no conditions, and starts us at login
        return 0
    try:
        make_private(paths.state)
        make_private(paths.run)
        if _has_systemd_socket() and not paths.socket.exists():
            raise Refusal(f"{paths.socket} was removed.", "`learnctl start` brings it back.")
        return _run_alone(paths, as_service)
    except Refusal as refusal:
        print(refusal.message, refusal.hint, sep="\n", file=sys.stderr)
        if not as_service:
            return 1
        with suppress(OSError):  # where the command that started the service looks
            paths.start_log.write_bytes(os.fsencode(f"{refusal.message}\n{refusal.hint}\n"))
        if not _has_systemd_socket():
            return 0  # after any other code, launchd would try again every ten seconds
        _turn_callers_away()
        return EXIT_REFUSED


def _has_systemd_socket() -> bool:
    return os.environ.get("LISTEN_PID") == str(os.getpid())


def _turn_callers_away() -> None:
    """A connection that is left waiting would have systemd start us again and again."""
    with suppress(OSError), socket.socket(fileno=3) as listener:
        listener.setblocking(False)
        while True:
            listener.accept()[0].close()


def _run_alone(paths: Paths, as_service: bool) -> int:
    began = time.monotonic()
    while True:
        with try_lock(paths.daemon_lock) as alone:
            if alone:
                with suppress(OSError):
                    os.truncate(paths.start_log, 0)
                with suppress(OSError):  # a full disk is reported when the store is opened
                    paths.daemon_lock.write_text(f"{os.getpid()}\n")
                memory.share_one_heap()
                memory.leave_out_libraries()
                from learnctl_daemon.lifecycle import run

                return run(paths)
        waited = time.monotonic() - began
        if waited > (TAKEOVER_SECONDS if as_service else PROBE_SECONDS):
            raise Refusal("learnctl is already running.", "`learnctl status` shows it.")
        if waited > PROBE_SECONDS and not _has_systemd_socket():
            # A daemon leaves once its socket is gone. systemd has already replaced it with its own.
            paths.socket.unlink(missing_ok=True)
        time.sleep(0.05)


sys.exit(main("--service" in sys.argv[1:]))
