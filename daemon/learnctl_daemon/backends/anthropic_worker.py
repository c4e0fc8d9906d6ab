"""The only process that imports the SDK. It reads jobs from the daemon and answers each."""

import re
from typing import Any

import msgspec

from learnctl_daemon.backends import clouds, models, replies
from learnctl_daemon.backends.anthropic import API_URL
from learnctl_daemon.backends.base import Completion, Failure, Usage, http_failure
from learnctl_daemon.backends.worker import Job, serve

_CONNECT_SECONDS = 20
_AS_JSON = "Reply with one JSON object that fits this schema, and nothing else:"
_SIGN_IN = {
    "bedrock": "Sign in to AWS, or set model.aws_profile or model.cloud_token_file.",
    "vertex": "Run `gcloud auth application-default login`, or set model.cloud_token_command.",
}


def complete(job: Job) -> Completion:
    call, settings, sent = job.call, job.settings, False
    assert call
    cloud = settings.backend if settings.backend in clouds.TITLES else ""
    model = clouds.model_id(settings, job.model) if cloud else job.model
    url = settings.base_url or (None if cloud else API_URL)

    def trace(event: str, details: dict[str, Any]) -> None:
        """A failure costs nothing until the request itself, not a proxy's CONNECT, goes out."""
        nonlocal sent
        sent |= event.endswith("send_request_body.started") and details["request"].method == b"POST"

    import anthropic

    system = call.system
    output: Any = {"effort": call.effort} if models.takes_effort(job.model) else {}
    try:
        if cloud:  # Bedrock refuses `format` for newer models, and Vertex unless allowed to
            system += f"\n\n{_AS_JSON}\n{msgspec.json.encode(call.schema).decode()}"
        else:
            schema = anthropic.transform_schema(call.schema)
            output["format"] = {"type": "json_schema", "schema": schema}
        # No retries here: each attempt has to be reserved in the ledger first.
        with _client(
            job,
            base_url=url,
            max_retries=0,
            timeout=anthropic.Timeout(call.timeout, connect=_CONNECT_SECONDS),
            http_client=anthropic.DefaultHttpxClient(
                event_hooks={"request": [lambda request: request.extensions.update(trace=trace)]}
            ),
        ) as client:
            events = client.messages.create(
                model=model,
                max_tokens=call.max_tokens,
                system=system,
                messages=[{"role": "user", "content": call.prompt}],
                output_config=output or anthropic.omit,
                stream=True,
            )
            done = _collect(events)
        if cloud:
            done.text = replies.object_in(done.text)
        return done
    except anthropic.APIStatusError as error:
        said = replies.error_in(error.body) or error.message
        where = f" ({model} in {settings.region})" if cloud else ""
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
        if cloud and not sent and not offline:
            message = f"No credentials for {cloud}: {error} {_SIGN_IN[cloud]}"
            return Completion(usage=Usage(), failure="auth", message=message)
        message = f"Cannot reach {url or cloud}: {cause}"
        return Completion(usage=None if sent else Usage(), failure="unavailable", message=message)


def _client(job: Job, **options: Any) -> Any:
    import anthropic

    settings, token = job.settings, job.key or None
    if settings.backend == "bedrock":
        profile = None if token else settings.aws_profile or None
        return anthropic.AnthropicBedrock(
            api_key=token, aws_region=settings.region, aws_profile=profile, **options
        )
    if settings.backend == "vertex":
        return anthropic.AnthropicVertex(
            access_token=token, region=settings.region, project_id=settings.gcp_project, **options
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
    serve(complete)
