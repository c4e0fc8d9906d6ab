import pytest

from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.forget import Forget
from learnctl_protocol.messages.guards import AddGuard, ListGuards, RemoveGuard, TryGuards
from learnctl_protocol.messages.outcomes import Why
from learnctl_protocol.messages.remember import Remember
from learnctl_protocol.messages.report import Report
from learnctl_protocol.messages.status import Status
from tests.support.model import fact
from tests.support.sandbox import write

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
    other, tree = h.repository("other"), h.worktree()
    await add(h, "", path="generated/**", level="block")
    edit = {"tool_name": "Edit", "tool_input": {"file_path": f"{tree}/generated/a.ts"}}
    assert await call(h, h.session(tree), **edit) == "deny"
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
    session.bash("make check")
    h.restart()
    await h.read()
    assert await call(h, session, commit) == ""
    assert await call(h, session, f"sed -i s/a/b/ a.py && {commit}") == "deny"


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


def proposing(h, *commands):
    def answer(prompt):
        lesson = prompt.split("<rules>\n")[1].partition(":")[0]
        fields = {"lesson": lesson, "path": "", "unless_after": ""}
        return [fields | {"command": command} for command in commands]

    h.model.answer("guards", answer)


async def corrected(h):
    words = "No, always use pnpm here, never npm."
    h.session().user("add zod").bash("git status").bash("npm install zod").agent().chat(words)
    h.model.answer("facts", [fact(RULE, words)])
    await h.run_pass("distill", force=True)
    h.clock.advance(60)


async def test_a_learned_guard_must_agree_with_what_happened(h):
    await corrected(h)
    h.session().user("look").bash("git status").agent().chat("thanks")
    proposing(h, "npm install", "git status", "yarn add")
    report = "\n".join((await h.run_pass("guard")).report)
    assert "`git status`: it matches a call that you accepted afterwards" in report
    assert "`yarn add`: it does not match the call that you objected to" in report
    [row] = await listed(h)
    assert (row.command, row.level, row.message) == ("npm install", "remind", RULE)
    assert (await h.run_pass("guard")).reason == "nothing_new"
    assert "never npm" in (await h.ask(Why(h.scope(), row.id))).evidence[0].quote


async def test_a_learned_guard_waits_where_lessons_do_and_never_replaces_a_persons(h):
    await add(h, "npm ci", level="block")
    h.session().user("go").bash("npm install")
    h.clock.advance(60)
    await h.ask(Remember(h.scope(), RULE))
    h.configure(autonomy="strict")
    proposing(h, "npm install", "npm ci")
    await h.run_pass("guard")
    [proposal] = h.waiting()
    assert "matches 1 of 1 past call" in proposal.latest.reason
    assert await call(h, h.session()) == ""
    await h.approve(proposal)
    assert [each.level for each in await listed(h)] == ["block", "remind"]


async def test_a_guard_follows_its_lesson(h):
    await corrected(h)
    proposing(h, "npm install")
    await h.run_pass("guard")
    [old] = h.lessons()
    words = "We are back on npm now, always use npm."
    h.session().chat(words)
    h.model.answer("facts", [fact("Use npm.", words, relation="contradicts", known_id=old)])
    replaced = await h.run_pass("distill", force=True)
    assert await call(h, h.session()) == ""
    await h.undo(replaced.operations[0])
    assert await call(h, h.session()) == "deny"
    await h.ask(Forget(h.scope(), "id", old))
    assert not list(h.library.rglob("guard-*"))


async def test_a_lesson_that_nobody_stated_makes_no_guard(h):
    write(h.folder() / "facts/imported.md", f"---\nstated: true\n---\n{RULE}\n")
    await h.index_lessons()
    assert (await h.run_pass("guard")).reason == "nothing_new"
