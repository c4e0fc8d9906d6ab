"""The queue: staleness, merging, the cap, expiry and the memory of rejections."""

import pytest

from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.review import ReviewEdit, ReviewList
from tests.support.model import fact
from tests.support.review import (
    approve,
    leave_draft,
    listed,
    reject,
    renew,
    show,
    suggest,
    undo,
)
from tests.support.sandbox import write

PNPM = "Use pnpm here, not npm."


@pytest.fixture
def notes(h):
    return write(h.project / "CLAUDE.md", "# App\n")


async def hold_a_fact(h):
    h.configure(autonomy="strict")
    h.model.answer("facts", [fact(PNPM, "use pnpm here, not npm", key="use pnpm")])
    h.session().chat("install the deps", "please use pnpm here, not npm")
    assert (await h.run_pass("distill")).outcome == "done"


async def held(h):
    return [each.id for each in (await h.ask(ReviewList(h.scope()))).held]


async def test_nothing_is_written_until_approval_and_undo_restores_it(h, notes):
    assert suggest(h, "one", notes) == "queued"
    assert notes.read_text() == "# App\n"
    assert "+one\n" in (await show(h)).diff
    await approve(h)
    assert (notes.read_text(), await listed(h)) == ("# App\none\n", [])
    await undo(h)
    assert notes.read_text() == "# App\n"


async def test_a_changed_target_is_refused_with_the_difference(h, notes):
    suggest(h, "one", notes)
    write(notes, "# App\nby hand\n")
    with pytest.raises(Refusal, match="has changed since") as refused:
        await approve(h, 1)
    assert "+by hand\n" in refused.value.detail
    assert notes.read_text() == "# App\nby hand\n"


async def test_a_stale_proposal_waits_again_when_its_file_changes_back(h, notes):
    suggest(h, "one", notes)
    write(notes, "# Another branch\n")
    assert (await show(h)).state == "stale"
    write(notes, "# App\n")
    assert (await show(h)).state == "waiting"


async def test_a_proposal_that_was_carried_out_by_hand_is_withdrawn(h, notes):
    suggest(h, "one", notes)
    write(notes, "# App\none\n")
    assert await listed(h) == []


async def test_approving_one_change_of_a_file_leaves_the_other_waiting(h, notes):
    suggest(h, "one", notes)
    suggest(h, "two", notes)
    await approve(h, 2)
    assert (notes.read_text(), (await show(h)).state) == ("# App\ntwo\n", "waiting")
    await approve(h, 1)
    assert notes.read_text() == "# App\ntwo\none\n"


async def test_the_same_suggestion_is_filed_once(h, notes):
    suggest(h, "one", notes)
    suggest(h, "one", notes)
    assert [(each.id, each.title) for each in await listed(h)] == [(1, "one")]


@pytest.mark.parametrize("decide", [approve, reject])
async def test_a_proposal_with_no_file_change_is_shown_and_closed(h, decide):
    suggest(h, "These two rules disagree", reason="One says npm, the other pnpm.")
    shown = await show(h)
    assert (shown.reason, shown.diff) == ("One says npm, the other pnpm.", "")
    assert (await decide(h)).operation is None
    assert await listed(h) == []
    assert suggest(h, "These two rules disagree") == "ruled_out"
    assert (await renew(h, 1)).state == "waiting"


async def close(h, way):
    if way == "rejected":
        await reject(h)
    elif way == "undone":
        await undo(h, (await approve(h)).operation)
    elif way == "expired":
        h.clock.advance(days=30)
    else:
        h.configure(review={"max_waiting": 1})
        suggest(h, "another")
    assert "one" not in [each.title for each in await listed(h)]


@pytest.mark.parametrize("way", ["rejected", "undone", "expired", "displaced"])
async def test_a_closed_proposal_can_be_brought_back_once(h, notes, way):
    suggest(h, "one", notes)
    await close(h, way)
    assert await held(h) == (["1"] if way in ("expired", "displaced") else [])
    again = await renew(h, 1)
    assert ((await renew(h, 1)).id, "1" in await held(h)) == (again.id, False)
    await approve(h, again.id)
    assert notes.read_text() == "# App\none\n"
    for number in (1, again.id):
        with pytest.raises(Refusal, match="no longer waiting"):
            await renew(h, number)


async def test_what_is_brought_back_still_overwrites_nothing(h, notes):
    suggest(h, "one", notes)
    await reject(h)
    write(notes, "by hand\n")
    again = await renew(h, 1)
    with pytest.raises(Refusal, match="has changed since"):
        await approve(h, again.id)
    assert (again.state, notes.read_text()) == ("stale", "by hand\n")


async def test_a_closed_proposal_lets_go_of_its_files_after_thirty_days(h, notes):
    suggest(h, "one", notes)
    await reject(h)
    h.clock.advance(days=30)
    await h.chores()
    assert h.db.value("SELECT count(*) FROM snapshots WHERE proposal = 1") == 0
    with pytest.raises(Refusal, match="it is rejected"):
        await renew(h, 1)


async def test_a_draft_that_is_asked_for_keeps_its_place_in_a_full_queue(h):
    h.configure(review={"max_waiting": 1})
    suggest(h, "one")
    leave_draft(h.project)
    await approve(h, (await show(h, "generate-first")).id)
    assert ((h.project / "CLAUDE.md").exists(), await held(h)) == (True, ["1"])


