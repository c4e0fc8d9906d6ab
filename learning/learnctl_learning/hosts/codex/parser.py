"""Rollout lines in, steps out. It keeps the rules of Claude Code's parser, and these:

- A rollout has most things twice: as the model saw them, and as an event for the screen. Words are
  taken from the events, as only those tell a person from the harness.
- A line has no uuid, and a copy of it in a fork has a new time. So a step's uuid is made of what a
  copy keeps: a call's id, or the turn's id and the words.
- A fork may begin with a copy of its parent's turns. Their ids, which rise with time, are older
  than the fork's own, and they are left to the parent.
- Turns that Codex imported from another agent are left to that agent's own transcript, which may
  be private, skipped or forgotten.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from learnctl_learning.hosts.claude_code.calls import COMMAND_LIMIT
from learnctl_learning.hosts.claude_code.parser import PASTE_LIMIT, WORDS_LIMIT
from learnctl_learning.hosts.codex import calls, speech, wire
from learnctl_learning.hosts.codex.calls import Result
from learnctl_learning.hosts.codex.wire import WireItem, WireLine, text_of
from learnctl_learning.hosts.lines import USUAL, Carry, OpenCall, Thread, Wanted, seconds
from learnctl_learning.redaction import redact
from learnctl_learning.steps.clipping import ends, head, kept_of_prose
from learnctl_learning.steps.steps import CODEX, Call, Kind, Step

_OPEN_CALLS_LIMIT = 256
_UNIQUE_LENGTH = 16  # some providers number their calls from 0 in each session
_BOOKKEEPING = ("compacted", "world_state", "inter_agent_communication", "token_usage")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_CODE_MODE = "exec"
_NESTED_ID = "exec-"
_IMPORTED_ID = "external-import-turn-"
_POLL = "write_stdin"
_SKILL = re.compile(r"<skill>\s*<name>([^<\n]+)</name>")
_FOLDER = re.compile(r"(?:<cwd>|Current working directory: )([^<\n]+)")
_RISING_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")


class Parser:
    def __init__(self, session: str, carry: Carry, wanted: Wanted = USUAL) -> None:
        self.carry = carry
        self.broken = 0
        self.unknown = 0
        self._thread = carry.thread = carry.thread or Thread(session=session, chain=session)
        self._wanted = wanted

    def feed(self, line: bytes) -> list[Step]:
        if self._thread.automated and not self._wanted.automated:
            return []
        try:
            steps = list(self._steps(wire.read_line(line)))
        except (ValueError, RecursionError):
            self.broken += 1
            return []
        return [step for step in steps if step.kind == "tool" or not step.agent]

    def _steps(self, line: WireLine) -> Iterator[Step]:
        self.carry.at = seconds(line.timestamp) or self.carry.at
        item = line.payload
        if item is None:
            yield from self._bare(line)
        elif line.type == "session_meta":
            self._begin(item)
        elif line.type == "turn_context":
            self._move(item.cwd)
        elif item.type in ("task_started", "turn_started"):
            self._begin_turn(item.turn_id or "")
        elif self._thread.inherited:
            return
        elif line.type == "event_msg":
            yield from self._event(item.item or item)
        elif line.type == "response_item":
            yield from self._item(item)
        elif not line.type.startswith(_BOOKKEEPING):
            self.unknown += 1

    def _bare(self, line: WireLine) -> Iterator[Step]:
        """Read a line of the oldest rollout format, which has no events."""
        text = text_of(line.content)
        if line.id and not line.type:
            self._begin(line)
        elif line.role == "assistant":
            yield from self._prose(text)
        elif line.role == "user" and text.startswith("<environment_context>"):
            self._move(next(iter(_FOLDER.findall(text)), None))
        elif line.role == "user":
            yield from self._spoken(text)
        else:
            yield from self._item(line)

    def _begin(self, meta: WireItem) -> None:
        thread = self._thread
        thread.chain = meta.id or thread.chain
        if thread.id:  # the parent's, at the head of what was copied
            thread.forked |= meta.id != thread.id
            return
        thread.id, parent = meta.id or thread.session, wire.parent_of(meta)
        thread.session, thread.subagent = parent or thread.id, parent is not None
        thread.forked, thread.automated = bool(meta.forked_from_id), wire.is_automated(meta)
        git = calls.arguments_of(meta.git)
        thread.branch = text_of(git.get("branch"))
        self.carry.commit = text_of(git.get("commit_hash"))
        self.carry.remote = redact(text_of(git.get("repository_url")))
        self._move(meta.cwd)

    def _move(self, cwd: str | None) -> None:
        self.carry.cwd = cwd or self.carry.cwd
        self.carry.start = self.carry.start or self.carry.cwd

    def _begin_turn(self, turn: str) -> None:
        thread = self._thread
        comparable = all(map(_RISING_ID.match, (turn, thread.id)))
        from_parent = thread.forked and comparable and turn < thread.id
        thread.inherited = from_parent or turn.startswith(_IMPORTED_ID)
        thread.chain, thread.turn = turn or thread.chain, "begun"

    def _event(self, event: WireItem) -> Iterator[Step]:
        thread = self._thread
        match event.type.replace("_", "").lower():  # a newer Codex has `UserMessage`
            case "usermessage" if not thread.reviewing:
                yield from self._spoken(text_of(event.message or event.content))
            case "agentmessage":
                yield from self._prose(text_of(event.message or event.content))
            case "enteredreviewmode":  # the reviewer's prompt follows, as if the person typed it
                thread.reviewing = True
            case "exitedreviewmode":
                thread.reviewing = False
            case "taskcomplete" | "turncomplete":
                thread.turn = ""
            case "turnaborted":
                thread.turn, thread.reviewing = "", False
                if event.reason == "interrupted":
                    yield self._step(_digest(thread.chain, "interrupt"), "interrupt", "")
            case "commandexecution" | "execcommandend" if event.exit_code is not None:
                yield from self._command_ended(event)
            case "filechange" if event.status == "completed" and self._is_nested(event.id or ""):
                for path, change in calls.arguments_of(event.changes).items():
                    new = calls.arguments_of(change).get("type") == "add"
                    self._open([calls.edit(event.id or "", path, self.carry.cwd, new=new)])
                yield from self._close(event.id or "", Result("", 0))

    def _command_ended(self, event: WireItem) -> Iterator[Step]:
        call_id = event.call_id or event.id or ""
        if nested := self._is_nested(call_id):
            given = {"cmd": event.command, "workdir": _path(event.cwd or "")}
            self._open(calls.opened(call_id, "exec_command", given, self.carry.cwd))
        # An event may have been stored without its output, which the call's result then has.
        if event.aggregated_output or call_id in self._thread.running.values() or nested:
            yield from self._close(call_id, Result(event.aggregated_output or "", event.exit_code))

    def _is_nested(self, call_id: str) -> bool:
        """Some models call tools from a script. Such a call is recorded only as an event,
        which may come long after the script has returned."""
        is_open = any(call.id == call_id for call in self.carry.calls)
        in_script = any(call.tool == _CODE_MODE for call in self.carry.calls)
        return not is_open and (in_script or call_id.startswith(_NESTED_ID))

    def _item(self, item: WireItem) -> Iterator[Step]:
        call_id = item.call_id or item.id or ""
        if item.type in _CALLS:
            name = item.name or "local_shell"
            if item.namespace and item.namespace.startswith("mcp__"):
                name = f"{item.namespace.removesuffix('__')}__{name}"
            given = calls.arguments_of(item.arguments or item.action or {"input": item.input})
            found = calls.opened(call_id, name, given, self.carry.cwd)
            if name == _POLL:
                polled = self._thread.running.get(str(given.get("session_id")), "")
                found = [OpenCall(call_id, _POLL, polled, Call())]
            elif name == _CODE_MODE and (command := calls.sole_command(text_of(item.input))):
                found[0].call.command = head(command, COMMAND_LIMIT)
            self._open(found)
        elif item.type.endswith("_call_output"):
            yield from self._returned(call_id, calls.result_of(text_of(item.output)))
        elif item.role == "user" and (skill := _SKILL.match(text_of(item.content))):
            yield self._skill(_digest(self._thread.chain, skill[1]), head(skill[1], 80))

    def _open(self, found: list[OpenCall]) -> None:
        self.carry.calls += found
        del self.carry.calls[:-_OPEN_CALLS_LIMIT]

    def _returned(self, call_id: str, result: Result) -> Iterator[Step]:
        """Handle a call's result. A command that is still running gives its step when it ends."""
        call = next((each for each in self.carry.calls if each.id == call_id), None)
        if call is None:
            return
        if call.tool == _POLL:
            self.carry.calls.remove(call)
            if result.code is not None and call.line:
                yield from self._close(call.line, result)
        elif call.tool == "request_user_input":
            self.carry.calls.remove(call)
            yield from self._answers(
                self._of_call(call_id), speech.answers_in_result(result.output)
            )
        elif result.process and call.tool == "Bash":
            self._thread.running[result.process] = call_id
        else:
            if call.tool == _CODE_MODE and call.call.command and calls.hook_refusal(result.output):
                call.tool, call.line = "Bash", call.call.command  # a refused call leaves no event
            yield from self._close(call_id, result)

    def _close(self, call_id: str, result: Result) -> Iterator[Step]:
        carry, thread = self.carry, self._thread
        found = [call for call in carry.calls if call.id == call_id]
        carry.calls = [call for call in carry.calls if call.id != call_id]
        still_open = {call.id for call in carry.calls}
        thread.running = {k: each for k, each in thread.running.items() if each in still_open}
        uuid = self._of_call(call_id)
        for part, call in enumerate(found):
            step = self._step(uuid, "tool", call.line)
            step.outcome, step.output = calls.outcome_of(
                call, result, attended=not thread.automated
            )
            step.tool, step.call, step.unguarded = call.tool, call.call, call.call.unguarded
            step.part, step.cwd = part, call.call.cwd or carry.cwd
            yield step
            skill = calls.skill_read_by(call.call.command)
            if step.outcome == "ok" and skill and skill != carry.skill:
                yield self._skill(_digest(uuid), skill)

    def _answers(self, record: str, answers: Iterable[tuple[str, str]]) -> Iterator[Step]:
        for question, words in answers:
            if words:
                step = self._step(_digest(record, question), "answer", ends(words, WORDS_LIMIT))
                step.output = head(question, PASTE_LIMIT)
                yield step

    def _skill(self, uuid: str, name: str) -> Step:
        self.carry.skill = name
        step = self._step(uuid, "tool", name)
        step.tool, step.outcome = "Skill", "ok"
        step.call = Call(options={"skill": name}, cwd=self.carry.cwd)
        return step

    def _spoken(self, text: str) -> Iterator[Step]:
        thread = self._thread
        yield from self._answers(thread.chain, speech.answers_in_message(text))
        if (said := speech.speech(text)) is None:
            return
        words = ends(said.words, WORDS_LIMIT)
        thread.chain = _digest(thread.chain, words)
        step = self._step(thread.chain, "queued" if thread.turn == "asked" else "prompt", words)
        step.output = ends(said.pasted, PASTE_LIMIT)
        thread.turn = "asked" if thread.turn else ""
        if step.kind == "prompt":
            self.carry.skill = ""
        yield step

    def _prose(self, text: str) -> Iterator[Step]:
        if prose := kept_of_prose(text.strip(), skim=self._wanted.skim):
            yield self._step(_digest(self._thread.chain, "prose", prose), "prose", prose)

    def _of_call(self, call_id: str) -> str:
        return _digest(call_id, "" if len(call_id) >= _UNIQUE_LENGTH else self._thread.chain)

    def _step(self, uuid: str, kind: Kind, text: str) -> Step:
        carry, thread = self.carry, self._thread
        return Step(
            uuid=uuid,
            session=thread.session,
            at=carry.at,
            kind=kind,
            text=text,
            skill=carry.skill,
            cwd=carry.cwd,
            branch=thread.branch,
            agent=thread.id if thread.subagent else "",
            host=CODEX,
        )


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:32]


def _path(folder: str) -> str:
    return unquote(folder.removeprefix("file://")) if folder.startswith("file://") else folder
