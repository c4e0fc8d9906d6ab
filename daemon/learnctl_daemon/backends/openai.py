"""The `openai` backend: any server with OpenAI's chat API, such as Ollama, llama.cpp or vLLM."""

from urllib.parse import urlsplit

import msgspec

from learnctl_daemon.backends.base import Call, Completion
from learnctl_daemon.backends.credentials import read_openai_key
from learnctl_daemon.backends.worker import WorkerBackend
from learnctl_state.settings import Model

BYTES_PER_TOKEN = 3  # a guess on the safe side; the count in each reply shows whether it held
REPLY_SHARE = 4  # a quarter of the context is kept for the reply
_LOADING_SECONDS = 300


class Job(msgspec.Struct):
    url: str
    key: str
    local: bool
    model: str
    context: int = 0
    """In tokens, or 0 if it is not known."""
    call: Call | None = None
    """Without one, the job is to find the context's size, which comes back as the text."""


class OpenAiBackend(WorkerBackend):
    module = "learnctl_daemon.backends.openai_worker"

    def __init__(self) -> None:
        super().__init__()
        self._contexts: dict[str, int] = {}

    async def check(self, settings: Model) -> str:
        if not settings.base_url:
            return "openai needs model.base_url: run `learnctl install --backend openai`."
        return await self._load_key(read_openai_key, settings)

    async def prompt_room(self, settings: Model, model: str) -> int | None:
        """The server is asked each time, as it may have been started again with another size."""
        found = await self._ask(self._job(settings, model), _LOADING_SECONDS)
        sizes = filter(None, (int(found.text or 0), settings.context_tokens))
        context = self._contexts[model] = min(sizes, default=0)
        return (context - context // REPLY_SHARE) * BYTES_PER_TOKEN or None

    async def call(self, call: Call, settings: Model) -> Completion:
        job = self._job(settings, call.model)
        job.context, job.call = self._contexts.get(call.model, 0), call
        return await self._ask(job, call.timeout)

    def markup(self, settings: Model, model: str) -> float:
        return 0 if settings.is_local else 1

    def _job(self, settings: Model, model: str) -> Job:
        return Job(api_url(settings.base_url), self._key, settings.is_local, model)


def api_url(typed: str) -> str:
    """People give a server's address with or without its `/v1`."""
    url = typed.strip().rstrip("/").removesuffix("/chat/completions")
    return url if urlsplit(url).path else f"{url}/v1"
