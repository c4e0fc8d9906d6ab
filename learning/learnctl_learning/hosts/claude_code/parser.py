"""Transcript lines in, steps out.

Rules that this module keeps:

- The steps depend on the lines alone, not on where reading stopped in between: all that must
  carry over is in `Carry`, which is stored with the byte offset.
- Records are told apart by `type`, never by `message.role`, which other types repeat.
- No text leaves here, in a step or in the carry, unless it is redacted.
"""

import hashlib
import re
from collections.abc import Iterator

from learnctl_learning.hosts.claude_code import calls, speech
from learnctl_learning.hosts.claude_code.wire import (
    CONVERSATION,
    WireAttachment,
    WireBlock,
    WireRecord,
    object_of,
    records,
    text_of,
)
from learnctl_learning.hosts.lines import USUAL, Carry, OpenCall, Wanted, seconds
from learnctl_learning.steps.clipping import ends, head, kept_of_prose
from learnctl_learning.steps.steps import Call, Kind, Outcome, Step
from learnctl_learning.text import word_set

WORDS_LIMIT = 4000
PASTE_LIMIT = 400
_OPEN_CALLS_LIMIT = 64
_QUEUE_LIMIT = 64
_LAST_WITHOUT_ATTACHMENTS = [2, 1, 92]

_AUTOMATED = ("sdk-", "mcp", "claude-code-github-action")
_BOOKKEEPING = word_set(
    "system progress summary file-history-snapshot last-prompt ai-title "
    "custom-title agent-name pr-link mode permission-mode cost-state atis-latch relocated "
    "api-request api-request-blob api-request-shape api-request-route call-started declined-call "
    "tools-used"
)


def is_automated(entrypoint: str | None) -> bool:
    """`sdk-ts` is what editors and desktop front ends use, so it counts as a person."""
    return entrypoint is not None and entrypoint != "sdk-ts" and entrypoint.startswith(_AUTOMATED)


def _lacks_attachments(version: str) -> bool:
    numbers = [int(each) for each in re.findall(r"\d{1,9}", version)[:3]]
    return bool(numbers) and numbers <= _LAST_WITHOUT_ATTACHMENTS


