"""The real Codex CLI, beside the real Claude Code, with no backend."""

import json
import shutil
import subprocess

import pytest

from learnctl_state.hosts.codex import hook_file
from tests.e2e.test_mistakes import SCRIPT, TOLD, script, told
from tests.support.claude import Terminal
from tests.support.codex import call, patch, rising_id, shell
from tests.support.sandbox import wait_for, write
from tests.support.skills import append, write_skill

MESSAGE = "Use the script here."


@pytest.fixture(autouse=True)
def installed(box, codex):
    box.configure(model={"backend": "none"}, include_automated=True)
    box.run("install", "--yes", "--no-service", "--agent", "codex", "--agent", "claude-code")
    write(box.project / "check.sh", SCRIPT).chmod(0o755)


def fail_once(box, codex, **options):
    """For each request of one session, whether the model had the cure."""
    requests = codex.ask(
        "check it", shell("./check.sh"), shell("PROFILE=dev ./check.sh"), **options
    )
    box.run("fixes")
    return [TOLD in request for request in requests]


def test_a_mistake_made_twice_in_claude_code_is_in_codexs_next_request(box, claude, codex):
    script(box, "./check.sh", "PROFILE=dev ./check.sh")
    assert TOLD not in codex.ask("hello")[0]
    for _ in range(2):
        told(box, claude, TOLD)
    assert TOLD in codex.ask("hello")[0]


def test_a_mistake_made_twice_in_codex_is_in_claude_codes_next_request(box, claude, codex):
    assert fail_once(box, codex) == [False, False, False]
    assert fail_once(box, codex) == [False, False, False]
    assert told(box, claude, TOLD, "hello") == [True]


def test_resuming_forking_and_archiving_count_nothing_twice(box, codex):
    fail_once(box, codex)
    [rollout] = codex.folder.rglob("rollout-*.jsonl")
    codex.ask("and again", after=["resume", "--last"])
    codex.ask("and another way", after=["fork", rollout.stem[-36:]])
    write(codex.folder / "archived_sessions" / rollout.name, rollout.read_bytes())
    [fix] = box.json("fixes")["fixes"]
    assert (fix["sessions"], fix["wasted_calls"]) == (1, 1)
    assert box.json("scan")["human_turns"] == 3
    status = box.json("status")
    assert [(each["agent"], each["sessions"]) for each in status["agents"]] == [
        ("claude-code", 0),
        ("codex", 2),
    ]
    assert (status["transcripts"]["broken_lines"], status["transcripts"]["unknown_records"]) == (
        0,
        0,
    )


def test_a_skipped_session_is_neither_told_nor_learned_from(box, codex):
    box.run("remember", "The staging host is called heron")
    assert "heron" not in codex.ask("hello", env={"LEARNCTL_SKIP": "1"})[0]
    fail_once(box, codex, env={"LEARNCTL_SKIP": "1"})
    assert box.json("fixes")["fixes"] == []
    assert "heron" in codex.ask("hello")[0]


def test_a_lesson_is_recalled_for_a_prompt(box, codex):
    box.configure(delivery={"briefing_characters": 0})
    box.run("remember", "Deploy to staging with the heron script")
    assert "heron" not in codex.ask("hello")[0]
    assert "heron" in codex.ask("deploy this to staging")[0]


def test_guards_remind_block_and_never_let_a_question_through(box, codex):
    def add(*words):
        box.run("guard", "add", "--message", MESSAGE, *words)

    add("--command", "touch")
    add("--command", "mkdir", "--level", "ask")
    add("--path", "gen/", "--level", "block")
    calls = shell("touch b"), shell("touch b"), shell("mkdir c"), patch("fine", "gen/x"), patch("d")
    assert [each.count(MESSAGE) for each in codex.ask("go", *calls)] == [0, 1, 1, 2, 3, 3]
    assert {path.name for path in box.project.iterdir()} == {".git", "check.sh", "b", "d"}
    assert box.json("fixes")["fixes"] == []


def test_guards_on_a_branch_on_content_and_at_the_end_of_a_turn(box, codex):
    def add(*words):
        box.run("guard", "add", "--message", MESSAGE, *words)

    def told(*calls):
        return [each.count(MESSAGE) for each in codex.ask("go", *calls)]

    add("--command", "touch", "--on-branch", "main", "--except", "touch fine")
    add("--path", "notes", "--content", "x")
    add("--finish", "--path", "src/", "--unless-changed", "tests/")
    assert told(shell("touch fine"), shell("touch a"), patch("notes")) == [0, 0, 1, 2]
    assert told(patch("src/a")) == [0, 0, 1]
    assert told(patch("src/b", "tests/b")) == [0, 0]
    assert box.json("scan")["human_turns"] == 3


