"""The only process that imports the SDK. It reads jobs from the daemon and answers each."""

import re
from typing import Any

import msgspec

from learnctl_daemon.backends import replies
from learnctl_daemon.backends.anthropic import Job
from learnctl_daemon.backends.base import Completion, Failure, Usage, http_failure
from learnctl_daemon.backends.worker import serve

_CONNECT_SECONDS = 20
_AS_JSON = "Reply with one JSON object that fits this schema, and nothing else:"
_SIGN_IN = {
    "bedrock": "Sign in to AWS, or set model.aws_profile or model.cloud_token_file.",
    "vertex": "Run `gcloud auth application-default login`, or set model.cloud_token_command.",
}


def complete(job: Job) -> Completion:
    call, sent = job.call, False

    def trace(event: str, details: dict[str, Any]) -> None:
        """A failure costs nothing until the request itself, not a proxy's CONNECT, goes out."""
        nonlocal sent
        sent |= event.endswith("send_request_body.started") and details["request"].method == b"POST"

    import anthropic

    system = call.system
    output: Any = {"effort": call.effort} if job.takes_effort else {}
    try:
        if job.cloud:  # Bedrock refuses `format` for newer models, and Vertex unless allowed to
            system += f"\n\n{_AS_JSON}\n{msgspec.json.encode(call.schema).decode()}"
        else:
            schema = anthropic.transform_schema(call.schema)
            output["format"] = {"type": "json_schema", "schema": schema}
        # No retries here: each attempt has to be reserved in the ledger first.
        with _client(
            job,
            base_url=job.url or None,
            max_retries=0,
            timeout=anthropic.Timeout(call.timeout, connect=_CONNECT_SECONDS),
            http_client=anthropic.DefaultHttpxClient(
                event_hooks={"request": [lambda request: request.extensions.update(trace=trace)]}
            ),
        ) as client:
            events = client.messages.create(
                model=job.model,
                max_tokens=call.max_tokens,
                system=system,
                messages=[{"role": "user", "content": call.prompt}],
                output_config=output or anthropic.omit,
                stream=True,
            )
            done = _collect(events)
        if job.cloud:
            done.text = replies.object_in(done.text)
        return done
    except anthropic.APIStatusError as error:
        said = replies.error_in(error.body) or error.message
        where = f" ({job.model} in {job.region})" if job.cloud else ""
        wait = error.response.headers.get("retry-after", "")
        return Completion(
            usage=None if error.status_code == 200 else Usage(),  # 200: it broke in mid-stream
            failure=http_failure(error.status_code, error.message),
            message=f"HTTP {error.status_code}: {said}{where}",
            retry_after=float(wait) if wait.isdecimal() else 0,
        )
    except Exception as error:  # the HTTP library's own errors come through in mid-stream
        cause = error.__cause__ or error
        # Before the request, a cloud's library looks for credentials, perhaps over the network.
        offline = re.search("Connect|Transport|Timeout|Proxy", type(error).__name__)
        if job.cloud and not sent and not offline:
            message = f"No credentials for {job.cloud}: {error} {_SIGN_IN[job.cloud]}"
            return Completion(usage=Usage(), failure="auth", message=message)
        message = f"Cannot reach {job.url or job.cloud}: {cause}"
        return Completion(usage=None if sent else Usage(), failure="unavailable", message=message)


def _client(job: Job, **options: Any) -> Any:
    import anthropic

    token = job.key or None
    if job.cloud == "bedrock":
        profile = None if token else job.account or None
        return anthropic.AnthropicBedrock(
            api_key=token, aws_region=job.region, aws_profile=profile, **options
        )
    if job.cloud == "vertex":
        return anthropic.AnthropicVertex(
            access_token=token, region=job.region, project_id=job.account, **options
        )
    return anthropic.Anthropic(api_key=job.key, **options)


def _collect(events: Any) -> Completion:
    text, usage, stop, model = [], Usage(), None, ""
    for event in events:
        if event.type == "message_start":
            usage.input_tokens, model = event.message.usage.input_tokens, event.message.model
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
    return Completion("".join(text).encode(errors="replace").decode(), usage, model=model or "")


if __name__ == "__main__":
    serve(Job, complete)
