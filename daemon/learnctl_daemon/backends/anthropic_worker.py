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

_CONNECT_SECONDS = 20


def main() -> None:
    for name, url in os.environ.items():
        # GNOME and several proxy clients write `socks://`, which the HTTP library refuses.
        if name.lower().endswith("_proxy") and url.startswith("socks://"):
            os.environ[name] = url.replace("socks", "socks5", 1)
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
    call, sent = job.call, False

    def trace(event: str, details: dict[str, Any]) -> None:
        """A failure costs nothing until the request itself, not a proxy's CONNECT, goes out."""
        nonlocal sent
        sent |= event.endswith("send_request_body.started") and details["request"].method == b"POST"

    import anthropic

    try:
        output: Any = {
            "format": {"type": "json_schema", "schema": anthropic.transform_schema(call.schema)},
            **({"effort": call.effort} if job.takes_effort else {}),
        }
        # No retries here: each attempt has to be reserved in the ledger first.
        with anthropic.Anthropic(
            api_key=job.key,
            base_url=job.url,
            max_retries=0,
            timeout=anthropic.Timeout(call.timeout, connect=_CONNECT_SECONDS),
            http_client=anthropic.DefaultHttpxClient(
                event_hooks={"request": [lambda request: request.extensions.update(trace=trace)]}
            ),
        ) as client:
            events = client.messages.create(
                model=call.model,
                max_tokens=call.max_tokens,
                system=call.system,
                messages=[{"role": "user", "content": call.prompt}],
                output_config=output,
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
        message = f"Cannot reach {job.url}: {error.__cause__ or error}"
        return Completion(usage=None if sent else Usage(), failure="unavailable", message=message)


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
        message = f"The model stopped with {stop}."
        return Completion("", usage, failure, message, cut=stop == "max_tokens")
    return Completion("".join(text).encode(errors="replace").decode(), usage)


def _message(body: object) -> str:
    error = body.get("error") if isinstance(body, dict) else None
    return str(error.get("message", "")) if isinstance(error, dict) else ""


if __name__ == "__main__":
    main()
