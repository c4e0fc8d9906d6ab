"""The private Unix socket: who may connect, for how long, and which handler answers.

It uses asyncio's socket calls, which wait only if they have to. A stream would go round the event
loop at each read and write, and every such round lets other work in ahead of a hook.
"""

import asyncio
import os
import socket
import sqlite3
import struct
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import anyio
import msgspec

from learnctl_daemon import progress
from learnctl_daemon.app import App
from learnctl_daemon.logs import log
from learnctl_learning.redaction import redact
from learnctl_protocol import wire
from learnctl_protocol.errors import Refusal
from learnctl_protocol.paths import Paths, make_private
from learnctl_protocol.wire import Answer, Envelope, Progress, Refused

TRANSFER_SECONDS = 5.0
CONNECTION_LIMIT = 256
_PROGRESS_SECONDS = 0.05
_SYSTEMD_SOCKET = 3
_GONE = (ConnectionError, TimeoutError)


@contextmanager
def listening(paths: Paths) -> Iterator[socket.socket]:
    """The caller holds the daemon lock, so a socket that is already there is a stale one."""
    if os.environ.get("LISTEN_PID") == str(os.getpid()):
        os.set_inheritable(_SYSTEMD_SOCKET, False)
        with socket.socket(fileno=_SYSTEMD_SOCKET) as listener:
            yield listener
        return
    make_private(paths.socket.parent)
    paths.socket.unlink(missing_ok=True)
    address = str(paths.socket)
    with socket.create_server(address, family=socket.AF_UNIX, backlog=socket.SOMAXCONN) as listener:
        paths.socket.chmod(0o600)
        ours = paths.socket.stat()
        try:
            yield listener
        finally:
            with suppress(FileNotFoundError):  # systemd may have put its own in its place
                if os.path.samestat(ours, paths.socket.stat()):
                    paths.socket.unlink()


async def serve(app: App, listener: socket.socket) -> None:
    room = anyio.Semaphore(CONNECTION_LIMIT, fast_acquire=True)

    async def handle(connection: socket.socket) -> None:
        try:
            with app.core.guard("connection.failed"), suppress(*_GONE), connection:
                await _converse(app, connection)
        finally:
            room.release()

    listener.setblocking(False)
    async with anyio.create_task_group() as connections:
        while True:
            await room.acquire()
            connection, _ = await asyncio.get_running_loop().sock_accept(listener)
            connections.start_soon(handle, connection)


def peer_uid(connection: socket.socket) -> int:
    if sys.platform == "darwin":  # SOL_LOCAL, LOCAL_PEERCRED: a version, then the uid
        return int(struct.unpack_from("II", connection.getsockopt(0, 1, 76))[1])
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    return int(struct.unpack("iII", credentials)[1])


async def _converse(app: App, client: socket.socket) -> None:
    if (uid := peer_uid(client)) != os.getuid():
        log.warning("connection.refused", uid=uid)
        return
    app.core.connecting += 1  # until its envelope is read, any connection may be a hook
    try:
        async with asyncio.timeout(TRANSFER_SECONDS):
            envelope = msgspec.json.decode(await _receive(client), type=Envelope)
            payload = await _receive(client) if envelope.method == wire.HOOK else None
    except (ValueError, RecursionError, TimeoutError) as error:
        log.warning("frame.malformed", error=repr(error))
        await _answer(client, refused=Refused(f"The request was malformed: {error}."))
        return
    finally:
        app.core.connecting -= 1
    if payload is not None:
        await app.hooks.answer(payload, envelope.entrypoint, partial(_send, client), envelope.until)
    if wire.is_newer(envelope.release):
        log.info("daemon.outdated", client=envelope.release)
        app.core.stop(restart=True)
        if payload is None:
            with anyio.CancelScope(shield=True):
                await _answer(client, stale=True)
    elif payload is None:
        await _command(app, client, envelope)


async def _command(app: App, client: socket.socket, envelope: Envelope) -> None:
    last = ("", 0.0)

    async def report(now: Progress) -> None:
        nonlocal last
        if now.what != last[0] or time.monotonic() - last[1] > _PROGRESS_SECONDS:
            last = now.what, time.monotonic()
            try:
                await _answer(client, progress=now)
            except _GONE:
                progress.sink.set(None)  # the work goes on: a model call is already paid for

    progress.sink.set(report)
    try:
        result = msgspec.json.encode(await _dispatch(app, envelope))
        if len(result) > wire.ANSWER_LIMIT - 1024:
            raise Refusal("The answer is over the limit of 1 GiB.", "Ask for one project.")
        answer: dict[str, Any] = {"result": msgspec.Raw(result)}
    except Refusal as refusal:
        answer = {"refused": Refused(refusal.message, refusal.hint, refusal.detail)}
    except Exception as error:
        app.core.failed("request.failed", error, method=envelope.method)
        of_disk = isinstance(error, OSError | sqlite3.Error)
        hint = "`learnctl doctor` checks the disk." if of_disk else "`learnctl logs` has more."
        answer = {"refused": Refused(redact(f"That failed: {error}"), hint)}
    with anyio.CancelScope(shield=True):  # the request may have been to stop
        await _answer(client, unseen=list(app.core.projects.unseen()), **answer)


async def _dispatch(app: App, envelope: Envelope) -> object:
    if envelope.protocol != wire.PROTOCOL:
        message = f"The daemon speaks protocol {wire.PROTOCOL}, not {envelope.protocol}."
        raise Refusal(message, "Run `learnctl install` with the newer of the two.")
    if (command := app.commands.get(envelope.method)) is None:
        raise Refusal(
            f"The daemon knows no {envelope.method[:60]}.", "Run `learnctl install` again."
        )
    try:
        request: msgspec.Struct = msgspec.json.decode(envelope.params, type=command.request)
    except msgspec.DecodeError as error:
        log.warning("frame.malformed", method=envelope.method, error=str(error))
        raise Refusal(f"The request was malformed: {error}.") from None
    return await app.answer(request)


async def _receive(client: socket.socket) -> bytes:
    return await _exactly(client, wire.frame_length(await _exactly(client, 4)))


async def _exactly(client: socket.socket, length: int) -> bytes:
    received = bytearray()
    while (missing := length - len(received)) > 0:
        if not (piece := await asyncio.get_running_loop().sock_recv(client, min(missing, 2**16))):
            raise wire.FrameError("it ended early")
        received += piece
    return bytes(received)


async def _answer(client: socket.socket, **fields: Any) -> None:
    await _send(client, msgspec.json.encode(Answer(wire.PROTOCOL, wire.RELEASE, **fields)))


async def _send(client: socket.socket, body: bytes) -> None:
    async with asyncio.timeout(TRANSFER_SECONDS):
        await asyncio.get_running_loop().sock_sendall(client, wire.frame(body))
