"""The `anthropic` backend. The SDK lives in a worker process, as it is twice the daemon's size."""

import anyio
import anyio.to_thread
import msgspec

from learnctl_daemon.backends import models
from learnctl_daemon.backends.base import Backend, Call, Completion
from learnctl_daemon.backends.credentials import read_key
from learnctl_daemon.backends.worker import Worker
from learnctl_state.settings import Model

API_URL = "https://api.anthropic.com"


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


class AnthropicBackend(Backend):
    def __init__(self) -> None:
        self._worker = Worker("learnctl_daemon.backends.anthropic_worker")
        self._key = ""

    async def check(self, settings: Model) -> str:
        try:
            self._key = await anyio.to_thread.run_sync(read_key, settings, abandon_on_cancel=True)
        except ValueError as error:
            return str(error)
        return ""

    def account(self, settings: Model) -> dict[str, str]:
        return {"ANTHROPIC_API_KEY": self._key, "ANTHROPIC_BASE_URL": settings.base_url or API_URL}

    def _job(self, call: Call, settings: Model) -> Job:
        url = settings.base_url or API_URL
        return Job(call, self._key, url, models.takes_effort(call.model), call.model)

    async def call(self, call: Call, settings: Model) -> Completion:
        return await self._worker.ask(self._job(call, settings), call.timeout)

    def release_idle(self) -> None:
        self._worker.release_idle()

    def close(self) -> None:
        self._worker.close()
