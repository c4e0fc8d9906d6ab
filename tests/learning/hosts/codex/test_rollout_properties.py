"""Codex's rollouts, on generated input."""

import json

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from learnctl_learning.hosts.codex.parser import Parser
from learnctl_learning.hosts.codex.wire import WireItem
from learnctl_learning.hosts.lines import Carry

SECRET = "ghp_" + "a1B2" * 9
TAG = "send_user_message_question_reply"
IDS = st.sampled_from(["a", "b", "exec-1"])
WORDS = st.sampled_from(
    [
        *("", "use pnpm", f"use {SECRET}", "\ud800日", f"<{TAG}>[1</{TAG}>"),
        f'<{TAG}>{{"question": "{SECRET}", "answer": "{SECRET}"}}</{TAG}>',
        f"Process exited with code 1\nOutput:\n{SECRET}",
        "Process running with session ID 7\nOutput:\n",
        f"Command blocked by PreToolUse hook: {SECRET}",
        f'tools.exec_command({{cmd: "gh {SECRET}"}})',
        f"*** Add File: {SECRET}\n+x",
    ]
)
NAMES = st.sampled_from(
    ["exec_command", "exec", "apply_patch", "write_stdin", "request_user_input"]
)
GIVEN = st.builds(lambda words: json.dumps({"cmd": words, "session_id": 7}), WORDS)
JUNK = st.recursive(
    st.none() | st.integers(-1, 9) | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("text"), inner),
    max_leaves=3,
)


def record(kind, name, /, **fields):
    payload = st.fixed_dictionaries({"type": st.just(name), **fields})
    return st.fixed_dictionaries({"type": st.just(kind), "payload": payload})


def damaged(line, field, junk):
    return line | {"payload": line["payload"] | {field: junk}}


SOUND = st.one_of(
    record("session_meta", "", id=IDS, git=st.just({"repository_url": f"https://{SECRET}@a/b"})),
    record("event_msg", "task_started", turn_id=IDS),
    record("event_msg", "user_message", message=WORDS),
    record("event_msg", "agent_message", message=WORDS),
    record("event_msg", "exec_command_end", call_id=IDS, command=WORDS, exit_code=st.just(1)),
    record("response_item", "function_call", call_id=IDS, name=NAMES, arguments=GIVEN),
    record("response_item", "custom_tool_call", call_id=IDS, name=NAMES, input=WORDS),
    record("response_item", "function_call_output", call_id=IDS, output=WORDS),
)
FREE_FIELDS = [name for name, kind in WireItem.__annotations__.items() if "Any" in str(kind)]
RECORDS = SOUND | st.builds(damaged, SOUND, st.sampled_from([*FREE_FIELDS, "exit_code"]), JUNK)
LINES = st.lists(RECORDS.map(lambda each: json.dumps(each).encode()) | st.binary(), max_size=25)


def parse(lines, carry):
    parser = Parser("session", carry)
    return [step for line in lines for step in parser.feed(line)]


@given(LINES, st.integers(0, 25))
def test_reading_may_stop_after_any_line_and_keeps_no_secret(lines, stop):
    first = parse(lines[:stop], carry := Carry())
    stored = msgspec.json.encode(carry)
    rest = parse(lines[stop:], msgspec.json.decode(stored, type=Carry))
    assert first + rest == parse(lines, Carry())
    assert SECRET not in repr((first, stored, rest))


@given(st.lists(SOUND, max_size=12))
def test_an_imported_turn_gives_no_step_whatever_it_holds(records):
    begun = {"type": "event_msg", "payload": {"type": "task_started"}}
    turn = damaged(begun, "turn_id", "external-import-turn-3")
    inside = [each for each in records if each["payload"]["type"] != "task_started"]
    assert parse([json.dumps(each).encode() for each in (turn, *inside)], Carry()) == []
