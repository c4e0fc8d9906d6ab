"""What the daemon tells systemd, and how it notices that its files are no longer its own."""

import os
import socket
from contextlib import suppress
from pathlib import Path

import anyio

from learnctl_daemon.core import Core
from learnctl_daemon.logs import log

BEAT_SECONDS = 3


class Manager:
    """The service manager. With none, or with launchd, nothing is sent."""

    def __init__(self) -> None:
        address = os.environ.pop("NOTIFY_SOCKET", "")  # no child is to speak for us
        self._address = "\0" + address[1:] if address.startswith("@") else address

    def tell(self, state: str) -> None:
        if self._address:
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
                channel.sendto(state.encode(), socket.MSG_DONTWAIT, self._address)


async def beat(core: Core, manager: Manager) -> None:
    """Runs on the event loop, so that systemd's watchdog restarts a daemon whose loop is stuck.

    A daemon whose socket was removed or replaced would hold the lock and answer nobody. It leaves,
    which is also how one that was started on demand gives way to the service. It leaves too if its
    database is no longer the file of that name, as all that it stored from then on would be lost.
    """
    files = (core.paths.socket, core.paths.database)
    ours = [_identity(path) for path in files]
    manager.tell("READY=1")
    while all(ours) and [_identity(path) for path in files] == ours:
        manager.tell("WATCHDOG=1")
        await anyio.sleep(BEAT_SECONDS)
    log.warning("socket.lost" if _identity(core.paths.database) == ours[1] else "database.lost")
    core.stop(restart=True)


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_dev, found.st_ino