def test_a_guard_for_the_main_agent_and_one_for_the_step_after_a_command(box, codex):
    box.run("guard", "add", "--message", MESSAGE, "--command", "touch", "--main-agent")
    box.run("guard", "add", "--message", MESSAGE, "--command", "mkdir", "--finish")
    codex.delegated["write it"] = [shell("touch theirs")]
    spawn = call("spawn_agent", message="write it") | {"namespace": "multi_agent_v1"}
    codex.ask("go", shell("touch own"), spawn, shell("until [ -e theirs ]; do sleep 0.1; done"))
    assert [(box.project / name).exists() for name in ("own", "theirs")] == [False, True]
    assert [each.count(MESSAGE) for each in codex.ask("go", shell("mkdir a"))] == [0, 0, 1]


def test_a_call_that_failed_does_not_satisfy_a_guard(box, codex):
    words = "--command", "touch", "--level", "block", "--unless-after", "./check.sh"
    box.run("guard", "add", "--message", MESSAGE, *words)
    calls = "./check.sh", "touch a", "PROFILE=dev ./check.sh", "touch b"
    codex.ask("go", *map(shell, calls))
    assert [(box.project / name).exists() for name in "ab"] == [False, True]


@pytest.mark.parametrize("home", [".agents", ".codex"])
def test_learned_skills_and_a_forks_additions_arrive(box, codex, home):
    write_skill(box.paths.library / "global/skills/everywhere", "everywhere")
    box.run("remember", "This project is known now")
    [project] = (box.paths.library / "projects").iterdir()
    write_skill(project / "skills/here", "here")
    original = write_skill(box.home / home / "skills/ship")
    fork = box.json("skills", "fork", "ship")["path"]
    append(box.root / fork / "SKILL.md", "\n## Learned: Tag\n\nSign the tag.\n")
    box.run("skills", "check")
    wait_for(lambda: (box.project / ".agents/skills/here").is_symlink())
    [request] = codex.ask("run $everywhere, $here and $ship")
    assert all(f"BODY-{name}" in request for name in ("everywhere", "here", "original"))
    assert "Sign the tag." in request
    read = codex.ask("release it", shell(f"cat {original}/SKILL.md"))
    assert ["Sign the tag." in each for each in read] == [False, True]
    assert box.git("status", "--short") == "?? check.sh\n"


def test_a_subagent_is_briefed_and_its_prompt_is_not_the_persons(box, codex):
    box.run("remember", "The staging host is called heron")
    spawn = call("spawn_agent", message="remember: DELEGATED") | {"namespace": "multi_agent_v1"}
    requests = codex.ask("go on", spawn, shell("sleep 3"), shell("sleep 3"))
    theirs = [each for each in requests if "DELEGATED" in each and '"go on"' not in each]
    assert "heron" in theirs[0]
    assert "DELEGATED" not in box.run("lessons").stdout
    assert box.json("scan")["human_turns"] == 1


@pytest.mark.parametrize("flags", [[], ["--ephemeral"]])
def test_what_a_script_asks_to_remember_is_not_stored(box, codex, flags):
    box.configure(include_automated=False)
    codex.ask("remember: the host is called heron", after=flags)
    assert "heron" not in box.run("lessons").stdout


def test_inline_reflection_is_asked_for_once(box, codex):
    box.configure(reflect="inline", reflect_tool_calls=2)
    requests = codex.ask("go", shell("echo a"), shell("echo b"))
    assert [".learnings" in each for each in requests] == [False, False, False, True]


def test_a_command_that_outlasts_its_call_is_one_step(box, codex):
    slow = call("exec_command", cmd="sleep 1; ./check.sh", yield_time_ms=250)
    codex.ask("go", slow, shell("sleep 2"), shell("PROFILE=dev ./check.sh"))
    [fix] = box.json("fixes")["fixes"]
    assert "PROFILE=dev" in json.dumps(fix)


@pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")
def test_in_the_terminal_the_person_trusts_the_hooks_and_is_learned_from(box, codex):
    box.configure(include_automated=False)
    box.run("remember", "The staging host is called heron")
    config = codex.folder / "config.toml"
    trusted = f'[projects."{box.project}"]\ntrust_level = "trusted"\n'
    write(config, config.read_text().replace("gpt-5.5", "mock") + trusted)
    box.env["MOCK_KEY"] = "dummy"
    assert "Not trusted yet" in box.run("doctor").stdout
    with Terminal(box, [codex.binary, "--no-daemon"]) as terminal:
        terminal.wait("Trust all")
        wait_for(lambda: terminal.press("Down") or "› 2. Trust all" in terminal.screen())
        terminal.press("Enter")
        wait_for(lambda: "hooks.json, trusted" in box.run("doctor").stdout)
        terminal.wait("? for shortcuts")
        terminal.submit("no, never use sudo here")
        wait_for(lambda: any("heron" in each for each in codex.requests) or terminal.press("Enter"))
        wait_for(lambda: box.json("scan")["human_turns"] == 1)


def code(text):
    return {"type": "custom_tool_call", "call_id": rising_id(), "name": "exec", "input": text}


def app_server(box, codex, *requests, until=lambda: True):
    """The result of each request. Its parameters are made from the results so far."""
    pipe, results = subprocess.PIPE, []
    hello = ("initialize", lambda _: {"clientInfo": {"name": "test", "version": "1"}})
    command = [codex.binary, "app-server"]
    env = box.env | {"MOCK_KEY": "dummy"}
    with subprocess.Popen(command, env=env, cwd=box.project, stdin=pipe, stdout=pipe) as server:
        for number, (method, params) in enumerate([hello, *requests]):
            request = {"id": number, "method": method, "params": params(results)}
            server.stdin.write(json.dumps(request).encode() + b"\n")
            server.stdin.flush()
            replies = map(json.loads, server.stdout)
            results.append(next(each for each in replies if each.get("id") == number)["result"])
        wait_for(until)
    return results[1:]


def test_a_command_that_outlasts_its_script_is_a_step(box, codex):
    slow = 'await tools.exec_command({cmd: "sleep 2; ./check.sh"})'
    replies = code(f'// @exec: {{"yield_time_ms": 300}}\n{slow}'), call("wait", cell_id="1")
    codex.ask("check it", *replies, after=["--enable", "code_mode"])
    *_, start, end = map(json.loads, box.run("observations").stdout.splitlines()[:4])
    assert (start["input"], end["outcome"]) == ("sleep 2; ./check.sh", "error")


def test_a_refusal_by_the_persons_hook_is_told_as_a_mistake(box, codex):
    hooks = json.loads((codex.folder / "hooks.json").read_text())
    refusing = "grep -q 'npm install' && echo 'Use pnpm in this repository' >&2 && exit 2; exit 0"
    hooks["hooks"]["PreToolUse"].append({"hooks": [{"type": "command", "command": refusing}]})
    write(codex.folder / "hooks.json", hooks)
    codex.ask("set it up", shell("npm install"))
    in_script = code('await tools.exec_command({cmd: "npm install"})')
    codex.ask("set it up", in_script, after=["--enable", "code_mode"])
    box.run("fixes")
    assert "Use pnpm in this repository" in codex.ask("hello")[0]


def test_a_guard_knows_the_folder_that_a_command_was_given(box, codex):
    kept = write(box.project / "gen/a.txt", "kept")
    box.run("guard", "add", "--path", "gen/**", "--level", "block", "--message", MESSAGE)
    assert MESSAGE in codex.ask("clean", shell("rm a.txt", workdir="gen"))[1]
    assert kept.exists()


def test_our_digest_of_each_hook_is_codexs(box, codex):
    [listed] = app_server(box, codex, ("hooks/list", lambda _: {"cwds": [str(box.project)]}))
    theirs = {each["currentHash"] for each in listed["data"][0]["hooks"]}
    assert {each.digest for each in hook_file.installed(codex.folder).values()} == theirs != set()


def test_a_session_that_codex_imports_is_not_read_again(box, codex):
    session = box.session().chat("the launch is called heron")
    write(box.paths.skipped / session.id, "")

    def imported():
        rollouts = codex.folder.rglob("rollout-*.jsonl")
        return any("EXTERNAL SESSION IMPORTED" in path.read_text() for path in rollouts)

    def sessions(results):
        items = results[-1]["items"]
        return {"migrationItems": [each for each in items if each["itemType"] == "SESSIONS"]}

    detect = "externalAgentConfig/detect", lambda _: {"includeHome": True}
    app_server(box, codex, detect, ("externalAgentConfig/import", sessions), until=imported)
    assert "launch" not in box.run("search", "heron", code=None).stdout
    assert box.json("status")["transcripts"]["files"] == 2
