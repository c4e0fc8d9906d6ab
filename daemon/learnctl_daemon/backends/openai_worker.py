"""The process that talks to a server with OpenAI's chat API."""

from contextlib import suppress
from typing import Any

import httpx2
import msgspec

from learnctl_daemon.backends import replies
from learnctl_daemon.backends.base import Call, Completion, Usage, http_failure
from learnctl_daemon.backends.openai import REPLY_SHARE, api_url
from learnctl_daemon.backends.worker import Job, serve

_CONNECT_SECONDS = 20
_LONGEST_BODY = 8 * 2**20
_NO_ANSWER = (httpx2.HTTPError, httpx2.InvalidURL, ValueError, LookupError, TypeError)


class _WireMessage(msgspec.Struct):
    content: str | None = None


class _WireChoice(msgspec.Struct):
    message: _WireMessage
    finish_reason: str | None = None


class _WireUsage(msgspec.Struct):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class _WireReply(msgspec.Struct):
    choices: list[_WireChoice]
    usage: _WireUsage | None = None


def complete(job: Job) -> Completion:
    url, is_local = api_url(job.settings.base_url), job.settings.is_local
    headers = {"authorization": f"Bearer {job.key}"} if job.key else {}
    timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS)  # the daemon holds the deadline
    # Without the environment, no proxy is used for a server on this machine.
    with httpx2.Client(headers=headers, timeout=timeout, trust_env=not is_local) as client:
        if job.call is None:
            return Completion(str(_context_size(client, url, job.model)))
        try:
            return _chat(client, url, job.call, job.context)
        except _NO_ANSWER as error:
            unsent = isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout)
            message = f"No usable answer from {url}: {error}"
            return Completion("", Usage() if unsent else None, "unavailable", message)


def _chat(client: httpx2.Client, url: str, call: Call, context: int) -> Completion:
    longest = call.max_tokens
    if context:
        longest = min(longest, max(context // REPLY_SHARE, context - call.size // 2))
    schema = {"name": "reply", "strict": True, "schema": replies.strict(call.schema)}
    body = {
        "model": call.model,
        "messages": [
            {"role": "system", "content": call.system},
            {"role": "user", "content": call.prompt},
        ],
        "response_format": {"type": "json_schema", "json_schema": schema},
    }
    # Ollama knows only the older name of this limit, and OpenAI's newer models only the newer.
    response, data = _post(client, url, body | {"max_tokens": longest})
    if response.status_code == 400 and b"max_completion_tokens" in data:
        response, data = _post(client, url, body | {"max_completion_tokens": longest})
    if not response.is_success:
        return _refusal(response, data)

    reply = msgspec.json.decode(data, type=_WireReply)
    choice, used = reply.choices[0], reply.usage
    usage = Usage(used.prompt_tokens, used.completion_tokens) if used else None
    if usage and _overflowed(usage, context, call.size):
        message = "The prompt filled the model's context, so it may not have seen all of it."
        return Completion("", usage, "too_long", message)
    if choice.finish_reason == "length":
        message = f"The reply had not ended after {longest:,} tokens."
        return Completion("", usage, "invalid_reply", message, cut=longest == call.max_tokens)
    return Completion(replies.object_in(choice.message.content or ""), usage)


def _post(client: httpx2.Client, url: str, body: dict[str, Any]) -> tuple[httpx2.Response, bytes]:
    data = bytearray()
    with client.stream("POST", f"{url}/chat/completions", json=body) as response:
        for part in response.iter_bytes():
            data += part
            if len(data) > _LONGEST_BODY:
                raise ValueError("its reply does not end")
    return response, bytes(data)


def _refusal(response: httpx2.Response, data: bytes) -> Completion:
    said = data[:300].decode(errors="replace")
    with suppress(msgspec.DecodeError):
        said = replies.error_in(msgspec.json.decode(data)) or said
    status, wait = response.status_code, response.headers.get("retry-after", "")
    seconds = float(wait) if wait.isdecimal() else 0
    return Completion("", Usage(), http_failure(status, said), f"HTTP {status}: {said}", seconds)


def _overflowed(usage: Usage, context: int, size: int) -> bool:
    """Whether the server dropped part of the prompt, which Ollama does without saying so.

    It then counts just its context's size. Behind a gateway, a round count is the only sign.
    """
    if context and usage.input_tokens + usage.output_tokens >= context:
        return True
    return 0 < usage.input_tokens < size / 3 and usage.input_tokens % 1024 == 0


def _context_size(client: httpx2.Client, url: str, model: str) -> int:
    """In tokens, or 0. The API has no field for it, so each server says it in its own way."""
    root = url.removesuffix("/v1")
    with suppress(*_NO_ANSWER, AttributeError):
        listed = client.get(f"{url}/models").json()["data"]
        for entry in listed:  # vLLM, and llama.cpp, which answers to any name
            size = entry.get("max_model_len") or entry.get("meta", {}).get("n_ctx")
            if size and (entry["id"] == model or len(listed) == 1):
                return int(size)
    with suppress(*_NO_ANSWER):  # Ollama settles the size as it loads the model
        client.get(f"{root}/api/ps").json()["models"]
        client.post(f"{root}/api/generate", json={"model": model})
        for entry in client.get(f"{root}/api/ps").json()["models"]:
            if entry["name"].lower() in (model.lower(), f"{model.lower()}:latest"):
                return int(entry["context_length"])
    with suppress(*_NO_ANSWER):  # LM Studio
        return int(client.get(f"{root}/api/v0/models/{model}").json()["loaded_context_length"])
    return 0


if __name__ == "__main__":
    serve(complete)
