import pytest

from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.forget import Forget
from learnctl_protocol.messages.guards import AddGuard, ListGuards, RemoveGuard, TryGuards
from learnctl_protocol.messages.outcomes import Why
from learnctl_protocol.messages.report import Report
from learnctl_protocol.messages.status import Status
from tests.support.sandbox import tree, write

RULE = "Use pnpm, not npm."


async def add(h, command="npm install", scope=None, **fields):
    return await h.ask(AddGuard(scope or h.scope(), RULE, command, **fields))


async def call(h, session, command="npm install", event="PreToolUse", **fields):
    h.clock.advance(1)
    given = {"tool_name": "Bash", "tool_input": {"command": command}} | fields
    answer = (await h.hook(session, event, **given)).get("hookSpecificOutput", {})
    assert "updatedInput" not in answer
    return answer.get("permissionDecision", "")


async def listed(h):
    return (await h.ask(ListGuards(h.scope()))).guards


@pytest.mark.parametrize(
    ("level", "answers"), [("remind", ["deny", ""]), ("ask", ["ask"] * 2), ("block", ["deny"] * 2)]
)
async def test_each_level(h, level, answers):
    await add(h, level=level)
    session = h.session()
    assert await call(h, session, "pnpm install") == ""
    assert [await call(h, session), await call(h, session)] == answers


async def test_a_full_path_is_taken_from_the_top(h):
    await add(h, "", path=f"{h.project}/generated", level="block")
    assert await call(h, h.session(), "echo x > generated/a.ts") == "deny"
    assert await call(h, h.session(), "echo x > src/generated/a.ts") == ""


async def test_a_full_path_elsewhere_is_refused(h):
    with pytest.raises(Refusal, match="full path"):
        await add(h, "", path=f"{h.project.parent}/other/generated")
    await add(h, "", path="/tmp/**", level="block")
    assert await call(h, h.session(), "echo x > tmp/a") == "deny"


async def test_an_id_is_in_the_script_of_its_path(h):
    added = await add(h, "", path="資料/ガイド/**")
    assert added.id.startswith("guard-資料-ガイド-")
    assert (await h.ask(Why(h.scope(), added.id))).id == added.id
    await h.ask(RemoveGuard(h.scope(), added.id))
    assert await listed(h) == []


async def test_a_reminder_is_given_to_each_context_once(h):
    await add(h)
    session = h.session()
    assert await call(h, session) == "deny"
    h.restart()
    assert await call(h, session) == ""
    assert await call(h, session, agent_id="a1") == "deny"
    await h.hook(session, "SessionStart", source="compact")
    assert await call(h, session) == "deny"
    assert await call(h, h.session()) == "deny"


async def test_a_guard_holds_in_its_project_and_its_worktrees_or_everywhere(h):
    other, side = h.repository("other"), h.worktree()
    await add(h, "", path="generated/**", level="block")
    edit = {"tool_name": "Edit", "tool_input": {"file_path": f"{side}/generated/a.ts"}}
    assert await call(h, h.session(side), **edit) == "deny"
    assert await call(h, h.session(other), "echo > generated/a.ts") == ""
    await add(h, scope=h.scope(project="global"))
    assert await call(h, h.session(other)) == "deny"


async def test_unless_after_needs_a_success_since_the_last_edit(h):
    await add(h, "git commit", unless_after="make check", level="block")
    session, commit = h.session(), "git commit -m x"
    assert await call(h, session, commit) == "deny"
    assert await call(h, session, f"make check && {commit}") == ""
    assert await call(h, session, f"make check; {commit}") == "deny"
    await call(h, session, "make check", "PostToolUseFailure", error="Exit code 2")
    assert await call(h, session, commit) == "deny"
    await call(h, session, "make -j4 check", "PostToolUse")
    assert await call(h, session, commit) == ""
    edit = {"tool_name": "Edit", "tool_input": {"file_path": f"{h.project}/a.py"}}
    await call(h, session, event="PostToolUse", agent_id="a1", **edit)
    assert await call(h, session, commit) == "deny"
    await call(h, session, "make check", "PostToolUse")
    h.restart()
    assert await call(h, session, commit) == ""
    assert await call(h, session, f"sed -i s/a/b/ a.py; {commit}") == "deny"


