"""A guard at `block` holds whatever goes wrong. `LEARNCTL_LONG=1` tries each case 100 times."""

import json
import os
import re
import resource
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from tests.support.sandbox import LEARNCTL, wait_for, write

LONG = bool(os.environ.get("LEARNCTL_LONG"))
TIMES = 100 if LONG else 3
COMMITS, CALLS = (7600, 200_000) if LONG else (50, 500)
TEAMS_GUARD = "---\nkind: guard\ncommand: npm install\nlevel: block\n---\nNo.\n"


@pytest.fixture
def guarded(box):
    add(box, "--command", "npm install", "--level", "block")
    return box


def add(box, *words):
    box.run("guard", "add", "--message", "No.", *words)


def payload(session, command="npm install", event="PreToolUse", **fields):
    return session.payload(event, tool_name="Bash", tool_input={"command": command}, **fields)


def decision(box, text):
    return box.emit(text).get("hookSpecificOutput", {}).get("permissionDecision")


def let_through(box, times=TIMES, at_once=1, **fields):
    text = payload(box.session().user("go"), **fields)
    with ThreadPoolExecutor(at_once) as pool:
        return sum(each != "deny" for each in pool.map(decision, [box] * times, [text] * times))


def daemon(box):
    box.run("start")
    return box.json("status")["pid"]


@contextmanager
def frozen(box):
    os.kill(pid := daemon(box), signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def test_after_a_kill(guarded):
    for _ in range(TIMES):
        os.kill(daemon(guarded), signal.SIGKILL)
        assert let_through(guarded, 1) == 0


def test_during_a_second_install(guarded):
    guarded.configure(model={"backend": "none"})
    command, calls = [LEARNCTL, "install", "--yes", "--no-service"], 0
    while calls < TIMES:
        with subprocess.Popen(command, env=guarded.env, stdout=subprocess.DEVNULL) as installing:
            while installing.poll() is None:
                assert let_through(guarded, 1) == 0
                calls += 1
        assert installing.returncode == 0


def test_with_a_config_that_stops_the_daemon_from_starting(guarded):
    guarded.run("stop")
    guarded.configure(autonomy="strikt")
    guarded.run("start", code=1)
    assert let_through(guarded) == 0


def test_when_nothing_can_be_written(guarded):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    guarded.run("stop")
    guarded.paths.stopped.unlink()
    text, command = payload(guarded.session()).encode(), [LEARNCTL, "emit"]
    for _ in range(TIMES):
        printed = subprocess.check_output(command, input=text, env=guarded.env, preexec_fn=no_room)
        answer = json.loads(printed)
        assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
        assert "cannot keep track" in answer["systemMessage"]


def test_while_a_large_project_is_purged(guarded):
    large = guarded.repository("large")
    for _ in range(CALLS // 500):
        session = guarded.session(large).user("go")
        for number in range(500):
            session.bash(f"make part{number}")
    wait_for(lambda: guarded.run("search", "--all", "part1", code=None).returncode == 0, 600)
    guarded.configure(exclude=[str(large)])
    with subprocess.Popen([LEARNCTL, "projects"], env=guarded.env, stdout=subprocess.DEVNULL):
        assert let_through(guarded, at_once=10) == 0


def test_while_the_daemon_is_frozen(guarded):
    with frozen(guarded):
        assert let_through(guarded) == 0
    wait_for(lambda: guarded.json("guard", "list")["guards"][0]["stopped"] == TIMES)


def test_a_teams_guard_just_after_a_commit_in_a_long_history(box):
    commit = "commit refs/heads/main\ncommitter d <d@example.com> {0} +0000\ndata 0\n{1}"
    change = "M 644 inline f{0}\ndata 5\n{1:05}\n"
    first = "from refs/heads/main^0\n"
    history = "".join(
        commit.format(number + 1, "" if number else first) + change.format(number % 99, number)
        for number in range(COMMITS)
    )
    command = ["git", "fast-import", "--quiet"]
    subprocess.run(command, input=history.encode(), cwd=box.project, env=box.env, check=True)
    box.git("reset", "-q", "--hard")
    shared = write(box.project / ".learnctl/no-npm.md", TEAMS_GUARD)
    box.git("add", "-A")
    box.run("share", "--accept")
    for _ in range(TIMES // 12 + 1):
        box.git("commit", "-q", "--allow-empty", "-m", "more")
        assert let_through(box, 12, at_once=12) == 0
    wait_for(lambda: "share --reject no-npm" in box.emit(payload(box.session()))["systemMessage"])
    shared.unlink()
    wait_for(lambda: let_through(box, 1) == 1)


@pytest.mark.parametrize("ending", ["--reject", "--remove"])
def test_the_id_in_the_first_notice_of_a_teams_guard_ends_it(box, ending):
    write(box.project / ".learnctl/no-npm.md", TEAMS_GUARD)
    box.run("share", "--accept")
    with frozen(box):  # so that git has not been asked for the file's name
        notice = box.emit(payload(box.session()))["systemMessage"]
    name = re.search(r"share --reject ([\w-]+)", notice)[1]
    assert [(row["id"], row["stopped"]) for row in box.json("guard", "list")["guards"]] == [
        ("no-npm", 1)
    ]
    assert ".learnctl/no-npm.md" in box.run("why", name).stdout
    assert "The team shares" in box.run("guard", "remove", name, code=1).stderr
    box.run("share", ending, name)
    assert let_through(box, 1) == 1


@pytest.mark.parametrize("scope", [[], ["--global"]])
def test_with_a_broken_git_config(box, scope):
    add(box, "--command", "npm install", "--level", "block", *scope)
    write(box.project / ".git/config", "[core\n")
    assert let_through(box) == 0
    box.run("stop")
    daemon(box)
    assert let_through(box) == 0


def test_in_a_submodule_and_in_another_repository(guarded):
    other = guarded.repository("other")
    guarded.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", str(other), "lib")
    for folder in (guarded.project / "lib", other):
        assert let_through(guarded, cwd=str(folder)) == 0


def test_beside_a_milder_guard_for_the_same_calls(box):
    add(box, "--command", "npm install")
    add(box, "--command", "npm install", "--level", "block", "--global")
    assert let_through(box) == 0


def test_a_daemon_that_wakes_late_does_not_act_on_old_events(box):
    add(box, "--command", "git commit", "--unless-after", "make check", "--level", "block")
    add(box, "--command", "git stash")
    session = box.session()
    with frozen(box):
        assert [decision(box, payload(session, "git stash")) for _ in "12"] == ["deny", None]
        box.emit(payload(session, "make check", "PostToolUse"))
        assert decision(box, payload(session, "git commit")) is None
        box.emit(payload(session, "echo > a", "PostToolUse"))
    box.run("status")
    assert decision(box, payload(session, "git commit")) == "deny"


def test_the_person_is_told_of_a_call_that_could_not_be_checked(guarded):
    guarded.run("stop")
    write(guarded.paths.run / "guards.json", '{"entries": [')
    assert "not checked" in guarded.emit(payload(guarded.session()))["systemMessage"]
    daemon(guarded)
    assert let_through(guarded, 1) == 0
    huge = payload(guarded.session(), "x" * 2**24)
    assert "not checked" in guarded.emit(huge)["systemMessage"]
