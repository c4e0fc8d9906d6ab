"""Drafts that an agent or a person leaves in `.learnings/`."""

import pytest

from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.review import ReviewEdit
from tests.support.review import (
    LESSON,
    approve,
    draft_text,
    leave_draft,
    listed,
    reject,
    renew,
    show,
    undo,
)
from tests.support.sandbox import write

TEXT = draft_text()
ADDED = f"## Lessons learned\n\n- {LESSON}\n"
JAPANESE = (
    "# 先に生成する\n\n## 何が起きたか\n\n失敗した。\n\n"
    f"## 教訓\n\n{LESSON}\n\n## 反映先\n\nCLAUDE.md\n"
)
BROKEN = {
    "no closing --- line": TEXT.replace("draft\n---", "draft"),
    "not valid YAML": TEXT.replace("project: app", "project: app\n  - [\n\t: x"),
    "a second Lesson heading": TEXT + "\n## Lesson 2\n\nRun the linter too.\n",
    "its type is 'oops'": TEXT.replace("mistake", "oops"),
    "its status is 'maybe'": TEXT.replace("status: draft", "status: maybe"),
}


def leave(h, content, name="a.md"):
    return write(h.project / ".learnings" / name, content)


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        "\n" + TEXT,
        TEXT.replace("\n", "  \n"),
        TEXT.replace("type: mistake", "Type:  Mistake").replace("## Lesson", "## THE LESSON:"),
        TEXT.replace("claude-md", "In **CLAUDE.md**, rather than memory."),
        JAPANESE,
        JAPANESE.replace("# ", "#\u3000"),
        JAPANESE.replace("## ", "##"),
        TEXT.replace(" ", "\xa0"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("claude-md", "\x1b[32mclaude-md\x1b[0m"),
    ],
)
async def test_a_draft_reads_the_same_however_it_was_saved(h, text):
    leave(h, text)
    shown = await show(h)
    assert shown.problem == ""
    assert shown.title in ("Mistake: Generate first", "Lesson: 先に生成する")
    await approve(h)
    assert (h.project / "CLAUDE.md").read_bytes() == ADDED.encode()


async def test_japanese_lessons_gather_under_a_japanese_heading(h):
    for lesson in ("先に生成する。", "Generate first."):
        leave(h, draft_text(lesson))
        await approve(h)
    expected = "## 学んだこと\n\n- 先に生成する。\n- Generate first.\n"
    assert (h.project / "CLAUDE.md").read_text() == expected


async def test_a_bare_note_is_all_lesson(h):
    leave(h, "テストの前に make gen を実行する。\n", "メモ.md")
    await approve(h)
    assert "- テストの前に make gen を実行する。" in await h.briefing()


@pytest.mark.parametrize("reason", BROKEN)
@pytest.mark.parametrize("decide", [approve, reject])
async def test_a_broken_draft_is_kept_flagged_and_can_still_be_decided(h, reason, decide):
    path = leave(h, BROKEN[reason])
    assert reason in (await show(h)).problem
    (copy,) = h.library.glob("projects/*/drafts/*.md")
    assert copy.read_text() == path.read_text() == BROKEN[reason]
    await decide(h)
    h.lose_database()
    assert await listed(h) == []


async def test_a_draft_with_no_lesson_is_refused_until_it_is_given_one(h):
    leave(h, draft_text(""))
    with pytest.raises(Refusal, match="no lesson"):
        await approve(h)
    await h.ask(ReviewEdit(h.scope(), "1", LESSON))
    await approve(h)
    assert (h.project / "CLAUDE.md").read_text() == ADDED


@pytest.mark.parametrize(
    ("data", "reason"),
    [(JAPANESE.encode("shift_jis"), "not saved as UTF-8"), (b"x" * 70_000, "limit of 64 KiB")],
    ids=["encoding", "size"],
)
async def test_a_file_that_cannot_be_read_is_left_and_reported(h, data, reason):
    path = leave(h, data)
    assert await listed(h) == []
    assert [reason in each.message for each in h.problems() if "a.md" in each.message] == [True]
    assert path.read_bytes() == data
    leave(h, TEXT)
    assert len(await listed(h)) == 1
    assert not [each for each in h.problems() if "a.md" in each.message]


@pytest.mark.parametrize("first", [draft_text("A first try."), BROKEN["its type is 'oops'"]])
async def test_a_rewritten_file_replaces_its_waiting_draft(h, first):
    leave(h, first)
    await listed(h)
    leave(h, TEXT)
    shown = await show(h)
    assert (shown.problem, f"+- {LESSON}" in shown.diff) == ("", True)


async def test_a_promoted_draft_is_not_picked_up_again_under_another_name(h):
    path = leave_draft(h.project)
    await approve(h, to="memory")
    path.rename(path.with_name("renamed.md"))
    assert await listed(h) == []


async def test_links_readmes_and_empty_files_are_no_drafts(h):
    leave(h, TEXT, "README.md")
    leave(h, "\n").with_name("link.md").symlink_to(write(h.root / "private.md", TEXT))
    assert await listed(h) == []


async def test_a_secret_is_redacted_in_the_copy(h):
    secret = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    leave_draft(h.project, lesson=f"Log in with {secret}.")
    await listed(h)
    (copy,) = h.library.glob("projects/*/drafts/*.md")
    assert "Log in with [REDACTED" in copy.read_text()


async def test_the_hourly_chores_pick_up_a_draft_with_nobody_asking(h):
    h.session().chat("hello")
    await h.read()
    leave_draft(h.project)
    await h.chores()
    assert "1 new change waits" in (await h.hook(h.session(), "SessionStart"))["systemMessage"]


async def test_renewing_a_rejected_draft_names_the_way_back(h):
    leave(h, TEXT)
    rejected = await reject(h)
    with pytest.raises(Refusal) as refused:
        await renew(h, 1)
    assert refused.value.hint.startswith(f"`learnctl undo {rejected.operation}` brings it back")
    await undo(h, rejected.operation)
    assert len(await listed(h)) == 1


async def test_an_approval_that_writes_none_of_the_users_files_names_its_target(h):
    leave(h, TEXT)
    assert (await approve(h, to="skill")).message.splitlines()[1:] == ["Promoted to skill."]