class Parser:
    def __init__(self, session: str, carry: Carry, wanted: Wanted = USUAL) -> None:
        self.carry = carry
        self.broken = 0
        self.unknown = 0
        self._session = session
        self._wanted = wanted

    def feed(self, line: bytes) -> list[Step]:
        """The steps of one whole line. A broken line is counted and gives what it can."""
        steps: list[Step] = []
        try:
            for record in records(line):
                if record.type in CONVERSATION:
                    steps += self._steps(record, line)
                elif record.type == "queue-operation":
                    steps += self._from_the_queue(record, line)
                elif record.type not in _BOOKKEEPING:
                    self.unknown += 1
        except (ValueError, RecursionError):
            self.broken += 1
        return steps

    def _steps(self, record: WireRecord, line: bytes) -> list[Step]:
        if is_automated(record.entrypoint) and not self._wanted.automated:
            return []
        carry = self.carry
        carry.cwd = record.cwd or carry.cwd
        carry.start = carry.start or carry.cwd
        own = carry.skill, carry.prompt_parent
        content = record.message.content if record.message else None
        blocks = [WireBlock("text", content)] if isinstance(content, str) else content or []
        if record.type == "assistant":
            steps = self._assistant(record, blocks)
        elif record.type == "user":
            steps = self._user(record, blocks)
        else:
            steps = list(self._queued(record, record.attachment))
        for part, step in enumerate(steps):
            step.part = part
            step.uuid = step.uuid or hashlib.sha256(line.strip()).hexdigest()[:32]
        if record.is_sidechain:  # a subagent's, which older versions write into the session's file
            carry.skill, carry.prompt_parent = own
            steps = [step for step in steps if step.kind == "tool"]
            for step in steps:
                step.agent = record.agent_id or "inline"
        return steps

    def _assistant(self, record: WireRecord, blocks: list[WireBlock]) -> list[Step]:
        if record.is_api_error_message:
            return []
        carry, steps = self.carry, []
        carry.skill = record.attribution_skill or carry.skill
        for block in blocks:
            if block.type == "tool_use":
                arguments = object_of(block.input)
                line = calls.call_line(block.name, arguments, carry.cwd)
                call = calls.call_of(block.name, arguments, carry.cwd)
                carry.calls.append(OpenCall(block.id, block.name, line, call))
                del carry.calls[:-_OPEN_CALLS_LIMIT]
            elif block.type == "text" and not record.is_sidechain and (text := block.text.strip()):
                prose = kept_of_prose(text, skim=self._wanted.skim)
                steps.append(self._step(record, "prose", prose))
        return steps

    def _user(self, record: WireRecord, blocks: list[WireBlock]) -> list[Step]:
        steps: list[Step] = []
        results = 0
        for block in blocks:
            if block.type == "tool_result":
                steps += self._result(record, block)
                results += 1
        if results < len(blocks):
            steps += self._typed(record, blocks, beside_results=results > 0)
        return steps

    def _typed(
        self, record: WireRecord, blocks: list[WireBlock], *, beside_results: bool
    ) -> Iterator[Step]:
        if record.is_meta or record.is_compact_summary or record.plan_content:
            return
        if record.prompt_source == "system" or (record.origin and record.origin.kind != "human"):
            return
        text = "\n".join(block.text for block in blocks if block.type == "text")
        said = speech.speech(text, known_human=record.origin is not None) if text else None
        if said is None or (beside_results and said.kind != "interrupt"):
            return
        step = self._spoken(record, said)
        if said.kind != "interrupt":
            parent = record.parent_uuid
            step.edited = parent is not None and parent == self.carry.prompt_parent
            self.carry.prompt_parent = parent
            self.carry.skill = said.skill
            # A new turn starts the queue afresh, so that a lost record cannot shift it for good.
            self.carry.queue = [] if _lacks_attachments(record.version or "") else None
        yield step

    def _queued(self, record: WireRecord, attachment: WireAttachment | None) -> Iterator[Step]:
        if attachment is None or attachment.type != "queued_command" or attachment.is_meta:
            return
        origin = attachment.origin
        if attachment.command_mode not in (None, "prompt") or (origin and origin.kind != "human"):
            return
        if said := speech.speech(text_of(attachment.prompt), known_human=origin is not None):
            yield self._spoken(record, said._replace(kind="queued"))

    def _from_the_queue(self, record: WireRecord, line: bytes) -> Iterator[Step]:
        """A message typed while the agent worked, in the versions that wrote no attachment for it.

        `remove` hands the oldest message to the running turn. After `dequeue` it gets a record of
        its own, and after `popAll` it is back in the input box.
        """
        if (queue := self.carry.queue) is None:
            return
        if record.operation == "enqueue":
            text = text_of(record.content).lstrip()
            is_typed = not text.startswith(("<", "{", "/"))  # a notice, or a command for later
            said = speech.speech(text) if is_typed else None
            queue.append(ends(said.words, WORDS_LIMIT) if said else "")
            del queue[:-_QUEUE_LIMIT]
        elif record.operation == "popAll":
            queue.clear()
        elif queue:
            words = queue.pop(0)
            if words and record.operation == "remove":
                step = self._step(record, "queued", words)
                step.uuid = hashlib.sha256(line.strip() + words.encode()).hexdigest()[:32]
                yield step

    def _result(self, record: WireRecord, block: WireBlock) -> Iterator[Step]:
        for place, call in enumerate(self.carry.calls):
            if call.id == block.tool_use_id:
                del self.carry.calls[place]
                break
        else:
            call = OpenCall(block.tool_use_id, "", "", Call())
        outcome: Outcome = "ok"
        output, said = "", None
        if call.tool == "AskUserQuestion":
            # To talk a question over is recorded as a rejection, in words that Claude Code wrote.
            yield from self._answers(record)
            return
        if block.is_error:
            result = text_of(block.content)
            attended = not is_automated(record.entrypoint)
            outcome, output = calls.failure(result, record.tool_denial_kind, attended)
            if outcome == "rejected":
                said = speech.feedback(record.user_feedback, result)
        elif call.tool == "Skill":
            self.carry.skill = call.line.removeprefix("/")
        elif calls.wants_output(call.tool, call.call.command):
            outcome, output = calls.success(call.tool, call.call.command, text_of(block.content))
        if call.tool:
            step = self._step(record, "tool", call.line, output)
            step.tool, step.outcome, step.call = call.tool, outcome, call.call
            step.unguarded = call.call.unguarded
            yield step
        if said:
            yield self._spoken(record, said)

    def _answers(self, record: WireRecord) -> Iterator[Step]:
        answers = object_of(record.tool_use_result).get("answers")
        if isinstance(answers, dict):
            for question, answer in answers.items():
                words = ends(str(answer), WORDS_LIMIT)
                yield self._step(record, "answer", words, head(question, PASTE_LIMIT))

    def _spoken(self, record: WireRecord, said: speech.Speech) -> Step:
        words, pasted = ends(said.words, WORDS_LIMIT), ends(said.pasted, PASTE_LIMIT)
        step = self._step(record, said.kind, words, pasted)
        step.skill = said.skill or step.skill
        return step

    def _step(self, record: WireRecord, kind: Kind, text: str, output: str = "") -> Step:
        carry = self.carry
        carry.at = seconds(record.timestamp) or carry.at
        return Step(
            uuid=record.uuid or "",
            session=record.session_id or self._session,
            at=carry.at,
            kind=kind,
            text=text,
            output=output,
            skill=carry.skill,
            cwd=carry.cwd,
            branch=record.git_branch or "",
        )
