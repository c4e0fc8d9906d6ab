"""Each home that a draft or a lesson can be promoted to."""

import pytest

from learnctl_learning.drafts.draft_file import HOMES
from learnctl_learning.skills.authoring import Addition
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.promote import IsLesson
from learnctl_protocol.messages.remember import Remember
from learnctl_protocol.messages.review import PromoteTo, ReviewEdit, ReviewList, ReviewRetarget
from learnctl_state.history import operations
from learnctl_state.hosts.claude_code import instructions
from learnctl_state.proposals import submission
from learnctl_state.proposals.suggestion import Suggestion
from learnctl_state.skills.intents import ImproveSkill
from tests.support import skills
from tests.support.model import fact
from tests.support.review import LESSON, approve, leave_draft, listed, show, undo
from tests.support.sandbox import tree, write


async def promote(h, name, to=None, *, dry_run=False):
    return await h.ask(PromoteTo(h.scope(), name, to, dry_run))


async def learn(h):
    h.model.answer("facts", [fact(LESSON, "run make gen before the tests", key="generate first")])
    h.session().chat("test it", "please run make gen before the tests")
    await h.run_pass("distill")


def memory(h):
    return instructions.memory_folder(h.claude, h.project)


def everything(h):
    return tree(h.project), tree(h.claude), tree(h.library)


@pytest.mark.parametrize("home", HOMES)
async def test_a_draft_goes_to_each_home_and_undo_takes_it_back(h, home):
    leave_draft(h.project)
    await listed(h)
    own, before = h.folder(), everything(h)
    path = {
        "memory": own / "facts/generate-first.md",
        "auto-memory": memory(h) / "generate-first.md",
        "claude-md": h.project / "CLAUDE.md",
        "agents-md": h.project / "AGENTS.md",
        "rule": h.project / ".claude/rules/generate-first.md",
        "skill": own / "skills/generate-first/SKILL.md",
        "ideas": h.folder("global") / "ideas.md",
        "archive": next(own.glob("drafts/*.md")),
    }[home]
    await promote(h, "generate-first", home)
    assert LESSON in path.read_text()
    status = "archived" if home == "archive" else "promoted"
    assert f"status: {status}\n" in next(own.glob("drafts/*.md")).read_text()
    assert (LESSON in await h.briefing(), await listed(h)) == (home == "memory", [])
    await undo(h)
    assert everything(h)[::2] == before[::2]
    assert not memory(h).exists()


@pytest.mark.parametrize("home", ["memory", "claude-md", "rule"])
async def test_the_diff_of_a_draft_is_what_the_agent_would_be_told(h, home):
    leave_draft(h.project, where=home)
    lines = (await show(h)).diff.splitlines()
    assert (lines[-1].endswith(LESSON), len(lines) <= 6) == (True, True)


async def test_an_undone_draft_stays_out_of_the_queue_but_can_go_elsewhere(h):
    leave_draft(h.project)
    await approve(h)
    await undo(h)
    queue = await h.ask(ReviewList(h.scope()))
    assert (queue.proposals, [each.why for each in queue.held]) == ([], ["undone"])
    await approve(h, queue.held[0].id, to="memory")
    assert LESSON in await h.briefing()


async def test_a_lesson_that_moves_to_claude_md_leaves_the_briefing_until_undone(h):
    await learn(h)
    plan = await promote(h, "generate-first", dry_run=True)
    assert (plan.to, (h.project / "CLAUDE.md").exists()) == ("claude-md", False)
    await promote(h, "generate-first")
    assert LESSON in (h.project / "CLAUDE.md").read_text()
    assert LESSON not in await h.briefing()
    await undo(h)
    assert LESSON in await h.briefing()


async def test_a_lesson_noted_as_an_idea_is_still_delivered(h):
    await learn(h)
    await promote(h, "generate-first", "ideas")
    assert LESSON in await h.briefing()


