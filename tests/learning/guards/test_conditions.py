"""The conditions that narrow a guard: a branch, content, exceptions and an earlier command."""

import json

import pytest

from learnctl_learning.guards import wording
from learnctl_learning.guards.decision import Entry, Rulebook
from learnctl_learning.guards.guard import parse
from learnctl_learning.hosts.claude_code.actions import action_of
from learnctl_learning.hosts.codex import actions as codex
from learnctl_learning.hosts.codex.hooks import read_event
from learnctl_learning.steps.actions import Action
from tests.support.guards import Checkouts, guard, meets, verdict


def test_a_block_that_a_command_lifts_does_not_forbid_the_call():
    def reason(*guards):
        rulebook = Rulebook(Entry(str(at), "global", each) for at, each in enumerate(guards))
        return wording.reason(rulebook.before(Action("/w", "git commit -n"), Checkouts(), {}))

    waiting = guard(command="git commit", unless_after="make check", level="block")
    assert "again once" in reason(waiting)
    assert "does not allow" in reason(waiting, guard(command="git commit -n", level="block"))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("git commit", True),
        ("git checkout -b x && git commit", False),
        ("git switch -c x; git commit; git switch -", False),
        ("git switch x; git switch -; git commit", True),
        ("git checkout -- a.ts && git commit", True),
        ("git checkout a.ts && git commit", True),
        ("git checkout gone.ts && git commit", True),
        ("git checkout release/1.x && git commit", False),
        ("git checkout HEAD && git commit", True),
        ("git checkout docs && git commit", False),
        ("git checkout --detach && git commit", False),
        ("cd /main && git commit", False),
        ("git -C /main commit", False),
        ("git -C /main switch main && git -C /main/src commit", True),
        ("git -C /main switch x && git commit", True),
        ("git worktree add -b x trees/x && cd trees/x && git commit", False),
        ('cd "$(git rev-parse --show-toplevel)" && git commit', True),
        ("git push", True),
        ("git push -u origin HEAD", True),
        ("git push origin x", False),
        ("git push --tags", False),
        ("cd /main; git push origin HEAD:main", True),
        ("cd /main; git push origin x +y:refs/heads/main", True),
        ("cd /main; git push --all", True),
        ("git push origin main:x", False),
    ],
)
def test_the_branch_that_a_call_acts_on(line, expected):
    assert meets(line, command="git commit\ngit push", on_branch="main") == expected


def test_a_branch_that_cannot_be_told_is_said_to_be_unchecked():
    found = verdict(Action("/w", "cd $DIR; git commit"), command="git commit", on_branch="main")
    assert (found.stopping, "which branch" in found.unchecked) == ([], True)


def test_a_branch_goes_with_a_path():
    assert meets(tool="Edit", file="/w/src/a", path="src/", on_branch="ma*")
    assert not meets(tool="Edit", file="/main/src/a", path="src/", on_branch="main")
    assert not meets("git switch -c x && echo > src/a", path="src/", on_branch="main")


@pytest.mark.parametrize(
    ("tool", "given", "expected"),
    [
        ("Edit", {"old_string": "it(", "new_string": "it.skip("}, True),
        ("Edit", {"old_string": "it.skip(", "new_string": "it("}, False),
        ("Edit", {"old_string": "it.skip(a", "new_string": "it.skip(b"}, False),
        ("MultiEdit", {"edits": [{"old_string": "a", "new_string": "it.skip("}]}, True),
        ("Write", {"content": "it.skip(new)"}, False),
        ("Write", {"content": "it.skip(old) it.skip(new)"}, True),
        ("Bash", {"command": "cat > b.ts <<E\nit.skip(\nE"}, True),
        ("Bash", {"command": "echo 'it.skip(' >> a.ts"}, True),
        ("Bash", {"command": "echo 'it.skip(' | tee b.ts"}, True),
        ("Bash", {"command": "sed -i 's/it(/it.skip(/' a.ts"}, True),
        ("Bash", {"command": "sed -i 's/it.skip(/it(/' a.ts"}, False),
        ("Bash", {"command": "grep -v 'it.skip(' a.ts > b.ts"}, False),
    ],
)
def test_content_is_what_an_edit_adds(tool, given, expected):
    action = action_of(tool, {"file_path": "a.ts"} | given, "/w")
    assert bool(verdict(action, path="*.ts", content="it.skip(").stopping) == expected


@pytest.mark.parametrize(
    ("changes", "expected"), [("-it(\n+it.skip(", True), (" it.skip(\n-it.skip(\n+x", False)]
)
def test_content_is_what_a_patch_adds(changes, expected):
    patch = (
        f"*** Begin Patch\n*** Add File: b.md\n+it.skip(\n*** Update File: a.ts\n@@\n{changes}\n"
    )
    action = codex.action_of("apply_patch", {"command": patch}, "/w")
    assert bool(verdict(action, path="*.ts", content="it.skip(").stopping) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("git commit -m 'x\n\nCo-authored-by: A'", True),
        ("git commit -m \"$(cat <<'E'\nx\nCo-Authored-By: A\nE\n)\"", True),
        ("git commit -F - <<E\nCo-Authored-By: A\nE", True),
        ('git commit --amend -m "$(git log -1 --format=%B | grep -v Co-Authored-By)"', False),
        ("git commit --amend -m \"$(git log -1 | sed '/Co-Authored-By/d')\"", False),
        ('git commit -m "$(git log -1 | grep -v Co-Authored-By)" -m Co-Authored-By:A', True),
        ('git commit -m "$(git log -1 | git interpret-trailers --trailer Co-Authored-By:A)"', True),
        ("git commit -m x && git log | grep Co-Authored-By", False),
    ],
)
def test_content_is_what_a_commands_arguments_hold(line, expected):
    assert meets(line, command="git commit", content="Co-Authored-By") == expected


