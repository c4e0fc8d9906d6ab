"""The `anthropic` backend. The SDK lives in a worker process, as it is twice the daemon's size."""

from learnctl_daemon.backends import credentials
from learnctl_daemon.backends.worker import WorkerBackend
from learnctl_state.settings import Model

API_URL = "https://api.anthropic.com"


class AnthropicBackend(WorkerBackend):
    module = "learnctl_daemon.backends.anthropic_worker"

    def check(self, settings: Model) -> None:
        self._key = credentials.api_key(settings)

    def account(self, settings: Model) -> dict[str, str]:
        return {"ANTHROPIC_API_KEY": self._key, "ANTHROPIC_BASE_URL": settings.base_url or API_URL}