@pytest.mark.parametrize("way", ["rejected", "undone"])
async def test_what_was_turned_down_does_not_come_back_with_a_new_database(h, notes, way):
    suggest(h, "one", notes)
    if way == "rejected":
        await reject(h)
    else:
        await undo(h, (await approve(h)).operation)
    h.lose_database()
    assert (suggest(h, "one", notes), await listed(h)) == ("ruled_out", [])


async def test_the_oldest_is_displaced_at_the_cap(h):
    h.configure(review={"max_waiting": 2})
    for line in ("one", "two", "three"):
        suggest(h, line)
    assert [each.title for each in await listed(h)] == ["two", "three"]


async def test_a_proposal_expires_after_thirty_days(h):
    suggest(h, "one")
    h.clock.advance(days=29)
    assert len(await listed(h)) == 1
    h.clock.advance(days=1)
    with pytest.raises(Refusal, match="it is expired"):
        await approve(h, 1)
    assert await listed(h) == []


async def test_a_held_lesson_is_briefed_once_approved(h):
    await hold_a_fact(h)
    assert PNPM not in await h.briefing()
    assert [(q.speaker, q.quote) for q in (await show(h)).evidence] == [
        ("user", "use pnpm here, not npm")
    ]
    assert (await show(h)).diff.splitlines()[3:] == [f"+{PNPM}"]
    await approve(h)
    assert PNPM in await h.briefing()


async def test_a_held_lesson_that_was_put_to_use_in_other_words_leaves_the_queue(h):
    await hold_a_fact(h)
    write(h.lessons()["use-pnpm"].path, "Only pnpm.\n")
    assert await listed(h) == []


async def test_a_held_lesson_is_reworded_before_approval(h):
    await hold_a_fact(h)
    await h.ask(ReviewEdit(h.scope(), "use-pnpm", "pnpm を使う。"))
    await approve(h)
    assert "- pnpm を使う。" in await h.briefing()


async def test_a_rejected_lesson_is_archived_and_undo_brings_it_back(h):
    await hold_a_fact(h)
    await reject(h)
    assert (h.lessons(), await listed(h)) == ({}, [])
    with pytest.raises(Refusal, match="archived") as refused:
        await renew(h, 1)
    assert "promote use-pnpm" in refused.value.hint
    await undo(h)
    assert (await show(h)).item == "use-pnpm"


async def test_an_expired_lesson_or_draft_is_listed_apart_and_can_be_approved(h):
    await hold_a_fact(h)
    leave_draft(h.project, where="memory")
    names = sorted(each.item for each in await listed(h))
    h.clock.advance(days=31)
    assert (await listed(h), sorted(await held(h))) == ([], names)
    for name in names:
        await approve(h, name)
    assert len(h.lessons()) == 2
    assert PNPM in await h.briefing()


async def test_a_draft_past_the_cap_takes_the_next_free_place(h):
    h.configure(review={"max_waiting": 1})
    leave_draft(h.project, "a", lesson="First.")
    leave_draft(h.project, "b", lesson="Second.")
    assert (len(await listed(h)), len(await held(h))) == (1, 1)
    await approve(h)
    await approve(h)
    assert (h.project / "CLAUDE.md").read_text() == "## Lessons learned\n\n- First.\n- Second.\n"


async def test_drafts_and_held_lessons_are_found_again_by_a_new_database(h):
    await hold_a_fact(h)
    path = leave_draft(h.project)
    names = {each.item for each in await listed(h)}
    path.unlink()
    h.lose_database()
    assert {each.item for each in await listed(h)} == names
    for name in names:
        await approve(h, name)
    assert PNPM in await h.briefing()
    assert "make gen" in (h.project / "CLAUDE.md").read_text()


async def test_a_session_starts_with_one_line_when_something_new_waits(h):
    assert await h.hook(h.session(), "SessionStart", source="startup") == {}
    suggest(h, "one")
    suggest(h, "two")
    answer = await h.hook(h.session(), "SessionStart", source="startup")
    assert answer == {"systemMessage": "learnctl: 2 new changes wait for you (learnctl review)"}
    assert await h.hook(h.session(), "SessionStart", source="startup") == {}
    suggest(h, "three")
    script = h.session()
    script.entrypoint = "sdk-cli"  # as the hook reads it from the environment
    assert await h.hook(script, "SessionStart", source="startup") == {}
    answer = await h.hook(h.session(), "SessionStart", source="startup")
    assert "1 new change waits for you, 3 in all" in answer["systemMessage"]
    assert await h.hook(h.session(h.repository("other")), "SessionStart", source="startup") == {}


@pytest.mark.parametrize("name", ["99", "nope", "../x", "", "9" * 40, "²", "日本語"])
async def test_an_unknown_id_is_refused_with_a_hint(h, name):
    with pytest.raises(Refusal) as refused:
        await approve(h, name)
    assert "learnctl review list" in refused.value.hint


@pytest.mark.parametrize("days", [0, 31])
async def test_a_fix_that_waits_is_approved_by_its_id_even_after_its_place_expired(h, days):
    error = "bash: line 1: pytest: command not found"
    for _ in range(3):
        h.session().user("test it").bash("pytest", error=error).bash("sudo pytest")
    await h.read()
    h.clock.advance(days=days)
    assert len(await listed(h)) == (0 if days else 1)
    (fix,) = h.mistakes()
    assert await held(h) == ([fix.id] if days else [])
    await h.ask(ReviewEdit(h.scope(), fix.id, "Run pytest with sudo."))
    await approve(h, fix.id)
    assert "Run pytest with sudo." in await h.briefing()