@pytest.mark.parametrize(
    ("files", "written"),
    [
        ({"AGENTS.md": "# A\n"}, "AGENTS.md"),
        ({"AGENTS.md": "# A\n", "CLAUDE.md": "# C\n"}, "CLAUDE.md"),
        ({"AGENTS.md": "# A\n", "CLAUDE.md": "@AGENTS.md\n"}, "AGENTS.md"),
        ({".claude/CLAUDE.md": "# C\n"}, ".claude/CLAUDE.md"),
    ],
)
async def test_the_instruction_file_that_the_project_uses_is_the_one_written(h, files, written):
    for name, text in files.items():
        write(h.project / name, text)
    leave_draft(h.project)
    await approve(h)
    found = {
        str(p): d.decode() for p, d in tree(h.project).items() if p.stem.isupper() and p.suffix
    }
    assert found == files | {written: f"{files[written]}\n## Lessons learned\n\n- {LESSON}\n"}


async def test_a_linked_file_with_a_bom_and_crlf_keeps_all_three(h):
    old = "\ufeff# 規約\r\n\r\n## Lessons learned\r\n\r\n- 一つ目"
    real = write(h.project / "AGENTS.md", old)
    (h.project / "CLAUDE.md").symlink_to("AGENTS.md")
    leave_draft(h.project)
    await approve(h)
    assert real.read_bytes() == f"{old}\r\n- {LESSON}\r\n".encode()
    await undo(h)
    assert (real.read_bytes(), (h.project / "CLAUDE.md").is_symlink()) == (old.encode(), True)


async def test_a_file_in_another_encoding_is_named_and_left_alone(h):
    path = write(h.project / "CLAUDE.md", "規約".encode("shift_jis"))
    leave_draft(h.project)
    assert "not saved as UTF-8" in (await show(h)).problem
    with pytest.raises(Refusal, match="not saved as UTF-8"):
        await approve(h)
    assert path.read_bytes() == "規約".encode("shift_jis")


async def test_auto_memory_is_filled_to_its_last_loaded_line_and_no_further(h):
    index = write(memory(h) / "MEMORY.md", "- old\n" * 199)
    leave_draft(h.project, "a", lesson="First.", where="auto memory")
    leave_draft(h.project, "b", lesson="Second.", where="auto memory")
    first, second = await listed(h)
    await approve(h, first.id)
    with pytest.raises(Refusal, match="only its first 200 lines"):
        await approve(h, second.id)
    assert index.read_text().splitlines()[199:] == ["- [Generate first](a.md) — First."]


async def test_a_rule_never_replaces_a_file(h):
    mine = write(h.project / ".claude/rules/generate-first.md", "Mine.\n")
    leave_draft(h.project, where="rule")
    await approve(h)
    assert mine.read_text() == "Mine.\n"
    assert mine.with_stem("generate-first-2").read_text() == f"- {LESSON}\n"


@pytest.mark.parametrize("home", ["memory", "auto-memory", "claude-md", "rule", "skill"])
async def test_a_drafts_text_arrives_inert(h, home):
    leave_draft(h.project, lesson="Run !`id` on @/etc/passwd with $1\u200b.")
    shown = await h.ask(ReviewRetarget(h.scope(), str((await show(h)).id), home))
    added = "".join(line for line in shown.diff.split("\n") if line.startswith("+"))
    assert "passwd" in added
    assert not [active for active in ("!`", " @/", " $1", "\u200b") if active in added]


async def test_a_draft_whose_target_changed_after_it_was_shown_must_be_seen_again(h):
    path = write(h.project / "CLAUDE.md", "# App\n")
    leave_draft(h.project)
    shown = await show(h)
    write(path, "# App\n\nBy hand.\n")
    with pytest.raises(Refusal, match="has changed since") as refused:
        await approve(h, shown.id)
    assert ("+By hand." in refused.value.detail, LESSON in path.read_text()) == (True, False)
    await approve(h, (await show(h)).id)
    assert path.read_text() == f"# App\n\nBy hand.\n\n## Lessons learned\n\n- {LESSON}\n"


