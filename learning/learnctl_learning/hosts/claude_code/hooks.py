"""Claude Code's hook payloads and answers. Nothing outside this module knows their field names."""

import json
from typing import Any, get_args

import msgspec
from msgspec import Struct

from learnctl_learning.hosts.claude_code import actions, calls, speech
from learnctl_learning.hosts.claude_code.parser import WORDS_LIMIT, is_automated
from learnctl_learning.hosts.events import CONTEXT_LIMIT, EventName, HookAnswer, HookEvent
from learnctl_learning.steps import errors
from learnctl_learning.steps.clipping import ends
from learnctl_learning.steps.steps import Call
from learnctl_learning.text import utf16_length

_EVENTS: dict[str, EventName] = {name: name for name in get_args(EventName)}


class WirePayload(Struct):
    hook_event_name: str
    session_id: str = ""
    transcript_path: str | None = None
    cwd: str = ""
    prompt_id: str | None = None
    turn_id: str | None = None
    source: str = ""
    agent_id: str | None = None
    prompt: str = ""
    command_name: str = ""
    tool_name: str = ""
    tool_use_id: str = ""
    tool_input: dict[str, Any] = {}
    tool_response: Any = None
    error: str = ""
    is_interrupt: bool | None = None
    stop_hook_active: bool | None = None
    permission_mode: str | None = None


def read_event(payload: bytes, entrypoint: str = "") -> HookEvent:
    """Raises ValueError if the payload is not a hook's."""
    return event_of(read_payload(payload), entrypoint)


def read_payload(payload: bytes) -> WirePayload:
    try:
        # Through `json`, which unlike msgspec accepts the lone surrogates that Node writes.
        clean = json.dumps(json.loads(payload), ensure_ascii=False).encode(errors="replace")
    except RecursionError:
        raise ValueError("nested too deeply") from None
    return msgspec.json.decode(clean, type=WirePayload)


def event_of(wire: WirePayload, entrypoint: str = "") -> HookEvent:
    said = speech.speech(wire.prompt)
    call = calls.call_of(wire.tool_name, wire.tool_input, wire.cwd)
    called = calls.call_line(wire.tool_name, wire.tool_input, wire.cwd)
    response = wire.tool_response if isinstance(wire.tool_response, dict) else {}
    output = _watched_output(response, call) if wire.tool_name == "Bash" else ""
    return HookEvent(
        name=_EVENTS.get(wire.hook_event_name, "Other"),
        session=wire.session_id,
        transcript=wire.transcript_path or "",
        cwd=wire.cwd,
        turn=wire.prompt_id or wire.turn_id or "",
        source=wire.source,
        agent=wire.agent_id or "",
        words=ends(said.words, WORDS_LIMIT) if said else "",
        skill=(called if wire.tool_name == "Skill" else wire.command_name).removeprefix("/"),
        tool=wire.tool_name,
        call=call,
        action=actions.action_of(wire.tool_name, wire.tool_input, wire.cwd),
        error=calls.success("Bash", call.command, output)[1] or calls.error_text(wire.error),
        in_doubt=bool(response.get("backgroundTaskId")) or errors.counts_failures(output),
        interrupted=bool(wire.is_interrupt),
        continuing=bool(wire.stop_hook_active),
        planning=wire.permission_mode == "plan",
        automated=is_automated(entrypoint),
    )


def _watched_output(response: dict[str, Any], call: Call) -> str:
    """What a shell line printed, if it may hide the exit code of a command."""
    if not calls.wants_output("Bash", call.command):
        return ""
    return "\n".join(str(response.get(name) or "") for name in ("stdout", "stderr"))


def write_answer(event: HookEvent, answer: HookAnswer) -> bytes:
    """What the hook prints: nothing at all when there is nothing to say."""
    context = ""
    for part in answer.context:
        joined = f"{context}\n\n{part}" if context else part
        if utf16_length(joined) <= CONTEXT_LIMIT:
            context = joined
    specific: dict[str, object] = {}
    if context:
        specific["additionalContext"] = context
    if answer.reload_skills:
        specific["reloadSkills"] = True
    if answer.decision:
        specific["permissionDecision"] = answer.decision
        specific["permissionDecisionReason"] = answer.reason
    output: dict[str, object] = {}
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": event.name, **specific}
    if answer.notices:
        output["systemMessage"] = "learnctl: " + " · ".join(answer.notices)
    return msgspec.json.encode(output) + b"\n" if output else b""
