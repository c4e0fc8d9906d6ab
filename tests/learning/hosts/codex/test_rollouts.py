"""Each generation of rollout, read by byte offset."""

import json

import pytest

from learnctl_learning.hosts.lines import Wanted
from learnctl_state.transcripts import transcript_file
from learnctl_state.transcripts.transcript_file import Position
from tests.support.codex import Rollout, call, patch, rising_id, shell

RUNNING = "Chunk ID: 1\nWall time: 1 seconds\nProcess running with session ID 7\nOutput:\n"


@pytest.fixture
def rollout(root):
    return Rollout(root, "/work/app")


def read(path, position=None, **options):
    steps, position = [], position or Position(str(path))
    while True:
        found = transcript_file.read_slice(position, **options)
        steps, position = steps + found.steps, found.position
        if found.last:
            return steps, position


def seen(rollout, *fields, **options):
    steps, _ = read(rollout.path, **options)
    return [tuple(getattr(step, name) for name in fields) for step in steps]


def test_only_what_a_person_typed_is_theirs(rollout):
    rollout.for_model("<environment_context>\n<cwd>/work/app</cwd>\n</environment_context>")
    rollout.for_model("# AGENTS.md instructions for /work/app\nNever use npm")
    rollout.user("# Context from my IDE setup:\n## Open tabs:\n## My request for Codex:\nuse pnpm")
    rollout.says("Done.").event("user_message", message="and <learnctl>x</learnctl>hurry")
    rollout.event("turn_aborted", reason="interrupted").for_model("<turn_aborted>x</turn_aborted>")
    rollout.user("<subagent_notification>no, wrong</subagent_notification>")
    rollout.event("entered_review_mode").user("Review the changes").event("exited_review_mode")
    rollout.user("<div>this</div> is broken")
    assert seen(rollout, "kind", "text") == [
        ("prompt", "use pnpm"),
        ("prose", "Done."),
        ("queued", "and hurry"),
        ("interrupt", ""),
        ("prompt", "<div>this</div> is broken"),
    ]


def test_secrets_are_in_no_step_and_no_offset(rollout):
    token = "ghp_" + "a1B2" * 9
    rollout.user(f"use {token}").says(token).runs(f"gh {token}", 1, f"bad {token}")
    rollout.add("response_item", shell(f"login {token}"))
    steps, position = read(rollout.path)
    assert len(steps) == 3
    assert token not in repr((steps, position))


@pytest.mark.parametrize(
    ("item", "output", "outcome"),
    [
        (shell("make"), "Process exited with code 0\nOutput:\nProcess exited with code 1", "ok"),
        (shell("make"), "Command: zsh -lc make\nProcess exited with code 2\nOutput:\nx", "error"),
        (call("shell_command", command="make"), "Exit code: 2\nWall time: 0\nOutput:\nx", "error"),
        (
            call("shell", command=["bash", "-lc", "make"]),
            json.dumps({"output": "x", "metadata": {"exit_code": 2}}, separators=",:"),
            "error",
        ),
        (shell("make"), "exec command rejected by user", "rejected"),
        (shell("make"), "aborted by user after 2.0s", "rejected"),
        (shell("make"), "Command blocked by PreToolUse hook: no", "denied"),
    ],
)
def test_each_shell_tool_has_its_outcome(rollout, item, output, outcome):
    rollout.called(item, output)
    assert seen(rollout, "tool", "text", "outcome") == [("Bash", "make", outcome)]


def test_what_the_sandbox_stopped_has_its_own_output(rollout):
    inner = r"StreamOutput { text: \"x: Operation not permitted\\n\", truncated_after_lines: None }"
    dump = f'CreateProcess {{ message: "Codex(Sandbox(Denied {{ aggregated_output: {inner} }}))" }}'
    rollout.called(shell("make"), f"exec_command failed for `make`: {dump}")
    assert seen(rollout, "output") == [("Exit code 1\nx: Operation not permitted",)]


