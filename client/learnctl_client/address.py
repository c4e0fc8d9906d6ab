"""Where the daemon listens. The hook imports this, and so it keeps to the hook's rules."""

import _socket
import os

_SOCKET_PATH_LIMIT = 100


def state_folder() -> str:
    folder = os.environ.get("LEARNCTL_HOME") or "~/.local/state/learnctl"
    return os.path.abspath(os.path.expanduser(folder))


def socket_path(state: str) -> str:
    usual = os.path.join(state, "run/daemon.sock")
    if len(os.fsencode(usual)) <= _SOCKET_PATH_LIMIT:
        return usual
    import zlib

    return f"/tmp/learnctl-{os.getuid()}-{zlib.crc32(os.fsencode(state)):08x}/daemon.sock"


def connect(path: str, timeout: float | None = None) -> _socket.socket | None:
    """None if no daemon of this user's listens there."""
    connection = _socket.socket(_socket.AF_UNIX)
    connection.settimeout(timeout)
    try:
        if os.lstat(os.path.dirname(path)).st_uid == os.lstat(path).st_uid == os.getuid():
            connection.connect(path)
            return connection
    except OSError:
        pass
    connection.close()
    return None
