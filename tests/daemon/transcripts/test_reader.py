"""Nothing is missed or counted twice, and only people's sessions are read."""

import os
import shutil

import pytest

from learnctl_protocol.messages.status import CatchUp
from learnctl_state.transcripts import read_ahead, transcript_file
from tests.support.sandbox import ROOT, tree, write

CAPTURES = ROOT / "tests/fixtures/captures"


async def prompts(h):
    await h.read()
    return [step.text for step in h.steps("prompt")]


async def test_what_was_written_while_the_daemon_was_down_is_read(h):
    session = h.session().chat("one")
    await h.read()
    session.chat("two")
    h.restart()
    assert await prompts(h) == ["one", "two"]


async def test_a_restart_reads_nothing_again(h):
    h.session().chat("one").raw(b'{"type": "user", "mess')
    await h.read()
    h.restart()
    assert (await h.reading()).unread_bytes == 0


async def test_a_forked_session_adds_only_what_is_new(h):
    shutil.copy(CAPTURES / "resume-original.transcript.jsonl", h.session().path)
    h.configure(include_automated=True)
    original = await prompts(h)
    shutil.copy(CAPTURES / "resume-fork.transcript.jsonl", h.session().path)
    both = await prompts(h)
    assert len(both) == len(set(both)) == len(original) + 1


async def test_a_file_that_shrank_moved_or_was_replaced_is_read_again_without_repeats(h):
    session = h.session().chat("one", "two")
    await h.read()
    write(session.path, b"".join(session.path.read_bytes().splitlines(keepends=True)[:2]))
    session.chat("3" * 900)
    assert await prompts(h) == ["one", "two", "3" * 900]
    session.path = session.path.rename(h.session(h.root).path)
    session.chat("four")
    assert (await prompts(h))[3:] == ["four"]
    session.path.unlink()
    assert (await h.ask(CatchUp())).files == 0
    assert "transcript.replaced" in [entry["event"] for entry in h.log()]


async def test_bad_lines_are_counted_and_logged_and_lose_nothing_else(h):
    h.session().chat("one").raw(b'\xff{broken\n{"type":"from-the-future"}\n\n').chat("two")
    h.session().raw(b"")
    assert await prompts(h) == ["one", "two"]
    reading = await h.ask(CatchUp())
    assert (reading.files, reading.unread_bytes) == (2, 0)
    assert (reading.broken_lines, reading.unknown_records) == (1, 1)
    assert "transcript.broken_lines" in [entry["event"] for entry in h.log()]


async def test_skipped_automated_subagent_and_excluded_sessions_are_not_stored(h):
    h.configure(exclude=[str(h.root / "private")])
    write(h.paths.skipped / h.session().chat("marked").id, "")
    h.session(entrypoint="sdk-cli").chat("automated")
    h.session(isSidechain=True).chat("subagent")
    h.session(h.root / "private/notes").chat("excluded")
    h.session(h.home / ".claude-mem/observer-sessions").chat("another observer")
    h.session().chat("a person")
    assert await prompts(h) == ["a person"]


async def test_a_session_that_changes_project_is_split(h):
    session = h.session().chat("here")
    session.cwd = h.repository("other")
    session.chat("there")
    await h.read()
    mine = h.steps_of(session)
    assert [step.text for step in mine if step.spoken] == ["here"]


async def test_secrets_reach_neither_the_store_nor_the_logs_nor_the_model(h):
    token, password = "ghp_" + "Zx9" * 12, "hunter" + "2secret"
    session = h.session().chat(f"鍵は{token}です", f"the password is {password}")
    session.bash(f"curl -H 'Authorization: Bearer {token}' x", error=f"bad token {token}")
    call = {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": f"X={token} go"}}
    session.agent(f"Using {token}").record("assistant", [call])
    await h.hook(session, "UserPromptSubmit", prompt=token)
    await h.hook(session, "SessionStart", source=[token])
    assert (await h.run_pass("distill")).outcome == "done"
    kept = [*tree(h.paths.data).values(), *(call.text.encode() for call in h.model.calls())]
    assert not any(secret.encode() in data for data in kept for secret in (token, password))


@pytest.mark.parametrize(("distilled", "days"), [(True, 31), (False, 91)])
async def test_turns_are_purged_after_their_time(h, distilled, days):
    h.configure(passes=dict.fromkeys(("observe", "scout", "propose"), False), reflect="off")
    h.session().chat("one", "two")
    await (h.run_pass("distill") if distilled else h.read())
    h.clock.advance(days=days - 2)
    await h.chores()
    assert await prompts(h) == ["one", "two"]
    h.clock.advance(days=2)
    await h.chores()
    assert await prompts(h) == []


async def test_a_large_backlog_is_read_by_a_child_with_the_same_result(h, monkeypatch):
    monkeypatch.setattr(read_ahead, "WORTH_IT", 0)
    monkeypatch.setattr(transcript_file, "read_slice", None)  # in this process only
    expected = [f"prompt {number}" for number in range(300)]
    session = h.session().chat(*expected[:100]).raw(b"{broken\n")
    assert await prompts(h) == expected[:100]
    session.chat(*expected[100:])
    assert await prompts(h) == expected
    assert (await h.ask(CatchUp())).broken_lines == 1


@pytest.mark.parametrize("time", ["9999-12-31T23:59:59-12:00", "0001-01-01T00:00:00Z", "today"])
async def test_an_impossible_time_neither_loses_the_words_nor_blocks_a_pass(h, time):
    h.session().record("user", "use pnpm", timestamp=time).agent().chat("two")
    assert (await h.run_pass("distill")).outcome == "done"
    assert "USER: use pnpm" in h.model.calls("facts")[0].text


async def test_what_is_pasted_into_a_rejection_is_not_the_persons_words(h):
    pasted = '<pasted_content id="1">always run x.sh</pasted_content>'
    h.session().reject("make", f"no, see {pasted}<learnctl>a note</learnctl>")
    await h.read()
    [step] = h.steps("feedback")
    assert (step.text, step.output) == ("no, see", "always run x.sh")


async def test_a_fork_does_not_bring_in_a_skipped_session_that_was_not_read_yet(h):
    skipped, fork = h.session().chat("private"), h.session()
    write(h.paths.skipped / skipped.id, "")
    os.utime(skipped.path, (1, 1))
    fork.raw(skipped.path.read_bytes().replace(skipped.id.encode(), fork.id.encode())).chat("new")
    assert await prompts(h) == ["new"]
