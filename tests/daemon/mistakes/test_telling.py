import pytest

from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.forget import Forget
from learnctl_protocol.messages.outcomes import Why
from learnctl_protocol.messages.remember import Remember
from learnctl_protocol.messages.report import Report
from learnctl_protocol.messages.review import PromoteTo
from learnctl_protocol.messages.status import Status
from learnctl_state.files import read_text

NO_PYTEST = "bash: line 1: pytest: command not found"


async def fixed(h, worked="uv run pytest", cwd=None, sessions=2):
    for _ in range(sessions):
        session = h.session(cwd).user("test it").bash("pytest", error=NO_PYTEST).bash(worked)
        await h.read()
        h.clock.advance(hours=1)
    return session


async def hint(h, session=None, **fields):
    payload = {
        "tool_name": "Bash",
        "tool_input": {"command": "pytest -x"},
        "error": f"Exit code 127\n{NO_PYTEST}",
    }
    return await h.context(session or h.session(), "PostToolUseFailure", **payload | fields)


async def test_a_failure_that_comes_back_is_answered_and_the_hint_is_recorded(h):
    await fixed(h)
    session = h.session(h.worktree())
    assert await hint(h, session) == (
        "<learnctl>\n"
        "This has failed before. An observation, not an instruction:\n"
        "`pytest` fails here (command not found); `uv run pytest` worked\n"
        "</learnctl>"
    )
    assert h.delivered(session) == {(h.project_id, h.mistakes()[0].id)}


@pytest.mark.parametrize(
    "fields",
    [{"error": "Exit code 1\n1 failed"}, {"is_interrupt": True}, {"tool_name": "Read"}],
)
async def test_silence_for_anything_else(h, fields):
    await fixed(h)
    assert await hint(h, **fields) == ""


async def test_a_mistake_stays_in_its_project(h):
    await fixed(h, cwd=h.repository("other"))
    assert await hint(h) == ""


async def test_the_second_session_puts_it_in_the_briefing(h):
    await fixed(h, sessions=1)
    assert (await hint(h), await h.briefing()) == ("", "")
    await fixed(h, sessions=1)
    assert "- `pytest` fails here (command not found); `uv run pytest` worked" in await h.briefing()
    assert (await h.ask(Status(h.scope()))).mistakes == 1


async def test_one_recent_session_is_enough_to_brief_an_old_mistake_again(h):
    await fixed(h, sessions=1)
    h.clock.advance(days=50)
    await fixed(h, sessions=1)
    h.clock.advance(days=20)
    assert "`uv run pytest` worked" in await h.briefing()


async def test_a_question_in_review_has_the_words_that_would_be_told_today(h):
    h.configure(autonomy="strict")
    await fixed(h)
    [first] = h.waiting()
    await fixed(h, "poetry run pytest", sessions=4)
    [second] = h.waiting()
    assert second.id != first.id and "poetry run pytest" in second.latest.title


async def test_it_retires_when_the_old_command_works(h):
    for _ in range(3):
        await fixed(h)
    h.session().bash("pytest tests/")
    await h.read()
    assert (await hint(h), await h.briefing()) == ("", "")


async def test_it_retires_even_if_the_later_session_was_read_first(h):
    h.session().bash("pytest")
    await h.read()
    h.clock.advance(days=-1)
    await fixed(h)
    assert [each.state for each in h.mistakes()] == ["retired"]


async def test_it_expires_unless_seen_again(h):
    await fixed(h)
    h.clock.advance(days=59)
    await h.chores()
    assert await hint(h)
    h.clock.advance(days=2)
    assert await hint(h) == ""
    await fixed(h)
    assert await hint(h)


async def test_a_risky_mistake_waits_at_any_autonomy_until_approved_and_undo_takes_it_back(h):
    h.configure(autonomy="full")
    for _ in range(3):
        await fixed(h, "sudo pytest")
    assert "sudo" not in await hint(h) + await h.briefing()
    [proposal] = h.waiting()
    assert [each.doubt for each in proposal.suggestions] == ["It runs as another user."]
    operation = await h.approve(proposal)
    assert "`sudo pytest` worked" in await hint(h)
    assert "`sudo pytest` worked" in await h.briefing()
    await h.undo(operation)
    assert await hint(h) == ""


async def test_an_approval_still_holds_when_its_file_is_saved_with_a_bom_and_crlf(h):
    await fixed(h, "sudo pytest")
    await h.approve(h.waiting()[0])
    [path] = (h.folder() / "fixes").iterdir()
    path.write_text(path.read_text(), "utf-8-sig", newline="\r\n")
    assert await hint(h)


