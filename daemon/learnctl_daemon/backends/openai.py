"""The `openai` backend: any server with OpenAI's chat API, such as Ollama, llama.cpp or vLLM."""

from urllib.parse import urlsplit

from learnctl_daemon.backends import credentials
from learnctl_daemon.backends.base import Call, Completion
from learnctl_daemon.backends.worker import Job, WorkerBackend
from learnctl_state.settings import Model

BYTES_PER_TOKEN = 3  # a guess on the safe side; the count in each reply shows whether it held
REPLY_SHARE = 4  # a quarter of the context is kept for the reply
_LOADING_SECONDS = 300


class OpenAiBackend(WorkerBackend):
    module = "learnctl_daemon.backends.openai_worker"

    def __init__(self) -> None:
        super().__init__()
        self._contexts: dict[str, int] = {}

    def check(self, settings: Model) -> None:
        """No key but the one that the config names for it is ever sent to such a server."""
        if not settings.base_url:
            raise ValueError(
                "openai needs model.base_url: run `learnctl install --backend openai`."
            )
        self._key = credentials.configured(settings, "openai_key")

    async def prompt_room(self, settings: Model, model: str) -> int | None:
        """The server is asked each time, as it may have been started again with another size."""
        found = await self._ask(Job(settings, self._key, model), _LOADING_SECONDS)
        sizes = filter(None, (int(found.text or 0), settings.context_tokens))
        context = self._contexts[model] = min(sizes, default=0)
        return (context - context // REPLY_SHARE) * BYTES_PER_TOKEN or None

    async def call(self, call: Call, settings: Model) -> Completion:
        job = Job(settings, self._key, call.model, call, self._contexts.get(call.model, 0))
        return await self._ask(job, call.timeout)

    def markup(self, settings: Model, model: str) -> float:
        return 0 if settings.is_local else 1


def api_url(typed: str) -> str:
    """People give a server's address with or without its `/v1`."""
    url = typed.strip().rstrip("/").removesuffix("/chat/completions")
    return url if urlsplit(url).path else f"{url}/v1"
