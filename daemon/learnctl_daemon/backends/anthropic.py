"""The `anthropic` backend. The SDK lives in a worker process, as it is twice the daemon's size."""

import msgspec

from learnctl_daemon.backends import models
from learnctl_daemon.backends.base import Call, Completion
from learnctl_daemon.backends.credentials import read_key
from learnctl_daemon.backends.worker import WorkerBackend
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


class AnthropicBackend(WorkerBackend):
    module = "learnctl_daemon.backends.anthropic_worker"

    async def check(self, settings: Model) -> str:
        return await self._load_key(read_key, settings)

    def account(self, settings: Model) -> dict[str, str]:
        return {"ANTHROPIC_API_KEY": self._key, "ANTHROPIC_BASE_URL": settings.base_url or API_URL}

    def _job(self, call: Call, settings: Model) -> Job:
        url = settings.base_url or API_URL
        return Job(call, self._key, url, models.takes_effort(call.model), call.model)

    async def call(self, call: Call, settings: Model) -> Completion:
        return await self._ask(self._job(call, settings), call.timeout)