@pytest.mark.parametrize(
    ("line", "output", "answer"),
    [
        ("make check | tail", "Checked 9 files.\nFound 17 errors.", "deny"),
        ("make check | tail", " Tests  2 failed | 5 passed (7)", "deny"),
        ("make check > /dev/null; echo exit=$?", "exit=2", "deny"),
        ("make check | tail", "5 passed; 0 failed", ""),
        ("make check; git log -1 --oneline", "abc1234 Fix 3 failing tests", ""),
        ("make check", "expected: 2 failed", ""),
    ],
)
async def test_a_check_whose_exit_code_is_hidden_goes_by_its_output(h, line, output, answer):
    await add(h, "git commit", unless_after="make check", level="block")
    await call(h, session := h.session(), line, "PostToolUse", tool_response={"stdout": output})
    assert await call(h, session, "git commit") == answer


async def test_the_backtest_sees_a_branch_that_the_person_switched_to(h):
    session = h.session().user("go").bash("git status")
    session._fields["gitBranch"] = "feature"
    session.user("commit").bash("git commit -m a")
    assert (await add(h, "git commit", on_branch="feature")).backtest.examples == [
        "git commit -m a"
    ]


async def test_a_branch_wins_over_a_folder_of_its_name(h):
    await add(h, "git commit", on_branch="docs", level="block")
    write(h.project / "docs/a.md", "")
    line = "git checkout docs && git commit"
    assert await call(h, h.session(), line) == ""
    for words in (["update-ref", "refs/remotes/origin/docs", "HEAD"], ["pack-refs", "--all"]):
        h.git(*words)
        assert await call(h, h.session(), line) == "deny"


async def test_a_reminder_lets_only_the_denied_call_through(h):
    await add(h, "git stash")
    await add(h, "git commit", unless_after="make check")
    session = h.session()
    calls = ["git stash list", "git stash", "git stash", "git commit -m a", "git commit -m b"]
    assert [await call(h, session, each) for each in calls] == ["deny", "deny", "", "deny", "deny"]
    assert await call(h, session, "git commit -m b") == ""
    await edit(h, session, "a.py")
    assert await call(h, session, "git commit -m b") == "deny"


async def test_the_strictest_decides_in_the_hook_and_in_a_test(h):
    await add(h)
    await add(h, scope=h.scope(project="global"), level="block")
    session = h.session()
    assert [await call(h, session), await call(h, session)] == ["deny", "deny"]
    assert (await h.ask(TryGuards(h.scope(), "npm i"))).level == "block"


async def test_the_person_sees_which_guard_acted_and_how_to_end_it(h):
    await add(h)
    given = {"tool_name": "Bash", "tool_input": {"command": "npm i"}}
    assert (await h.hook(h.session(), "PreToolUse", **given))["systemMessage"] == (
        "learnctl: guard-npm-install stopped a call"
        " (to end it: learnctl guard remove guard-npm-install)"
    )


async def test_a_session_keeps_its_guards_and_a_file_those_of_its_repository(h):
    other, inner, side = h.repository("other"), h.repository("app/vendor/lib"), h.worktree()
    await add(h, level="block")
    await add(h, "", path="gen/\nvendor/", level="block")
    session, visitor = h.session().user("go"), h.session(other).user("go")
    for folder in (other, inner):
        assert await call(h, session, cwd=str(folder)) == "deny"
    assert await call(h, session, f"echo > {inner}/a") == "deny"
    assert await call(h, session, f"echo > {side}/gen/a") == "deny"
    assert await call(h, session, f"echo > {other}/gen/a") == ""
    assert await call(h, visitor) == ""
    assert await call(h, visitor, f"cd {h.project} && npm i") == "deny"
    assert await call(h, visitor, f"echo > {side}/gen/a") == "deny"
    (other / "link").symlink_to(h.project / "gen")
    assert await call(h, visitor, "echo > link/a") == "deny"


async def test_a_second_clone_and_a_folder_that_was_moved_have_their_projects_guards(h):
    first = h.repository("first", "git@example.com:acme/shop.git")
    await add(h, scope=h.scope(first), level="block")
    second = h.repository("second", "https://example.com/acme/shop")
    assert await call(h, h.session(second)) == "deny"
    await add(h, level="block")
    moved = h.session(h.project.rename(h.root / "moved"))
    await h.hook(moved, "SessionStart", source="startup")
    assert await call(h, moved) == "deny"


async def test_a_guard_file_that_is_a_link_follows_its_target(h):
    target = write(h.root / "dotfiles/mine.md", "---\ncommand: npm ci\n---\nNo.\n")
    (h.library / "global/guards").mkdir(parents=True)
    (h.library / "global/guards/mine.md").symlink_to(target)
    assert await call(h, h.session()) == ""
    target.write_text("---\ncommand: [npm ci, npm install]\n---\nNo.\n")
    assert await call(h, h.session()) == "deny"


