"""Codex's hook payloads and answers, where they differ from Claude Code's."""

import json
from collections.abc import Callable
from contextlib import suppress

import msgspec

from learnctl_learning.hosts.claude_code import hooks as alike
from learnctl_learning.hosts.claude_code.calls import error_text, wants_output
from learnctl_learning.hosts.claude_code.parser import WORDS_LIMIT
from learnctl_learning.hosts.codex import actions, calls, speech, wire
from learnctl_learning.hosts.events import HookAnswer, HookEvent
from learnctl_learning.steps import errors
from learnctl_learning.steps.clipping import ends
from learnctl_learning.steps.steps import CODEX

_CANNOT_ASK = (
    "The user wants to be asked before this call, and Codex cannot ask for a hook, so it did not"
    " run. Tell the user, who can make the call themselves."
)


def read_event(payload: bytes, latest: Callable[[str], bytes]) -> HookEvent:
    """Raises ValueError if the payload is not a hook's. `latest` gives the end of a rollout."""
    given = alike.read_payload(payload)
    said = speech.speech(given.prompt)
    event = alike.event_of(given)
    event.host, event.words = CODEX, ends(said.words, WORDS_LIMIT) if said else ""
    event.mentions = speech.mentions(event.words)
    found = calls.opened("", given.tool_name, given.tool_input, given.cwd)
    if given.tool_name and found:
        event.tool, event.call = found[0].tool, found[0].call
    event.action = actions.action_of(given.tool_name, given.tool_input, given.cwd)
    if event.name == "PostToolUse" and event.action and event.action.script:
        code = _exit_code(latest(event.transcript), given.tool_use_id)
        line = event.call.command or event.action.script
        _set_outcome(event, line, wire.text_of(given.tool_response), code)
    return event


def _exit_code(lines: bytes, call_id: str) -> int | None:
    """A call's exit code, which the payload lacks. Codex writes it to the rollout first."""
    for line in reversed(lines.split(b"\n")):
        if call_id and call_id.encode() in line:
            with suppress(ValueError, RecursionError):
                event = wire.read_line(line).payload
                if event and (code := (event.item or event).exit_code) is not None:
                    return code
    return None


def _set_outcome(event: HookEvent, line: str, output: str, code: int | None) -> None:
    """Mark the event as a failure if it was one. Codex sends one event for both."""
    if code:
        event.error = error_text(f"Exit code {code}\n{output}")
    elif errors.is_hidden_in(output, line):
        event.error = error_text(output)
    elif wants_output("Bash", line):
        event.in_doubt = errors.counts_failures(output)
    if event.error and code != 0:
        event.name = "PostToolUseFailure"
    elif not event.error:
        event.skill = calls.skill_read_by(event.call.command)


def write_answer(event: HookEvent, answer: HookAnswer) -> bytes:
    """Codex drops a whole answer that has a field or a decision which it does not know."""
    answer = msgspec.structs.replace(answer, reload_skills=False)
    if answer.decision == "ask":
        answer.decision, answer.reason = "deny", f"{answer.reason}\n{_CANNOT_ASK}"
    if event.name == "Stop" and answer.context:
        notices = json.loads(alike.write_answer(event, HookAnswer(notices=answer.notices)) or "{}")
        going_on = {"decision": "block", "reason": "\n\n".join(answer.context)}
        return json.dumps(going_on | notices).encode() + b"\n"
    if event.name == "PostToolUseFailure":
        event = msgspec.structs.replace(event, name="PostToolUse")
    return alike.write_answer(event, answer)
