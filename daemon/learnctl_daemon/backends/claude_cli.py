"""The `claude-cli` backend: one `claude -p` for each call, with no tools, hooks or session."""

from typing import Any

import anyio
import anyio.to_thread
import msgspec

from learnctl_daemon.backends import claude_login, claude_program, credentials, models
from learnctl_daemon.backends.base import Backend, Call, Completion, Failure, Usage, http_failure
from learnctl_daemon.backends.claude_program import SAFE_MODE_SINCE
from learnctl_protocol.paths import Paths
from learnctl_state.database import to_json
from learnctl_state.hosts.installed import has_managed_servers
from learnctl_state.settings import Model

_OVERHEAD_TOKENS = 3000  # what Claude Code adds to a prompt
_LEAD = "Input:\n\n"  # a prompt that starts with `/` would be run as a command
_FLAGS = (
    "-p",
    "--safe-mode",
    "--tools",
    "",
    "--disable-slash-commands",
    "--no-session-persistence",
    "--output-format",
    "json",
)
_SIGN_IN = (
    "Claude Code is not signed in: run `claude auth login`. If it is in your terminal, save what"
    " `claude setup-token` prints in a file, and name that in model.claude_token_file."
)
_BY_CAUSE: dict[str | None, Failure] = {
    "no_credential": "auth",
    "provider_credentials": "auth",
    "usage_limit_reached": "quota",
    "prompt_too_long": "too_long",
    "max_output_tokens": "invalid_reply",
    "error_max_structured_output_retries": "invalid_reply",
    "error_max_budget_usd": "invalid_reply",  # only repeated attempts can cost that much
    "refusal": "invalid_reply",
}


class _WireUsage(msgspec.Struct, rename="camel"):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_input_tokens: int = 0
    cache_creation_input_tokens: int = 0


class _WireResult(msgspec.Struct):
    is_error: bool
    subtype: str = ""
    result: str | None = None
    errors: list[str] = []
    structured_output: Any = None
    stop_reason: str | None = None
    terminal_reason: str | None = None
    api_error: str | None = None
    api_error_status: int | None = None
    # Not `usage`, which leaves out an attempt whose reply broke the schema.
    models: dict[str, _WireUsage] = msgspec.field(name="modelUsage", default_factory=dict)


class ClaudeCliBackend(Backend):
    shares_quota = True

    def __init__(self) -> None:
        self._login: dict[str, str] = {}
        self._first_party = False

    def check(self, settings: Model) -> None:
        paths = Paths.locate()
        needs = [(models.claude_code_since(each), each) for each in (settings.fast, settings.deep)]
        since, needed_by = max((SAFE_MODE_SINCE, "claude-cli"), *needs)
        token = credentials.configured(settings, "claude_token")
        profile = claude_login.profile_for(paths)
        binary = claude_program.require(settings, needed_by, since)
        self._login = profile.variables | ({"CLAUDE_CODE_OAUTH_TOKEN": token} if token else {})
        login = claude_program.login(binary, self._login)
        self._first_party = login is None or login.api_provider == "firstParty"
        if self._first_party and (wrong := claude_login.mismatch(paths, profile, settings)):
            raise ValueError(wrong)
        if login and not login.logged_in:
            raise ValueError(_SIGN_IN.replace("Claude Code", profile.title, 1))

    def markup(self, settings: Model, model: str) -> float:
        """Claude Code picks the provider's endpoint, so the dearer kind is assumed."""
        return 1 if self._first_party else models.REGIONAL

    def account(self, settings: Model) -> dict[str, str]:
        return self._login

    def worst_case(self, size: int, max_tokens: int) -> Usage:
        """Claude Code may ask again by itself, until it has spent the most that one request can."""
        return Usage(2 * (size + _OVERHEAD_TOKENS) + max_tokens, 2 * max_tokens)

    async def call(self, call: Call, settings: Model) -> Completion:
        env = claude_program.variables(settings) | {
            "CLAUDE_CODE_MAX_RETRIES": "0",  # each attempt has to be reserved in the ledger first
            "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(call.max_tokens),
            "CLAUDE_CODE_EFFORT_LEVEL": call.effort,
            "MAX_STRUCTURED_OUTPUT_RETRIES": "2",
        }
        one_request = Usage(call.size + _OVERHEAD_TOKENS, call.max_tokens)
        list_price = models.cost(Model(), call.model, one_request).usd
        command = [
            claude_program.find(settings) or "claude",
            *_FLAGS,
            # Claude Code refuses this flag beside managed servers. Safe mode starts none of them.
            *([] if has_managed_servers() else ["--strict-mcp-config"]),
            "--settings",
            to_json({"env": env}),  # or `env` in the user's settings would win
            "--model",
            call.model,
            "--max-budget-usd",
            f"{list_price:.6f}",
            "--json-schema",
            to_json(call.schema),
            "--system-prompt",
            call.system,
        ]
        env |= self._login  # not among the arguments, which anyone can read
        try:
            with anyio.fail_after(call.timeout), claude_program.running(command, env) as process:
                printed, complaint = await anyio.to_thread.run_sync(
                    process.communicate, (_LEAD + call.prompt).encode(), abandon_on_cancel=True
                )
        except TimeoutError:
            return Completion(failure="timeout", message=f"No reply in {call.timeout:g} s.")
        except OSError as error:
            message = f"Cannot run {command[0]}: {error.strerror}."
            return Completion(usage=Usage(), failure="unavailable", message=message)
        return read_result(printed, complaint)


def read_result(printed: bytes, complaint: bytes) -> Completion:
    """Parse what `claude -p` printed.

    The exit code and `subtype` do not show success, since a reply in prose passes both.
    """
    try:
        found = msgspec.json.decode(printed, type=_WireResult | list[dict[str, Any]])
        # With `verbose` in the user's settings, every message is printed, and the result last.
        result = msgspec.convert(found[-1], _WireResult) if isinstance(found, list) else found
    except (ValueError, IndexError):
        said = (complaint or printed).decode(errors="replace").strip()[-300:]
        return Completion(failure="unavailable", message=f"claude gave no result. {said}".strip())
    usage = Usage()
    for used in result.models.values():
        cached = used.cache_read_input_tokens + used.cache_creation_input_tokens
        usage.input_tokens += used.input_tokens + cached
        usage.output_tokens += used.output_tokens
    if not result.is_error:
        if result.structured_output is None:
            return Completion("", usage, "invalid_reply", "The model answered in prose.")
        return Completion(to_json(result.structured_output), usage)
    message = " ".join(result.errors) or result.result or result.subtype
    causes = (result.api_error, result.terminal_reason, result.subtype, result.stop_reason)
    failure = next((_BY_CAUSE[cause] for cause in causes if cause in _BY_CAUSE), None)
    failure = failure or http_failure(result.api_error_status or 0, message)
    message = _SIGN_IN if "no_credential" in causes else message
    cut = "max_output_tokens" in causes or "max_tokens" in causes
    return Completion("", usage, failure, message, cut=cut)