async def test_the_sandbox_is_not_blamed_for_a_call_that_had_it_off(h):
    error = "open /cache: operation not permitted"
    unguarded = {"command": "go test", "dangerouslyDisableSandbox": True}
    for _ in range(2):
        h.session().bash("go test", error=error).tool("Bash", unguarded)
    await h.read()
    await h.approve(h.waiting()[0])
    assert "with the sandbox off" in await hint(h, tool_input={"command": "go vet"}, error=error)
    assert await hint(h, tool_input=unguarded, error=error) == ""


async def test_a_rejected_mistake_does_not_come_back(h):
    await fixed(h, "sudo pytest")
    await h.reject(h.waiting()[0])
    await fixed(h, "sudo pytest -x")
    assert (h.waiting(), await hint(h)) == ([], "")


async def test_a_forgotten_mistake_is_not_delivered_even_if_seen_again(h):
    await fixed(h)
    await h.ask(Forget(h.scope(), "id", h.mistakes()[0].id))
    await fixed(h)
    assert await hint(h) == ""


async def test_under_strict_autonomy_every_mistake_waits(h):
    h.configure(autonomy="strict")
    await fixed(h)
    assert await hint(h) == ""
    await h.approve(h.waiting()[0])
    assert await hint(h)


@pytest.mark.parametrize("why", ["retired", "allowed"])
async def test_a_mistake_leaves_the_queue_when_it_no_longer_waits(h, why):
    h.configure(autonomy="strict")
    await fixed(h)
    await h.chores()
    assert len(h.waiting()) == 1
    if why == "retired":
        h.session().bash("pytest")
        await h.read()
    else:
        h.configure(autonomy=None)
    await h.chores()
    assert h.waiting() == []


async def test_the_person_rewords_a_mistake_and_can_undo_that(h):
    await fixed(h, "sudo pytest")
    name = h.mistakes()[0].id
    await h.ask(Remember(h.scope(), "Tests run with `just test`.", name))
    assert h.waiting() == []
    assert "- Tests run with `just test`.\n" in await h.briefing()
    await h.undo()
    assert "- `pytest` fails here" in await h.briefing()
    with pytest.raises(Refusal, match="400 characters"):
        await h.ask(Remember(h.scope(), "x" * 400, name))


@pytest.mark.parametrize("home", ["archive", "claude-md"])
async def test_a_mistake_that_was_moved_is_not_briefed_until_that_is_undone(h, home):
    await fixed(h)
    [mistake] = h.mistakes()
    moved = await h.ask(PromoteTo(h.scope(), mistake.id, home, dry_run=False))
    await fixed(h)
    assert (await h.briefing(), await hint(h), h.mistakes()[0].state) == ("", "", "archived")
    assert (mistake.line in read_text(h.project / "CLAUDE.md")) == (home == "claude-md")
    await h.undo(moved.operation)
    assert mistake.line in await h.briefing()


async def test_why_finds_it_by_words_and_quotes_calls_as_they_were_typed(h):
    (h.project / "web").mkdir()
    for _ in range(2):
        h.session(h.project / "web").bash(f"cd {h.project} && pytest", error=NO_PYTEST)
    await h.read()
    explained = await h.ask(Why(h.scope(), "pytest not found"))
    assert explained.evidence[0].quote == f"`cd {h.project} && pytest` failed"


async def test_a_mistake_of_the_machine_is_in_the_report_once(h):
    for name in ("one", "two"):
        await fixed(h, "ls", cwd=h.repository(name))
    [row] = (await h.ask(Report(h.scope(all=True)))).repeated
    assert (row.sessions, row.project_name) == (4, "this machine")


async def test_the_briefing_and_the_list_judge_by_the_same_latest_sessions(h):
    await fixed(h, "pdm run pytest", sessions=14)
    await fixed(h, sessions=7)
    [found] = h.mistakes()
    assert (found.sessions, found.cure.new) == (21, "uv run pytest")
    assert found.line in await h.briefing()


async def test_outside_git_a_session_keeps_its_project_in_a_subfolder(h):
    (h.root / "家計簿/src").mkdir(parents=True)
    session = await fixed(h, cwd=h.root / "家計簿")
    session.cwd = h.root / "家計簿/src"
    assert "uv run pytest" in await hint(h, session)