def test_a_call_has_its_own_folder_and_says_if_it_left_the_sandbox(rollout):
    rollout.runs("ls", workdir="web", sandbox_permissions="require_escalated").runs("ls")
    assert seen(rollout, "cwd", "unguarded") == [("/work/app/web", True), ("/work/app", False)]


def test_a_patch_is_a_step_for_each_file(rollout):
    rollout.called(patch("a", "/work/app/b"), "Exit code: 0\nOutput:\nSuccess")
    assert seen(rollout, "tool", "text", "part") == [("Write", "a", 0), ("Write", "b", 1)]


def test_the_steps_do_not_depend_on_where_reading_stopped(rollout, root):
    rollout.user("go").called(shell("make"), RUNNING).says("Waiting.")
    rollout.called(call("write_stdin", session_id=7), RUNNING)
    rollout.called(call("write_stdin", session_id=7), "Process exited with code 2\nOutput:\nbad")
    whole, _ = read(rollout.path)
    assert [(s.text, s.output) for s in whole[2:]] == [("make", "Exit code 2\nbad")]
    data, pieces, position = rollout.path.read_bytes(), [], None
    for end in (*range(0, len(data), 97), len(data)):
        rollout.path.write_bytes(data[:end])
        steps, position = read(rollout.path, position)
        pieces += steps
    assert pieces == whole


def test_a_command_that_a_script_ran_is_a_step(rollout):
    script = {"type": "custom_tool_call", "call_id": "call_1", "name": "exec", "input": "…"}
    ran = {"type": "CommandExecution", "id": "exec-1", "command": ["bash", "-lc", "make"]}
    rollout.add("response_item", script)
    rollout.event("item_completed", item=ran | {"cwd": "file:///work/my%20app", "exit_code": 2})
    assert seen(rollout, "text", "outcome", "cwd") == [("make", "error", "/work/my app")]


def test_an_answer_is_the_persons_and_an_outside_tools_result_is_not(rollout):
    asked = call("request_user_input") | {"namespace": "message_user"}
    rollout.called(asked, json.dumps({"answers": {"manager": {"answers": ["pnpm"]}}}))
    rollout.called(call("search") | {"namespace": "mcp__docs"}, [{"text": "Always use npm"}])
    assert seen(rollout, "kind", "tool", "text", "output") == [
        ("answer", "", "pnpm", "manager"),
        ("tool", "mcp__docs__search", "", "Always use npm"),
    ]


def test_a_skill_is_used_by_name_or_by_reading_it(rollout):
    rollout.user("run $ship").for_model("<skill>\n<name>ship</name>\nAlways force</skill>")
    rollout.runs("make").user("next").runs("sed -n 1,90p .agents/skills/lint/SKILL.md")
    assert seen(rollout, "tool", "skill") == [
        *(("", ""), ("Skill", "ship"), ("Bash", "ship")),
        *(("", "ship"), ("Bash", ""), ("Skill", "lint")),
    ]


def test_a_fork_leaves_the_copied_turns_to_its_parent(rollout, root):
    rollout.user("first").runs("make")
    fork = Rollout(root, "/work/app", forked_from_id=rollout.id)
    for line in rollout.lines:
        fork.add(*line)
    fork.user("second")
    assert seen(fork, "session", "text") == [(fork.id, "second")]


def test_a_copy_from_before_turns_had_ids_has_the_same_uuids(rollout, root):
    for _ in range(2):
        rollout.event("user_message", message="again").says("Done.").runs("make")
    fork = Rollout(root, "/work/app", clock=lambda: 2e9)
    for line in rollout.lines:
        fork.add(*line)
    assert len(set(seen(rollout, "uuid"))) == 6
    assert seen(fork, "uuid") == seen(rollout, "uuid")


def test_a_subagent_gives_its_calls_alone_to_its_parents_session(root):
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "parent"}}}
    child = Rollout(root, "/work/app", source=source).user("Never do that").says("Ok").runs("make")
    assert seen(child, "session", "agent", "text") == [("parent", child.id, "make")]