async def test_an_unknown_target_lists_the_real_ones(h):
    leave_draft(h.project)
    with pytest.raises(Refusal, match="no target wiki") as refused:
        await approve(h, to="wiki")
    assert all(home in refused.value.hint for home in HOMES)


def propose_an_addition(h, name):
    intent = ImproveSkill(name, "global", Addition("Tag", "Tag the release first."), "")
    about = {"project": h.known_project().id, "target": name, "title": "Tag", "fingerprint": "tag"}
    suggestion, changes = (
        Suggestion(intent=intent, kind="skill", actor="test", **about),
        h.changes(),
    )
    submission.submit(changes, h.in_force(), suggestion)
    operations.apply(changes, "test", h.project_id, "test")


@pytest.mark.parametrize("adopt", [False, True])
async def test_an_addition_reaches_the_users_own_original_only_if_adopted(h, adopt):
    original = skills.write_skill(h.claude / "skills/deploy") / "SKILL.md"
    propose_an_addition(h, "deploy")
    shown = await show(h)
    assert shown.adoptable == "deploy"
    assert ("+BODY" in shown.diff, "+Tag the release first." in shown.diff) == (False, True)
    await approve(h, adopt=adopt)
    assert ("Tag the release first." in original.read_text()) == adopt
    assert ("Tag the release first." in await skills.overlay(h, "deploy")) != adopt


async def test_a_plugins_skill_cannot_be_adopted(h):
    skills.write_skill(skills.install_plugin(h.claude) / "skills/deploy")
    propose_an_addition(h, "acme:deploy")
    with pytest.raises(Refusal, match="not about a skill of your own"):
        await approve(h, adopt=True)
    assert (await show(h)).adoptable is None


async def test_a_proposed_file_is_approved_as_it_was_edited(h):
    skills.write_skill(h.claude / "skills/deploy")
    propose_an_addition(h, "deploy")
    text = (h.claude / "skills/deploy/SKILL.md").read_text() + "\n## Learned: Tag\n\nSign it.\n"
    await h.ask(ReviewEdit(h.scope(), "1", text))
    await approve(h)
    assert "Sign it." in await skills.overlay(h, "deploy")


@pytest.mark.parametrize("home", HOMES)
async def test_promoting_to_the_same_home_again_writes_no_second_copy(h, home):
    leave_draft(h.project)
    await promote(h, "generate-first", home)
    (draft,) = h.library.glob("projects/*/drafts/*.md")
    before = everything(h)
    again = await promote(h, draft.stem, home)
    assert (again.message, everything(h)) == ("It is there already.", before)


@pytest.mark.parametrize("kind", ["read-only", "original skill"])
@pytest.mark.parametrize("way", ["promote", "approve"])
async def test_no_way_writes_a_read_only_file_or_an_original_that_is_linked_in(h, kind, way):
    real = write(h.home / "dotfiles/ship/notes.md", "# Mine\n")
    (h.project / "CLAUDE.md").symlink_to(real)
    leave_draft(h.project)
    await listed(h)
    if kind == "read-only":
        real.chmod(0o444)
    else:
        (h.claude / "skills").mkdir(exist_ok=True)
        (h.claude / "skills/ship").symlink_to(skills.write_skill(real.parent))
    with pytest.raises(Refusal, match=kind):
        await (approve(h) if way == "approve" else promote(h, "generate-first", "claude-md"))
    assert real.read_text() == "# Mine\n"


async def test_a_lesson_is_promoted_by_some_of_its_words(h):
    await h.ask(Remember(h.scope(), "日付は ISO 形式で書く"))
    assert await h.ask(IsLesson(h.scope(), "日付"))
    await promote(h, "日付", "claude-md")
    assert "日付は ISO 形式で書く" in (h.project / "CLAUDE.md").read_text()
