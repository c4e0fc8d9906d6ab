"""The only process that imports the SDK. It reads jobs from the daemon and answers each."""

import os
import queue
import sys
import threading
from typing import Any

import msgspec

from learnctl_daemon.backends.anthropic import Job
from learnctl_daemon.backends.base import Completion, Failure, Usage, http_failure
from learnctl_protocol.wire import frame, read_frame


def main() -> None:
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


def complete(job: Job) -> Completion:
    import anthropic

    call = job.call
    schema = anthropic.transform_schema(call.schema)
    try:
        # No retries here: each attempt has to be reserved in the ledger first.
        with anthropic.Anthropic(
            api_key=job.key, base_url=job.url, max_retries=0, timeout=call.timeout
        ) as client:
            events = client.messages.create(
                model=call.model,
                max_tokens=call.max_tokens,
                system=call.system,
                messages=[{"role": "user", "content": call.prompt}],
                output_config={"format": {"type": "json_schema", "schema": schema}},
                stream=True,
            )
            return _collect(events)
    except anthropic.APIStatusError as error:
        wait = error.response.headers.get("retry-after", "")
        return Completion(
            usage=None if error.status_code == 200 else Usage(),  # 200: it broke in mid-stream
            failure=http_failure(error.status_code, error.message),
            message=f"HTTP {error.status_code}: {_message(error.body) or error.message}",
            retry_after=float(wait) if wait.isdecimal() else 0,
        )
    except Exception as error:  # the HTTP library's own errors come through in mid-stream
        cause = error.__cause__ or error
        unsent = type(cause).__name__ in ("ConnectError", "ConnectTimeout", "UnsupportedProtocol")
        message = f"Cannot reach {job.url}: {cause}"
        return Completion(usage=Usage() if unsent else None, failure="unavailable", message=message)


def _collect(events: Any) -> Completion:
    text, usage, stop = [], Usage(), None
    for event in events:
        if event.type == "message_start":
            usage.input_tokens = event.message.usage.input_tokens
        elif event.type == "content_block_delta" and event.delta.type == "text_delta":
            text.append(event.delta.text)
        elif event.type == "message_delta":
            stop, usage.output_tokens = event.delta.stop_reason, event.usage.output_tokens
            usage.input_tokens = event.usage.input_tokens or usage.input_tokens
    if stop is None:
        return Completion(failure="unavailable", message="The reply ended before it was complete.")
    if stop != "end_turn":
        failure: Failure = "too_long" if "context_window" in stop else "invalid_reply"
        return Completion(usage=usage, failure=failure, message=f"The model stopped with {stop}.")
    return Completion("".join(text).encode(errors="replace").decode(), usage)


def _message(body: object) -> str:
    error = body.get("error") if isinstance(body, dict) else None
    return str(error.get("message", "")) if isinstance(error, dict) else ""


if __name__ == "__main__":
    main()
