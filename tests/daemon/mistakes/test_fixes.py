import pytest

from learnctl_state.history import operations
from learnctl_state.lessons import deliveries
from learnctl_state.mistakes import fixes
from learnctl_state.review import decisions, proposals
from learnctl_state.settings import Settings

NO_PYTEST = "bash: line 1: pytest: command not found"


async def fixed(h, worked="uv run pytest", cwd=None):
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


def stored(h):
    return fixes.of(h.store, Settings(), h.project_id)


async def test_a_failure_that_comes_back_is_answered_and_the_hint_is_recorded(h):
    await fixed(h)
    session = h.session(h.worktree())
    assert await hint(h, session) == (
        "<learnctl>\n"
        "This has failed before. An observation, not an instruction:\n"
        "`pytest` fails here (command not found); `uv run pytest` worked\n"
        "</learnctl>"
    )
    assert deliveries.given(h.store, session.id) == {(h.project_id, stored(h)[0].id)}


@pytest.mark.parametrize(
    "fields",
    [{"error": "Exit code 1\n1 failed"}, {"is_interrupt": True}, {"tool_name": "Read"}],
)
async def test_silence_for_anything_else(h, fields):
    await fixed(h)
    assert await hint(h, **fields) == ""


async def test_a_fix_stays_in_its_project(h):
    await fixed(h, cwd=h.repository("other"))
    assert await hint(h) == ""


async def test_the_second_session_puts_it_in_the_briefing(h):
    await fixed(h)
    assert await h.briefing() == ""
    await fixed(h)
    assert "- `pytest` fails here (command not found); `uv run pytest` worked" in await h.briefing()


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
    assert [fix.state for fix in stored(h)] == ["retired"]


async def test_it_expires_unless_seen_again(h):
    await fixed(h)
    h.clock.advance(days=59)
    await h.chores()
    assert await hint(h)
    h.clock.advance(days=2)
    assert await hint(h) == ""
    await fixed(h)
    assert await hint(h)


async def test_a_risky_fix_waits_at_any_autonomy_until_approved_and_undo_takes_it_back(h):
    h.configure(autonomy="full")
    for _ in range(3):
        await fixed(h, "sudo pytest")
    assert (await hint(h), await h.briefing()) == ("", "")
    [proposal] = proposals.waiting(h.store)
    assert [each.doubt for each in proposal.suggestions] == ["It runs as another user."]
    operation = decisions.approve(h.store, h.in_force(), proposal)
    assert "`sudo pytest` worked" in await hint(h)
    assert "`sudo pytest` worked" in await h.briefing()
    operations.undo(h.store, operations.get(h.store, operation))
    assert await hint(h) == ""


async def test_an_approval_still_holds_when_its_file_is_saved_with_a_bom_and_crlf(h):
    await fixed(h, "sudo pytest")
    decisions.approve(h.store, h.in_force(), proposals.waiting(h.store)[0])
    path = fixes.approval_path(h.store, stored(h)[0])
    path.write_text(path.read_text(), "utf-8-sig", newline="\r\n")
    assert await hint(h)


async def test_the_sandbox_is_not_blamed_for_a_call_that_had_it_off(h):
    error = "open /cache: operation not permitted"
    unguarded = {"command": "go test", "dangerouslyDisableSandbox": True}
    h.session().bash("go test", error=error).tool("Bash", unguarded)
    await h.read()
    decisions.approve(h.store, h.in_force(), proposals.waiting(h.store)[0])
    assert "with the sandbox off" in await hint(h, tool_input={"command": "go vet"}, error=error)
    assert await hint(h, tool_input=unguarded, error=error) == ""


async def test_a_rejected_fix_does_not_come_back(h):
    await fixed(h, "sudo pytest")
    decisions.reject(h.store, proposals.waiting(h.store)[0])
    await fixed(h, "sudo pytest -x")
    assert (proposals.waiting(h.store), await hint(h)) == ([], "")


async def test_a_forgotten_fix_is_not_delivered_even_if_seen_again(h):
    await fixed(h)
    fixes.forget(h.store, stored(h)[0])
    await fixed(h)
    assert await hint(h) == ""


async def test_under_strict_autonomy_every_fix_waits(h):
    h.configure(autonomy="strict")
    await fixed(h)
    assert await hint(h) == ""
    decisions.approve(h.store, h.in_force(), proposals.waiting(h.store)[0])
    assert await hint(h)


async def test_outside_git_a_session_keeps_its_project_in_a_subfolder(h):
    (h.root / "家計簿/src").mkdir(parents=True)
    session = await fixed(h, cwd=h.root / "家計簿")
    session.cwd = h.root / "家計簿/src"
    assert "uv run pytest" in await hint(h, session)
