"""Asking the daemon, for commands."""

import socket
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec

from learnctl_client import address
from learnctl_client.launch import launch
from learnctl_client.output import progress_bar
from learnctl_protocol import wire
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.projects import Place, Vouch
from learnctl_protocol.messages.status import CatchUp
from learnctl_protocol.paths import Paths, make_private
from learnctl_protocol.wire import Answer, Envelope, Progress, Reply, Request
from learnctl_state import consent
from learnctl_state.locks import try_lock

START_SECONDS = 30
STOP_SECONDS = 20


class NotRunning(Refusal):
    pass


def ask(request: Request[Reply], *, start: bool = True, timeout: float | None = None) -> Reply:
    """Send a request, show its progress, and return its reply.

    Starts the daemon if need be, or without `start` raises `NotRunning`. A daemon that is older
    than this client is replaced. One that cannot look at some folder is told what is seen from
    here, since a terminal has access that a service lacks.
    """
    paths = Paths.locate()
    looked: set[str] = set()
    while True:
        answer = _answer(paths, request, start, timeout)
        places = _look_at(set(answer.unseen) - looked) if start else {}
        looked.update(answer.unseen)
        if places:
            _answer(paths, Vouch(places), start, timeout)
        if not (places and (answer.refused or isinstance(request, CatchUp))):
            break
    if refused := answer.refused:
        raise Refusal(refused.message, refused.hint, refused.detail)
    reply: Reply = msgspec.json.decode(answer.result, type=request.reply_type())
    return reply


def _answer(paths: Paths, request: Request[Reply], start: bool, timeout: float | None) -> Answer:
    with progress_bar() as show:
        answer = _exchange(_connect(paths, start), request, show, timeout)
        if answer.stale:
            wait_until_stopped(paths)
            answer = _exchange(_connect(paths, start=True), request, show, timeout)
    if answer.stale:
        message = "The daemon that starts is older than this command."
        raise Refusal(message, "Run `learnctl install` again.")
    return answer


def _look_at(folders: set[str]) -> dict[str, Place]:
    places = {}
    for folder in folders:
        from learnctl_state.repositories.resolver import Resolver, Undecided

        with suppress(Undecided):
            places[folder] = Resolver().place(folder)
    return places


def is_running(paths: Paths) -> bool:
    """Whether the daemon's lock is held. Connecting would start it, under socket activation."""
    if not paths.daemon_lock.exists():
        return False
    with try_lock(paths.daemon_lock) as free:
        return not free


def wait_until_stopped(paths: Paths) -> bool:
    deadline = time.monotonic() + STOP_SECONDS
    while (running := is_running(paths)) and time.monotonic() < deadline:
        time.sleep(0.02)
    return not running


def startup_error(paths: Paths) -> str:
    """What the daemon said when it last failed to start. A good start clears it."""
    try:
        return paths.start_log.read_text(errors="replace").strip()[-2000:]
    except OSError:
        return ""


def _did_not_start(paths: Paths) -> Refusal:
    said = startup_error(paths)
    hint = "Then run `learnctl start`." if said else "Run `learnctl daemon` to see why."
    return Refusal("The daemon did not start.", hint, said)


def _connect(paths: Paths, start: bool) -> socket.socket:
    # `uninstall` stops it for hooks. What it learned can still be looked at.
    stopped = paths.stopped.exists() and consent.read(paths).state != "withdrawn"
    if not is_running(paths) and (not start or stopped):
        if not consent.read(paths).is_given and not stopped:
            raise NotRunning("learnctl is not installed.", "`learnctl install` sets it up.")
        state = "stopped" if paths.stopped.exists() else "not running"
        raise NotRunning(f"learnctl is {state}.", "`learnctl start` starts it.")
    connection = address.connect(str(paths.socket))
    if connection is None:
        make_private(paths.state)
        connection = launch(str(paths.state), START_SECONDS, despite_stop=not stopped)
    if connection is None:
        raise _did_not_start(paths)
    return socket.socket(fileno=connection.detach())


def _exchange(
    connection: socket.socket,
    request: Request[Reply],
    show: Callable[[Progress], None],
    timeout: float | None,
) -> Answer:
    with connection, connection.makefile("rb") as incoming:
        try:
            params = msgspec.Raw(msgspec.json.encode(request))
        except UnicodeEncodeError:
            raise Refusal("An argument, or this folder's name, is not valid UTF-8.") from None
        envelope = Envelope(wire.PROTOCOL, wire.RELEASE, type(request).__name__, params)
        if len(body := msgspec.json.encode(envelope)) > wire.FRAME_LIMIT:
            raise Refusal("The request is over the limit of 16 MiB.")
        connection.settimeout(timeout)
        try:
            connection.sendall(wire.frame(body))
            while True:
                frame = wire.read_frame(incoming.read, wire.ANSWER_LIMIT)
                answer = msgspec.json.decode(frame, type=Answer)
                if answer.progress is None:
                    break
                show(answer.progress)
        except (OSError, EOFError, ValueError) as error:
            if startup_error(paths := Paths.locate()) and not is_running(paths):
                raise _did_not_start(paths) from error  # systemd took the connection for it
            hint = "`learnctl logs` may say why. `learnctl stop`, then `start`, restarts it."
            raise Refusal("The daemon did not answer.", hint) from error
    return answer
