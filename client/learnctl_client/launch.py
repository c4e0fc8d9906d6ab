"""Starting the daemon, by its service or on demand. For the hook too: standard library alone."""

import _socket
import fcntl
import os
import subprocess
import sys
import time

from learnctl_client.address import connect, socket_path, state_folder

DAEMON = [sys.executable, "-P", "-m", "learnctl_daemon"]

FOLDER_VARIABLES = (
    "LEARNCTL_HOME",
    "CLAUDE_CONFIG_DIR",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
)
PROXY_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")
SERVICE_VARIABLES = (
    *FOLDER_VARIABLES,
    *PROXY_VARIABLES,
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "TZ",
    "NO_PROXY",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
    # These say where a cloud's credentials are, or that they are not to be looked for.
    "AWS_CONFIG_FILE",
    "AWS_SHARED_CREDENTIALS_FILE",
    "AWS_EC2_METADATA_DISABLED",
    "GOOGLE_APPLICATION_CREDENTIALS",
    "CLOUDSDK_CONFIG",
    "NO_GCE_CHECK",
)
"""What is written into a service's file. A daemon that is started on demand gets some more."""
_OF_THE_LOGIN = ("HOME", "USER", "LOGNAME", "PATH", "TMPDIR", "DBUS_SESSION_BUS_ADDRESS")
# A hook's environment holds the session's secrets, which a long-lived process must not keep.
_KEPT = {*SERVICE_VARIABLES, *_OF_THE_LOGIN, "ANTHROPIC_API_KEY"}


def scrubbed_environment() -> dict[str, str]:
    env = {
        k: v for k, v in os.environ.items() if k.upper() in _KEPT or k.startswith(("LC_", "XDG_"))
    }
    if env.get("LEARNCTL_HOME"):
        env["LEARNCTL_HOME"] = state_folder()
    # Claude Code names its keychain entry after this very text, down to a trailing slash.
    if (claude := env.get("CLAUDE_CONFIG_DIR")) and not claude.startswith(("/", "~")):
        env["CLAUDE_CONFIG_DIR"] = os.path.abspath(claude)
    return env


def launch(state: str, wait: float, *, despite_stop: bool = False) -> _socket.socket | None:
    """Start the daemon, unless the user stopped it, and wait up to `wait` seconds to connect."""
    run, path = f"{state}/run", socket_path(state)
    if os.path.exists(f"{run}/stopped") and not despite_stop:
        return None
    os.makedirs(state, 0o700, exist_ok=True)
    os.makedirs(run, 0o700, exist_ok=True)
    deadline = time.monotonic() + wait
    daemon, managed = None, _start_service(run, path)
    while (connection := connect(path)) is None:
        if not managed:
            daemon = daemon or _spawn(run)
        if time.monotonic() > deadline or (daemon and daemon.poll() is not None):
            break
        time.sleep(0.01)
    return connection


def vouch() -> None:
    quiet, command = subprocess.DEVNULL, [sys.executable, "-P", "-m", "learnctl_client.vouch"]
    subprocess.call(command, stdin=quiet, stdout=quiet, stderr=quiet)


def _start_service(run: str, path: str) -> bool:
    """False if there is none, or its manager cannot be reached from here."""
    try:
        with open(f"{run}/start-service") as script:
            fcntl.flock(script, fcntl.LOCK_EX)  # or two hooks would each restart the socket
            if connection := connect(path):
                connection.close()
                return True
            quiet, env = subprocess.DEVNULL, scrubbed_environment()
            return not subprocess.call("/bin/sh", stdin=script, stdout=quiet, stderr=quiet, env=env)
    except FileNotFoundError:
        return False


def _spawn(run: str) -> subprocess.Popen[bytes] | None:
    """None while another daemon is starting or stopping.

    The daemon inherits the start lock as its standard input, and lets go of it once it listens.
    """
    with open(f"{run}/start.lock", "a") as starting:
        try:
            fcntl.flock(starting, fcntl.LOCK_EX | fcntl.LOCK_NB)
            with open(f"{run}/daemon.lock", "a") as running:
                fcntl.flock(running, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return None
        with open(f"{run}/start.log", "wb") as errors:
            return subprocess.Popen(
                DAEMON,
                stdin=starting,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                cwd="/",
                env=scrubbed_environment(),
                start_new_session=True,
            )
