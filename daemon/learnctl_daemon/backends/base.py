"""What every backend takes, gives and can fail with."""

import re
from abc import ABC, abstractmethod
from typing import Any, Literal

from msgspec import Struct, json

from learnctl_state.settings import Model

_OVERHEAD_TOKENS = 1000  # what an API adds to a prompt for structured output
_TOO_LONG = re.compile(r"(?:prompt|input) is too long|context (?:length|size|window)")

Effort = Literal["low", "medium"]
Failure = Literal[
    "auth",  # pauses the backend
    "quota",  # pauses the backend
    "rate_limit",
    "unavailable",
    "timeout",
    "bad_request",
    "too_long",  # counts against the chunk
    "invalid_reply",  # counts against the chunk
]


class Call(Struct):
    model: str
    system: str
    prompt: str
    schema: dict[str, Any]
    max_tokens: int
    timeout: float
    effort: Effort = "medium"

    @property
    def size(self) -> int:
        """The bytes that it sends. No token is shorter than a byte."""
        return len((self.system + self.prompt).encode()) + len(json.encode(self.schema))


class Usage(Struct):
    input_tokens: int = 0
    output_tokens: int = 0


class Completion(Struct):
    text: str = ""
    """The reply's JSON, not yet checked against the schema."""
    usage: Usage | None = None
    """None if it is not known what was used. The reservation then stands."""
    failure: Failure | None = None
    message: str = ""
    retry_after: float = 0.0
    cut: bool = False
    """It failed by running into `max_tokens`."""
    model: str = ""
    """The model that answered, by its own account."""


class Backend(ABC):
    shares_quota = False
    """It draws on the quota that the person works with, so it has further limits."""

    @abstractmethod
    def check(self, settings: Model) -> None:
        """Raises ValueError with why it cannot be used. It blocks, and makes no model call."""

    @abstractmethod
    async def call(self, call: Call, settings: Model) -> Completion:
        """Ends within the call's timeout, and leaves no process behind, even if cancelled."""

    async def prompt_room(self, settings: Model, model: str) -> int | None:
        """How many bytes of prompt a model can take, if its context may be small."""
        return None

    def worst_case(self, size: int, max_tokens: int) -> Usage:
        """The most that a call of this many bytes can use."""
        return Usage(size + _OVERHEAD_TOKENS, max_tokens)

    def markup(self, settings: Model, model: str) -> float:
        """What it charges, as a multiple of the list price."""
        return 1

    def account(self, settings: Model) -> dict[str, str]:
        """The variables that put Claude Code on its account. Raises ValueError if none can."""
        raise ValueError(
            f"A trial needs the backend anthropic or claude-cli, not {settings.backend}."
        )


def http_failure(status: int, message: str) -> Failure:
    message = message.lower()
    if status in (401, 403) or "does not support this model" in message:  # an old Claude Code
        return "auth"
    if status == 402 or any(
        sign in message for sign in ("credit balance", "usage limit", "billing", "per day")
    ):
        return "quota"
    if status == 413 or _TOO_LONG.search(message):
        return "too_long"
    if status == 429:
        return "rate_limit"
    return "bad_request" if status in (400, 404, 422) else "unavailable"
