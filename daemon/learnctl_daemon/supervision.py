"""What the daemon tells systemd, and how it notices that its files are no longer its own."""

import os
import socket
from contextlib import suppress
from pathlib import Path

import anyio

from learnctl_daemon.core import Core
from learnctl_daemon.logs import log

BEAT_SECONDS = 3


async def beat(core: Core) -> None:
    """Runs on the event loop, so that systemd's watchdog restarts a daemon whose loop is stuck.

    A daemon whose socket was removed or replaced would hold the lock and answer nobody. It leaves,
    which is also how one that was started on demand gives way to the service. It leaves too if its
    database is no longer the file of that name, as all that it stored from then on would be lost.
    """
    manager = os.environ.pop("NOTIFY_SOCKET", "")  # no child is to speak for us
    files = (core.paths.socket, core.paths.database)
    ours = [_identity(path) for path in files]
    _tell(manager, b"READY=1")
    while all(ours) and [_identity(path) for path in files] == ours:
        _tell(manager, b"WATCHDOG=1")
        await anyio.sleep(BEAT_SECONDS)
    log.warning("socket.lost" if _identity(core.paths.database) == ours[1] else "database.lost")
    core.stop(restart=True)


def _tell(manager: str, state: bytes) -> None:
    """With no service manager, or with launchd, there is no address and nothing is sent."""
    if address := "\0" + manager[1:] if manager.startswith("@") else manager:
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.sendto(state, socket.MSG_DONTWAIT, address)


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_dev, found.st_ino