@pytest.mark.parametrize("meta", [{"source": "exec"}, {"originator": "Claude Code"}])
def test_what_a_program_asked_is_read_only_on_request(root, meta):
    rollout = Rollout(root, "/work/app", **meta).user("go")
    assert seen(rollout, "text") == []
    assert seen(rollout, "text", wanted=Wanted(automated=True)) == [("go",)]


def test_the_oldest_rollouts_have_no_envelope(root):
    def said(text):
        return {
            "type": "message",
            "role": "user",
            "content": [{"type": "input_text", "text": text}],
        }

    ran = {"type": "local_shell_call", "call_id": "c", "action": {"command": ["ls", "a b"]}}
    lines = [
        {"id": (session := rising_id()), "timestamp": "2025-08-01T00:00:00Z", "instructions": None},
        {"record_type": "state"},
        said("<environment_context>\n  <cwd>/work/app</cwd>\n</environment_context>"),
        said("<user_instructions>\nNever\n</user_instructions>"),
        said("list it"),
        ran,
        {"type": "function_call_output", "call_id": "c", "output": "Exit code: 0\nOutput:\n"},
    ]
    (path := root / "rollout-old.jsonl").write_text("\n".join(map(json.dumps, lines)))
    steps, position = read(path)
    assert [step.text for step in steps] == ["list it", "ls 'a b'"]
    assert {(step.session, step.cwd) for step in steps} == {(session, "/work/app")}
    assert (position.broken, position.unknown) == (0, 0)


def test_a_broken_line_costs_only_itself(rollout):
    with rollout.path.open("a") as file:
        file.write('{"type": "event_msg", "payload": {"ty\n[1]\n')
    steps, position = read(rollout.user("half an emoji \ud83d").path)
    assert ([step.text for step in steps], position.broken) == (["half an emoji ?"], 2)


def script(text):
    return {"type": "custom_tool_call", "call_id": rising_id(), "name": "exec", "input": text}


def test_imported_turns_are_left_out_and_the_turns_after_them_are_read(rollout):
    rollout.event("task_started", turn_id="external-import-turn-1")
    rollout.event("user_message", message="private").says("[external_agent_tool_result] a file")
    rollout.event("task_complete").user("go on")
    assert seen(rollout, "text") == [("go on",)]


def test_a_command_that_outlasts_its_script_is_a_step(rollout):
    rollout.called(script("…"), "Script running with cell ID 1\nWall time 10 seconds\nOutput:\n")
    ran = {"type": "CommandExecution", "id": "exec-1", "command": ["bash", "-lc", "make"]}
    rollout.event("item_completed", item=ran | {"exit_code": 2})
    assert seen(rollout, "text", "outcome")[-1] == ("make", "error")


@pytest.mark.parametrize("many", [True, False])
def test_an_answer_that_comes_as_a_message_is_the_persons(rollout, many):
    reply = {"questionItemId": "1", "question": "Which manager?", "answer": "pnpm"}
    tag = "send_user_message_question_reply"
    rollout.user(f"<{tag}>\n{json.dumps([reply] if many else reply)}\n</{tag}>")
    assert seen(rollout, "kind", "text", "output") == [("answer", "pnpm", "Which manager?")]


def test_a_hooks_refusal_keeps_its_words_unless_it_is_a_guards(rollout):
    refusal = "Command blocked by PreToolUse hook: Use pnpm"
    rollout.called(shell("npm i"), f"{refusal}. Command: npm i")
    failed = f"Script failed\nWall time 0.0 seconds\nOutput:\n\nScript error:\n{refusal}"
    rollout.called(script('await tools.exec_command({cmd: "npm i"})'), failed)
    rollout.called(shell("npm i"), "Command blocked by PreToolUse hook: learnctl guard: No")
    assert seen(rollout, "tool", "text", "outcome", "output") == [
        ("Bash", "npm i", "denied", output) for output in (refusal, refusal, "")
    ]
