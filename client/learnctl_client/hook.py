"""`learnctl emit`: pass a hook's payload to the daemon, and print what it answers.

This runs before every prompt, so it imports only what the interpreter has already loaded or has
built in: even `socket`, `json` or `re` would double its time. That is also why it repeats, rather
than imports, the framing of `learnctl_protocol`; tests hold the two together.

It may raise anything. The `learnctl` script exits 0 regardless, and so does the deadline.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import os

from learnctl_client import __version__
from learnctl_client.address import connect, socket_path, state_folder

DEADLINE_SECONDS = 1.4  # Claude Code gives a SessionEnd hook 1.5
COLD_START_SECONDS = 4.0  # a session's first hook waits for a daemon that has to start
FRAME_LIMIT = 16 * 2**20
LOOK_FIRST = b"?"
_PROVIDERS = ("BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD")
_ENVELOPE = b'{"protocol":1,"release":"%s","method":"hook","entrypoint":"%s"}'


def emit(arguments: list[str]) -> None:
    _signal.signal(_signal.SIGALRM, lambda *_: os._exit(0))
    _signal.setitimer(_signal.ITIMER_REAL, DEADLINE_SECONDS)
    options = dict(zip(arguments[::2], arguments[1::2], strict=False))
    if "--home" in options:  # written by `install`, as the agent may lack the variable
        os.environ["LEARNCTL_HOME"] = options["--home"]
    entrypoint = os.fsencode(options.get("--agent") or os.environ.get("CLAUDE_CODE_ENTRYPOINT", ""))
    with open(0, "rb", closefd=False) as stdin:
        payload = stdin.read(FRAME_LIMIT + 1)
    state, env = state_folder(), os.environ.get
    silent = env("LEARNCTL_SKIP") == "1"
    if silent or env("ECC_SKIP_OBSERVE") == "1" or env("ECC_HOOK_PROFILE") == "minimal":
        _mark_skipped(state, _field(payload, b"session_id"))
    if silent or not 0 < len(payload) <= FRAME_LIMIT:
        return
    starting = _field(payload, b"hook_event_name") == b"SessionStart"
    if starting:
        _signal.setitimer(_signal.ITIMER_REAL, COLD_START_SECONDS)
        if "--agent" not in options and (switch := provider_switch()):
            _mark_provider(state, switch)
    connection = connect(socket_path(state))
    if connection is None:
        from learnctl_client.launch import launch

        connection = launch(state, wait=COLD_START_SECONDS if starting else 0)
    answer = _exchange(connection, entrypoint, payload)
    if answer == LOOK_FIRST:
        from learnctl_client.launch import vouch

        vouch()
        answer = _exchange(connect(socket_path(state)), entrypoint, payload)
    if starting and not answer:
        answer = _why_silent(state)
    with open(1, "wb", closefd=False) as stdout:
        stdout.write(answer if answer.endswith(b"}\n") else b"")


def provider_switch() -> str:
    """The variable by which Claude Code goes elsewhere than to Anthropic, if one is set."""
    for name in (*(f"CLAUDE_CODE_USE_{each}" for each in _PROVIDERS), "ANTHROPIC_AUTH_TOKEN"):
        if os.environ.get(name, "").lower() not in ("", "0", "false", "no", "off"):
            return name
    return ""


def _exchange(connection: _socket.socket | None, entrypoint: bytes, payload: bytes) -> bytes:
    if connection is None:
        return b""
    envelope = _ENVELOPE % (__version__.encode(), entrypoint if _is_name(entrypoint) else b"")
    reply = b""
    try:
        connection.sendall(b"".join(len(b).to_bytes(4, "big") + b for b in (envelope, payload)))
        while len(reply) < 4 or len(reply) - 4 < int.from_bytes(reply[:4], "big"):
            piece = connection.recv(65536)
            if not piece or len(reply) > FRAME_LIMIT:
                return b""
            reply += piece
    except ConnectionError:  # systemd took the connection for a daemon that did not start
        return b""
    return reply[4:]


def _why_silent(state: str) -> bytes:
    """A daemon that could not start has left the reason. One that did has cleared it."""
    log = f"{state}/run/start.log"
    if os.path.exists(f"{state}/run/stopped") or not (os.path.exists(log) and os.path.getsize(log)):
        return b""
    from learnctl_client.launch import cannot_start

    return cannot_start(state)


def _field(payload: bytes, name: bytes) -> bytes:
    """A plain string field. Inside another string the name's quotes would be escaped."""
    return payload.partition(b'"%s"' % name)[2].partition(b'"')[2].partition(b'"')[0]


def _is_name(text: bytes) -> bool:
    return text.replace(b"-", b"").replace(b"_", b"").isalnum()


def _mark_skipped(state: str, session: bytes) -> None:
    if _is_name(session):
        os.makedirs(state, 0o700, exist_ok=True)
        os.makedirs(f"{state}/skipped", 0o700, exist_ok=True)
        open(f"{state}/skipped/{session.decode()}", "ab").close()


def _mark_provider(state: str, switch: str) -> None:
    import zlib

    folder = os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude")
    name = f"{zlib.crc32(os.fsencode(os.path.realpath(folder))):08x}"
    os.makedirs(state, 0o700, exist_ok=True)
    os.makedirs(f"{state}/providers", 0o700, exist_ok=True)
    with open(f"{state}/providers/{os.getpid()}", "wb") as file:
        file.write(switch.encode())
    os.replace(file.name, f"{state}/providers/{name}")