async def test_no_guard_acts_where_learnctl_is_off(h):
    await add(h, scope=h.scope(project="global"), level="block")
    other = h.repository("other", "example.com:acme/other")
    h.configure(exclude=["private"], projects={"example.com/acme/other": {"enabled": False}})
    for folder in (other, h.repository("private/a")):
        assert await call(h, h.session(folder)) == ""
    await add(h, "", path="private/", level="block")
    assert await call(h, h.session(), "rm private/a") == "deny"
    assert await call(h, h.session()) == "deny"


@pytest.mark.parametrize("how", ["forget", "exclude"])
async def test_the_words_leave_the_published_guards(h, how):
    await add(h, "zebractl deploy")
    await add(h, scope=h.scope(project="global"))
    assert await call(h, h.session(), "zebractl deploy") == "deny"
    if how == "forget":
        await h.ask(Forget(h.scope(), "matching", "zebractl"))
    else:
        h.configure(exclude=[str(h.project)])
        await h.ask(Status(h.scope()))
    left = b"".join(tree(h.paths.run).values())
    assert b"npm install" in left and b"zebractl" not in left


async def edit(h, session, path, **fields):
    given = {"tool_name": "Edit", "tool_input": {"file_path": f"{h.project}/{path}"}}
    await call(h, session, event="PostToolUse", **given, **fields)


async def test_the_end_of_a_turn_is_checked_once_and_only_after_a_change(h):
    await add(h, "", path="src/", unless_changed="tests/", finish=True)
    session = h.session()
    assert await h.context(session, "Stop") == ""
    await edit(h, session, "src/a.py", agent_id="a1")
    assert RULE in await h.context(session, "Stop")
    await edit(h, session, "src/a.py")
    assert await h.context(session, "Stop", stop_hook_active=True) == ""
    assert await h.context(session, "Stop") == ""
    await edit(h, session, "tests/a.py")
    await edit(h, session, "src/a.py")
    assert await h.context(session, "Stop") == ""
    await call(h, session, "sed -i s/a/b/ src/a.py; false", "PostToolUseFailure", error="Exit 1")
    assert RULE in await h.context(session, "Stop")
    await h.hook(session, "UserPromptSubmit", prompt="change it", prompt_id="p1")
    await edit(h, session, "src/a.py")
    await h.hook(session, "UserPromptSubmit", prompt="and keep the name", prompt_id="p1")
    assert RULE in await h.context(session, "Stop")
    await edit(h, session, "src/a.py")  # and the person interrupts
    await h.hook(session, "UserPromptSubmit", prompt="just explain it")
    assert await h.context(session, "Stop") == ""


async def test_the_end_of_a_turn_waits_for_a_command_after_the_last_change(h):
    await add(h, "", path="src/", unless_after="make check", finish=True)
    session = h.session()
    await call(h, session, "make check", "PostToolUse")
    await edit(h, session, "src/a.py")
    assert RULE in await h.context(session, "Stop")
    await edit(h, session, "src/a.py")
    await call(h, session, "make check", "PostToolUse")
    await edit(h, session, "README.md")
    assert await h.context(session, "Stop") == ""
    for command, expected in (("", True), ("make check", False)):
        tested = await h.ask(TryGuards(h.scope(), command, ("src/a.py",), finish=True))
        assert tested.matched == expected


async def test_the_end_of_a_turn_waits_for_the_step_that_follows_a_command(h):
    session = h.session().user("ship").bash("make deploy").user("again")
    session.bash("make deploy && make smoke")
    tested = (await add(h, "make deploy", unless_after="make smoke", finish=True)).backtest
    assert (tested.summary, tested.examples) == ("It matches 1 of 2 past turns.", ["make deploy"])
    assert await call(h, session, "make deploy") == ""
    await call(h, session, "make deploy", "PostToolUseFailure", error="Exit 1")
    await edit(h, session, "src/a.py")
    assert await h.context(session, "Stop") == ""
    await call(h, session, "make smoke && make deploy", "PostToolUse")
    assert RULE in await h.context(session, "Stop")
    await call(h, session, "make deploy", "PostToolUse")
    await call(h, session, "make smoke", "PostToolUse")
    assert await h.context(session, "Stop") == ""
    assert (await h.ask(TryGuards(h.scope(), "make deploy", finish=True))).matched


