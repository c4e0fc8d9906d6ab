"""A process that makes a backend's calls, so that the daemon never carries an HTTP library and a
deadline can kill a call. `WorkerBackend` is the daemon's side, and `serve` is the worker's.
"""

import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import ClassVar

import anyio.to_thread
import msgspec

from learnctl_daemon.backends.base import Backend, Call, Completion
from learnctl_protocol.wire import frame, read_frame
from learnctl_state.settings import Model

IDLE_SECONDS = 30
# Left in, an SDK's own variables could change who is billed or where text is sent.
_LEFT_OUT = ("ANTHROPIC_", "OTEL_", "AWS_BEARER_TOKEN")


class Job(msgspec.Struct):
    settings: Model
    key: str
    model: str
    call: Call | None = None
    """Without one, the job is to find the size of the model's context, which is the reply."""
    context: int = 0
    """That size in tokens, or 0 if it is not known."""


class WorkerBackend(Backend):
    """A backend whose calls are made by a process that runs `module`."""

    module: ClassVar[str]

    def __init__(self) -> None:
        self._key = ""
        self._process: subprocess.Popen[bytes] | None = None
        self._idle_since: float | None = None

    async def call(self, call: Call, settings: Model) -> Completion:
        return await self._ask(Job(settings, self._key, call.model, call), call.timeout)

    async def _ask(self, job: Job, timeout: float) -> Completion:
        self._idle_since = None
        try:
            with anyio.fail_after(timeout):
                reply = await anyio.to_thread.run_sync(
                    _exchange, self._start(), msgspec.json.encode(job), abandon_on_cancel=True
                )
            self._idle_since = time.monotonic()
            return msgspec.json.decode(reply, type=Completion)
        except TimeoutError:
            return Completion(failure="timeout", message=f"No reply in {timeout:g} s.")
        except (EOFError, OSError, ValueError):
            return Completion(failure="unavailable", message="The worker process died.")
        finally:
            if self._idle_since is None:
                self.close()

    def release_idle(self) -> None:
        if self._idle_since and time.monotonic() - self._idle_since > IDLE_SECONDS:
            self.close()

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:  # which closes its pipes and reaps it
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)

    def _start(self) -> subprocess.Popen[bytes]:
        if self._process is None or self._process.poll() is not None:
            self.close()
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", self.module],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={k: v for k, v in os.environ.items() if not k.startswith(_LEFT_OUT)},
                process_group=0,
            )
        return self._process


def _exchange(process: subprocess.Popen[bytes], job: bytes) -> bytes:
    assert process.stdin and process.stdout
    process.stdin.write(frame(job))
    process.stdin.flush()
    return read_frame(process.stdout.read)


def serve(complete: Callable[[Job], Completion]) -> None:
    """Answer the daemon's jobs until it closes the pipe."""
    for name, url in os.environ.items():
        # GNOME and several proxy clients write `socks://`, which the HTTP library refuses.
        if name.lower().endswith("_proxy") and url.startswith("socks://"):
            os.environ[name] = url.replace("socks", "socks5", 1)
    jobs: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        """The pipe closes when the daemon dies, however it dies. So does this, even in mid-call."""
        try:
            while True:
                jobs.put(read_frame(sys.stdin.buffer.read))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        completion = complete(msgspec.json.decode(jobs.get(), type=Job))
        sys.stdout.buffer.write(frame(msgspec.json.encode(completion)))
        sys.stdout.buffer.flush()
