import pytest

from learnctl_protocol.messages.forget import Forget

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


async def test_a_failure_that_comes_back_is_answered_and_the_hint_is_recorded(h):
    await fixed(h)
    session = h.session(h.worktree())
    assert await hint(h, session) == (
        "<learnctl>\n"
        "This has failed before. An observation, not an instruction:\n"
        "`pytest` fails here (command not found); `uv run pytest` worked\n"
        "</learnctl>"
    )
    assert h.delivered(session) == {(h.project_id, h.fixes()[0].id)}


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
    assert [fix.state for fix in h.fixes()] == ["retired"]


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
    h.session().bash("go test", error=error).tool("Bash", unguarded)
    await h.read()
    await h.approve(h.waiting()[0])
    assert "with the sandbox off" in await hint(h, tool_input={"command": "go vet"}, error=error)
    assert await hint(h, tool_input=unguarded, error=error) == ""


async def test_a_rejected_fix_does_not_come_back(h):
    await fixed(h, "sudo pytest")
    await h.reject(h.waiting()[0])
    await fixed(h, "sudo pytest -x")
    assert (h.waiting(), await hint(h)) == ([], "")


async def test_a_forgotten_fix_is_not_delivered_even_if_seen_again(h):
    await fixed(h)
    await h.ask(Forget(h.scope(), "id", h.fixes()[0].id))
    await fixed(h)
    assert await hint(h) == ""


async def test_under_strict_autonomy_every_fix_waits(h):
    h.configure(autonomy="strict")
    await fixed(h)
    assert await hint(h) == ""
    await h.approve(h.waiting()[0])
    assert await hint(h)


@pytest.mark.parametrize("why", ["retired", "allowed"])
async def test_a_fix_leaves_the_queue_when_it_no_longer_waits(h, why):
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


async def test_a_proposal_that_held_a_fix_only_as_a_file_is_still_approved(h):
    await fixed(h, "sudo pytest")
    before = h.waiting()
    former = 'json(\'{"do": "prepared", "editable": false}\')'
    h.db.run(f"UPDATE proposals SET suggestions = json_set(suggestions, '$[0].intent', {former})")
    h.restart()
    assert h.waiting() == before
    await h.approve(*before)
    assert "`sudo pytest` worked" in await hint(h)


async def test_outside_git_a_session_keeps_its_project_in_a_subfolder(h):
    (h.root / "家計簿/src").mkdir(parents=True)
    session = await fixed(h, cwd=h.root / "家計簿")
    session.cwd = h.root / "家計簿/src"
    assert "uv run pytest" in await hint(h, session)