async def test_a_guard_for_the_main_agent_lets_its_subagents_through(h):
    await add(h, "", path="src/", main_agent=True, level="block")
    session = h.session()
    assert await call(h, session, "echo x > src/a") == "deny"
    assert await call(h, session, "echo x > src/a", agent_id="a1") == ""
    assert (await listed(h))[0].what == "writing to `src/` unless a subagent makes the call"


async def test_the_backtest_reads_content_from_the_transcripts_or_says_that_it_could_not(h):
    session = h.session().user("go").bash(f"git commit -m '{'long ' * 99} Co-Authored-By: A'")
    session.bash("git commit -m b")
    for old, new in (("it.skip(", "it("), ("it(", "it.skip(")):
        session.tool("Edit", {"file_path": f"{h.project}/a", "old_string": old, "new_string": new})
    tested = (await add(h, "git commit", content="Co-Authored-By")).backtest
    assert (tested.matched, tested.near, tested.untested) == (1, ["git commit -m b"], 0)
    assert (await add(h, "", path="**", content="it.skip(")).backtest.matched == 1
    session.path.unlink()
    tested = (await add(h, "git commit", content="Co-Authored-By")).backtest
    assert "2 could not be tested" in tested.summary


async def test_the_backtest_of_a_branch_and_of_the_end_of_a_turn(h):
    session = h.session().user("go").bash("git commit -m a").bash("git switch x && git commit")
    for paths in (["src/a"], ["src/b", "tests/b"], ["README"]):
        session.user("more")
        for path in paths:
            session.tool("Write", {"file_path": f"{h.project}/{path}"})
    tested = (await add(h, "git commit", on_branch="main")).backtest
    assert (tested.examples, tested.near) == (["git commit -m a"], ["git commit"])
    misspelled = (await add(h, "git commit", on_branch="mian")).backtest
    assert misspelled.summary.endswith("None was made on that branch; most were on `main`.")
    tested = (await add(h, "", path="src/", unless_changed="tests/", finish=True)).backtest
    assert (tested.summary, tested.examples) == ("It matches 1 of 4 past turns.", ["Write src/a"])


async def test_the_backtest_counts_past_calls(h):
    session = h.session().user("go").bash("git commit -m a").bash("echo git commit")
    session.bash("make check").bash("git commit -m b")
    session.tool("Write", {"file_path": f"{h.project}/gen/a"}).bash("git commit -m c")
    tested = (await add(h, "git commit", unless_after="make check")).backtest
    assert (tested.calls, tested.matched) == (5, 2)
    assert tested.examples == ["git commit -m c", "git commit -m a"]
    assert (await add(h, "", path="gen/")).backtest.examples == ["Write gen/a"]


async def test_adding_again_changes_it_and_each_step_can_be_undone(h):
    first, second = await add(h), await add(h, level="block")
    assert (first.id, second.id) == ("guard-npm-install",) * 2
    assert (await h.ask(TryGuards(h.scope(), "sudo npm install"))).level == "block"
    await h.ask(RemoveGuard(h.scope(), first.id))
    assert await call(h, h.session()) == ""
    await h.undo()
    await h.undo(second.operation)
    assert [each.level for each in await listed(h)] == ["remind"]
    with pytest.raises(Refusal, match="no guard"):
        await h.ask(RemoveGuard(h.scope(), "guard-npm"))


async def test_a_file_that_is_edited_counts_at_once_and_a_broken_one_is_named(h):
    path = write(h.folder() / "guards/mine.md", "---\ncommand: npm install\n---\nNo.\n")
    assert await call(h, h.session()) == "deny"
    path.write_text("---\ncommand: npm install\nlevel: ask\n---\nNo.\n")
    assert await call(h, h.session()) == "ask"
    path.write_text("---\ncommand: npm install\nlevel: stop\n---\nNo.\n")
    assert await call(h, h.session()) == ""
    await h.chores()
    assert "mine.md is not used: its level is stop" in h.problems()[0].message


async def test_a_guard_that_is_overridden_with_no_objection_is_flagged(h):
    await add(h)
    for reply in ("thanks", "No, I told you to use pnpm.", "now test it", "ok"):
        assert not (await listed(h))[0].flagged
        session = h.session()
        await call(h, session)
        await call(h, session)
        session.bash("npm install").agent().user(reply)
    assert (await h.ask(Status(h.scope()))).flagged_guards == ["guard-npm-install"]
    [row] = (await h.ask(Report(h.scope()))).guards
    assert (row.stopped, row.overridden) == (4, 3)
    assert "may be wrong" in " ".join((await h.ask(Why(h.scope(), row.id))).reasoning)