def test_an_exception_is_for_one_command_or_file():
    stash = {"command": "git stash", "except": "git stash list"}
    assert not meets("git stash list", **stash)
    assert meets("git stash list && git stash", **stash)
    assert not meets("rtk pytest", command="pytest", **{"except": "rtk"})
    assert not meets("rm gen/keep", path="gen/", **{"except": "keep"})


@pytest.mark.parametrize(
    ("line", "expected"),
    [("git push", True), ("git push origin x", False), ("cd /main; git push origin x:main", True)],
)
def test_at_the_end_of_a_turn_a_push_counts_by_its_destination(line, expected):
    pushed = guard(command="git push", on_branch="main", finish=True)
    rulebook, notes = Rulebook([Entry("it", "app", pushed)]), {}
    rulebook.after(Action("/w", line), Checkouts(), notes, worked=True)
    assert bool(rulebook.finish(notes).stopping) == expected


@pytest.mark.parametrize(
    ("path", "line", "expected"),
    [
        ("src/**", "rm src/a.py", True),
        ("src/**", "rm -rf src/__pycache__", False),
        ("src/**", "echo > src/kept.log", True),
        ("src/**", "echo > src/a.py; pytest > tests/out.log", True),
        ("src/**", "echo > src/a.py; make check && rm -r src/__pycache__", False),
        ("*.log", "echo > a.log", True),
        (".env*", "echo >> .env", True),
        ("/build/**", "echo > build/a.js", True),
        ("src/**", "echo > src/build", True),
    ],
)
def test_a_log_or_a_cache_is_no_change_at_the_end_of_a_turn(path, line, expected):
    tested = guard(path=path, finish=True, unless_changed="tests/**", unless_after="make check")
    rulebook, notes = Rulebook([Entry("it", "app", tested)]), {}
    rulebook.after(Action("/w", line), Checkouts(), notes, worked=True)
    assert bool(rulebook.finish(notes).stopping) == expected


@pytest.mark.parametrize(("file", "expected"), [("out.log", False), ("a.ts", True)])
def test_a_log_is_no_edit_after_a_check(file, expected):
    line = f"make check && rm {file} && git commit"
    assert meets(line, command="git commit", unless_after="make check") == expected


@pytest.mark.parametrize(
    ("line", "command", "expected"),
    [
        ("mvn clean install", "mvn install", True),
        ("make -j4 lint deploy", "make deploy", True),
        ("gradle build -x test", "gradle test", False),
        ("make -C deploy lint", "make deploy", False),
    ],
)
def test_a_build_tool_takes_its_targets_in_any_order(line, command, expected):
    assert meets(line, command=command) == expected


def test_a_patch_by_the_shell_follows_its_cd_and_hides_no_later_command():
    patch = "*** Begin Patch\n*** Update File: a.ts\n@@\n+x\n*** End Patch"
    script = f"cd tests && apply_patch <<'E'\n{patch}\nE\ngit commit -am x"
    action = codex.action_of("Bash", {"command": script}, "/w")
    assert verdict(action, path="tests/**").stopping
    assert verdict(action, command="git commit").stopping
    action = codex.action_of("Bash", {"command": script.replace("tests", '"$PWD"')}, "/w")
    assert verdict(action, path="/a.ts").stopping


def test_a_second_write_to_an_ignored_file_that_is_guarded_needs_its_step_again():
    assert meets("make backup && rm .env && rm .env", path=".env", unless_after="make backup")


def test_a_success_that_is_in_doubt_excuses_nothing_but_has_run():
    pushed = guard(command="git push", finish=True, unless_after="gh pr checks")
    rulebook, notes = Rulebook([Entry("it", "app", pushed)]), {}
    action = Action("/w", "git push && gh pr checks | tail")
    rulebook.after(action, Checkouts(), notes, worked=True, in_doubt=True)
    assert rulebook.finish(notes).stopping


def test_the_exit_code_of_a_line_that_begins_with_a_patch_is_read():
    script = "apply_patch <<'E'\n*** Begin Patch\n*** Add File: a\n+x\n*** End Patch\nE\nmake check"
    call = {"tool_name": "Bash", "tool_input": {"command": script}, "tool_use_id": "c1"}
    payload = json.dumps({"hook_event_name": "PostToolUse", "cwd": "/w"} | call).encode()
    ended = {"type": "event_msg", "payload": {"call_id": "c1", "exit_code": 2}}
    assert read_event(payload, lambda _: json.dumps(ended).encode()).name == "PostToolUseFailure"


def test_patterns_as_people_type_them():
    assert meets(tool="Edit", file="/w/tests/a.ts", path="ｔｅｓｔｓ／＊＊")
    assert meets(tool="Edit", file="/w/資料（旧）/a.md", path="資料（旧）/")
    assert meets("git merge x", command="git merge", on_branch="origin/main")


@pytest.mark.parametrize(
    ("header", "reason"),
    [
        ("content: # eslint-disable", "its content is empty"),
        ("on-branch: []", "its on_branch is empty"),
        ("on_branch: [1.10, main]", "put it in quotes"),
        ("except: a/**,b/**", "reads as a list"),
    ],
)
def test_a_condition_that_would_be_misread_is_refused(header, reason):
    with pytest.raises(ValueError, match=reason):
        parse(f"---\npath: src/\n{header}\n---\nNo.\n")
