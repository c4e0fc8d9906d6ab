"""The backend that the config names. None is ever chosen by finding a credential."""

from anyio.to_thread import run_sync

from learnctl_daemon.backends.anthropic import AnthropicBackend
from learnctl_daemon.backends.base import Backend
from learnctl_daemon.backends.claude_cli import ClaudeCliBackend
from learnctl_daemon.backends.clouds import CloudBackend
from learnctl_daemon.backends.openai import OpenAiBackend
from learnctl_state.database import to_json
from learnctl_state.settings import Model

_OTHER_API = (
    "model.base_url ends in /v1, as the address of a server for the backend openai does."
    " Choose that backend, or change the address."
)


class Backends:
    def __init__(self) -> None:
        self._workers = {
            "anthropic": AnthropicBackend(),
            "bedrock": CloudBackend(),
            "vertex": CloudBackend(),
            "openai": OpenAiBackend(),
        }
        self._all = {"claude-cli": ClaudeCliBackend(), **self._workers}
        self.unusable: dict[str, str] = {}
        """What the last check found, under the settings that it checked."""

    def chosen(self, settings: Model) -> Backend | None:
        return self._all.get(settings.backend)

    async def check(self, backend: Backend, settings: Model) -> str:
        """Why it cannot be used, or ""."""
        problem = ""
        try:
            if settings.backend != "openai" and settings.base_url.rstrip("/").endswith("/v1"):
                raise ValueError(_OTHER_API)  # it was left over, and must not be sent this key
            await run_sync(backend.check, settings, abandon_on_cancel=True)
        except ValueError as error:
            problem = str(error)
        self.unusable = {to_json(settings): problem}
        return problem

    def release_idle(self) -> None:
        for backend in self._workers.values():
            backend.release_idle()

    def close(self) -> None:
        for backend in self._workers.values():
            backend.close()
