"""The `anthropic` backend. The SDK lives in a worker process, as it is twice the daemon's size."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import anyio
import anyio.to_thread
import msgspec

from learnctl_daemon.backends import models
from learnctl_daemon.backends.base import Call, Completion, Usage
from learnctl_daemon.backends.credentials import read_key
from learnctl_protocol.wire import frame, read_frame
from learnctl_state.settings import Model

API_URL = "https://api.anthropic.com"
IDLE_SECONDS = 30
_LEFT_OUT = ("ANTHROPIC_", "OTEL_", "AWS_BEARER_TOKEN")
_OVERHEAD_TOKENS = 1000  # what the API adds to a prompt for structured output


class Job(msgspec.Struct):
    call: Call
    key: str
    url: str
    takes_effort: bool
    model: str
    """As the provider calls it."""
    cloud: str = ""
    region: str = ""
    account: str = ""
    """An AWS profile, or a Google Cloud project."""


class AnthropicBackend:
    shares_quota = False

    def __init__(self) -> None:
        self._worker: subprocess.Popen[bytes] | None = None
        self._idle_since: float | None = None
        self._key = ""

    async def check(self, settings: Model) -> str:
        try:
            self._key = await anyio.to_thread.run_sync(read_key, settings, abandon_on_cancel=True)
        except ValueError as error:
            return str(error)
        return ""

    def worst_case(self, size: int, max_tokens: int) -> Usage:
        return Usage(size + _OVERHEAD_TOKENS, max_tokens)

    def markup(self, settings: Model, model: str) -> float:
        return 1

    def account(self, settings: Model) -> dict[str, str]:
        return {"ANTHROPIC_API_KEY": self._key, "ANTHROPIC_BASE_URL": settings.base_url or API_URL}

    def _job(self, call: Call, settings: Model) -> Job:
        url = settings.base_url or API_URL
        return Job(call, self._key, url, models.takes_effort(call.model), call.model)

    async def call(self, call: Call, settings: Model) -> Completion:
        job = msgspec.json.encode(self._job(call, settings))
        self._idle_since = None
        try:
            with anyio.fail_after(call.timeout):
                worker = self._start()
                reply = await anyio.to_thread.run_sync(_ask, worker, job, abandon_on_cancel=True)
            self._idle_since = time.monotonic()
            return msgspec.json.decode(reply, type=Completion)
        except TimeoutError:
            return Completion(failure="timeout", message=f"No reply in {call.timeout:g} s.")
        except (EOFError, OSError, ValueError):
            return Completion(failure="unavailable", message="The worker process died.")
        finally:
            if self._idle_since is None:
                self.close()

    def release_idle(self) -> None:
        if self._idle_since and time.monotonic() - self._idle_since > IDLE_SECONDS:
            self.close()

    def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            with suppress(OSError), worker:  # which closes its pipes and reaps it
                if worker.poll() is None:
                    os.killpg(worker.pid, signal.SIGKILL)

    def _start(self) -> subprocess.Popen[bytes]:
        if self._worker is None or self._worker.poll() is not None:
            self.close()
            # Left in, the SDK's own variables could change who is billed or where text is sent.
            env = {k: v for k, v in os.environ.items() if not k.startswith(_LEFT_OUT)}
            self._worker = subprocess.Popen(
                [sys.executable, "-P", "-m", "learnctl_daemon.backends.anthropic_worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=env,
                process_group=0,
            )
        return self._worker


def _ask(worker: subprocess.Popen[bytes], job: bytes) -> bytes:
    assert worker.stdin and worker.stdout
    worker.stdin.write(frame(job))
    worker.stdin.flush()
    return read_frame(worker.stdout.read)
