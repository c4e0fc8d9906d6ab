"""`learnctl emit`: pass a hook's payload to the daemon, and print what it answers.

This runs before every prompt, so it imports only what the interpreter has already loaded or has
built in: even `socket`, `json` or `re` would double its time. That is also why it repeats, rather
than imports, the framing of `learnctl_protocol`; tests hold the two together.

Guards do not depend on the daemon. If it does not answer at once, the hook imports the daemon's
own check, and decides from the guards that the daemon last published.

It may raise anything. The `learnctl` script exits 0 regardless, and so does the deadline.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import os
import time

from learnctl_client import __version__
from learnctl_client.address import connect, socket_path, state_folder

DEADLINE_SECONDS = 1.4  # Claude Code gives a SessionEnd hook 1.5
COLD_START_SECONDS = 4.0  # a session's first hook waits for a daemon that has to start
PATIENCE_SECONDS = 0.25  # after this, the hook checks the guards by itself
CHECK_SECONDS = 8.0  # the hosts give a hook 10
FRAME_LIMIT = 16 * 2**20
LOOK_FIRST = b"?"
_PROVIDERS = ("BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD")
_ENVELOPE = b'{"protocol":1,"release":"%s","method":"hook","entrypoint":"%s","until":%r}'
_FOLLOWED = (b"SessionStart", b"UserPromptSubmit", b"PostToolUse", b"PostToolUseFailure", b"Stop")
_NEVER = 1e18
_UNCHECKED = (
    b'{"systemMessage": "learnctl: this call was not checked against your guards'
    b' (learnctl doctor)"}\n'
)


def emit(arguments: list[str]) -> None:
    _give_up_after(DEADLINE_SECONDS)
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
    if silent or not payload:
        return
    event = _field(payload, b"hook_event_name")
    starting = event == b"SessionStart"
    before_call = event == b"PreToolUse" and _field(payload, b"tool_name") != b"Skill"
    guarded = (before_call or event in _FOLLOWED) and _has_guards(state, if_unknown=before_call)
    guarded |= before_call and b"learnctl" in payload.partition(b'"tool_input"')[2]
    if len(payload) > FRAME_LIMIT:
        _print(_UNCHECKED if guarded and before_call else b"")
        return
    seconds = COLD_START_SECONDS if starting else DEADLINE_SECONDS
    _give_up_after(seconds, _UNCHECKED if guarded and before_call else b"")
    if starting and "--agent" not in options and (switch := provider_switch()):
        _mark_provider(state, switch)
    until = time.time() + PATIENCE_SECONDS if guarded else _NEVER
    connection = connect(socket_path(state), PATIENCE_SECONDS if guarded else None)
    was_down = connection is None
    connection = _send(connection, entrypoint, payload, until)
    if guarded and not (_answers(connection) and time.time() < until):
        verdict = _check_alone(payload, entrypoint, until, before_call)
        _give_up_after(seconds)
        _print(verdict)
        if verdict or before_call:
            if was_down:
                _launch(state, 0)
            return
        until = 0  # the daemon is not to check it a second time
    if was_down:
        connection = _launch(state, COLD_START_SECONDS if starting else 0)
        connection = _send(connection, entrypoint, payload, until)
    answer = _receive(connection)
    if answer == LOOK_FIRST:
        from learnctl_client.launch import vouch

        vouch()
        answer = _receive(_send(connect(socket_path(state)), entrypoint, payload, 0))
    if answer is None and (starting or event == b"UserPromptSubmit"):
        from learnctl_client.unanswered import why_silent

        answer = why_silent(state, None if starting else payload)
    _print(answer or b"")


def _give_up_after(seconds: float, output: bytes = b"") -> None:
    def give_up(*_: object) -> None:
        try:
            os.write(1, output)
        finally:
            os._exit(0)

    _signal.signal(_signal.SIGALRM, give_up)
    _signal.setitimer(_signal.ITIMER_REAL, seconds)


def _print(answer: bytes) -> None:
    if answer.endswith(b"}\n"):
        with open(1, "wb", closefd=False) as stdout:
            stdout.write(answer)


def _has_guards(state: str, *, if_unknown: bool) -> bool:
    try:
        return os.path.getsize(f"{state}/run/guards.json") > 0
    except OSError:
        return if_unknown and os.path.isdir(state)


def _check_alone(payload: bytes, entrypoint: bytes, until: float, before_call: bool) -> bytes:
    unchecked = _UNCHECKED if before_call else b""
    _give_up_after(CHECK_SECONDS, unchecked)
    try:
        from learnctl_state.guards.checking import answer_alone

        return answer_alone(payload, os.fsdecode(entrypoint), until)
    except Exception:
        return unchecked


def _launch(state: str, wait: float) -> _socket.socket | None:
    from learnctl_client.launch import launch

    try:
        return launch(state, wait=wait)
    except OSError:  # as on a full disk, which `why_silent` then tells of
        return None


def provider_switch() -> str:
    """The variable by which Claude Code goes elsewhere than to Anthropic, if one is set."""
    for name in (*(f"CLAUDE_CODE_USE_{each}" for each in _PROVIDERS), "ANTHROPIC_AUTH_TOKEN"):
        if os.environ.get(name, "").lower() not in ("", "0", "false", "no", "off"):
            return name
    return ""


def _send(
    connection: _socket.socket | None, entrypoint: bytes, payload: bytes, until: float
) -> _socket.socket | None:
    """None if the daemon did not take all of it."""
    name = entrypoint if _is_name(entrypoint) else b""
    frames = _ENVELOPE % (__version__.encode(), name, until), payload
    try:
        if connection:
            connection.sendall(b"".join(len(each).to_bytes(4, "big") + each for each in frames))
    except OSError:
        return None
    return connection


def _answers(connection: _socket.socket | None) -> bool:
    """Whether an answer begins to arrive before the connection's timeout."""
    try:
        return bool(connection and connection.recv(1, _socket.MSG_PEEK))
    except OSError:
        return False


def _receive(connection: _socket.socket | None) -> bytes | None:
    """None if the daemon gave no answer, not even an empty one."""
    if connection is None:
        return None
    connection.settimeout(None)
    reply = b""
    try:
        while len(reply) < 4 or len(reply) - 4 < int.from_bytes(reply[:4], "big"):
            piece = connection.recv(65536)
            if not piece or len(reply) > FRAME_LIMIT:
                return None
            reply += piece
    except ConnectionError:  # systemd took the connection for a daemon that did not start
        return None
    return reply[4:]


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
