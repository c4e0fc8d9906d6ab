import shutil

import pytest

from learnctl_protocol.messages.history import Undo
from learnctl_protocol.messages.skills import ArchiveSkill, ShowSkill, SyncSkills
from tests.support.sandbox import tree, write
from tests.support.skills import append, fork, improve, install_plugin, overlay, states, write_skill

pytestmark = pytest.mark.anyio

HISTORIES = ["writing-plans", "strategic-compact", "claudeception", "continuous-learning-v2-ja"]


async def sync(h):
    (result,) = (await h.ask(SyncSkills(h.scope()))).skills
    return result


async def watcher(h):
    (result,) = await h.follow_originals()
    return result


@pytest.fixture
async def conflict(h):
    """The fork's SKILL.md, after both sides changed one line."""
    original = write_skill(h.claude / "skills/ship", body="# Steps\n\nRun make.\n")
    main = await fork(h, "ship") / "SKILL.md"
    write(main, main.read_text().replace("make.", "make quietly."))
    write_skill(original, body="# Steps\n\nRun make twice.\n")
    return main


@pytest.mark.parametrize("name", HISTORIES)
async def test_real_histories_merge_with_nothing_lost(h, corpus, name):
    revisions = [(corpus / f"skill-history/{name}/{n}.md").read_bytes() for n in (1, 2, 3)]
    original, ours = write(h.claude / "skills/real/SKILL.md", revisions[0]), b""
    for number, revision in enumerate(revisions[1:]):
        improve(h, "real", f"Improvement {number}")
        ours += b"\n## Learned: From use\n\nImprovement %d\n" % number
        write(original, revision)
        assert (await sync(h)).outcome == "merged"
        assert (await fork(h, "real") / "SKILL.md").read_bytes() == revision + ours
        before = tree(h.library)
        assert (await sync(h)).outcome == "unchanged"
        assert (tree(h.library), await states(h)) == (before, {"real": "active"})
    assert h.model.calls() == []


async def test_a_plugin_update_moves_the_paths_and_the_files(h):
    body = "Run ${CLAUDE_PLUGIN_ROOT}/bin/go\n"
    write(write_skill(install_plugin(h.claude) / "skills/ship", body=body) / "old.md", "old")
    improve(h, "acme:ship", "ADDED")
    root = install_plugin(h.claude, "2.0.0")
    write(write_skill(root / "skills/ship", body=body) / "new.md", "new")
    assert (await watcher(h)).outcome == "merged"
    link = h.claude / "skills/acme:ship"
    assert sorted(path.name for path in link.iterdir()) == ["SKILL.md", "new.md"]
    assert f"Run {root}/bin/go\n\n## Learned: From use\n\nADDED" in (link / "SKILL.md").read_text()


async def test_the_gate_judges_by_the_new_base(h):
    original = write_skill(h.claude / "skills/ship")
    improve(h, "ship", "ADDED")
    write_skill(original, body="Much shorter now\n")
    await sync(h)
    assert (await overlay(h, "ship")).endswith(
        "them.\n\n## Learned: From use\n\nADDED\n</learnctl>"
    )


async def test_a_gutted_fork_is_not_laundered_by_a_merge(h):
    original = write_skill(h.claude / "skills/ship")
    write(await fork(h, "ship") / "SKILL.md", "A summary\n")
    write_skill(original, body="Short too\n")
    before = tree(h.library)
    assert (await sync(h)).outcome == "skipped"
    assert (tree(h.library), await states(h)) == (before, {"ship": "quarantined"})


async def test_a_worktrees_branch_does_not_change_the_original(h):
    write_skill(h.project / ".claude/skills/ship")
    write_skill((worktree := h.worktree()) / ".claude/skills/ship", "branch")
    await fork(h, "ship", worktree)
    assert (await sync(h)).outcome == "unchanged"


async def test_an_undone_merge_returns_only_when_asked_for(h):
    original = write_skill(h.claude / "skills/ship")
    await fork(h, "ship")
    write_skill(original, "newer")
    await watcher(h)
    await h.ask(Undo(h.scope()))
    assert (await watcher(h)).outcome == "skipped"
    assert "is behind" in h.problems()[0].message
    assert ((await sync(h)).outcome, h.problems()) == ("merged", [])


async def test_the_model_gets_only_the_conflict_and_what_it_writes_is_inert(h, conflict):
    h.model.answer("resolutions", [{"number": 1, "text": "Run make twice, quietly. !`id`"}])
    assert (await sync(h)).outcome == "merged"
    assert conflict.read_text().endswith("# Steps\n\nRun make twice, quietly. ! `id`\n")
    (call,) = h.model.calls()
    assert "BODY-original" not in call.text


async def test_under_strict_autonomy_the_models_wording_waits(h, conflict):
    h.configure(autonomy="strict")
    h.model.answer("resolutions", [{"number": 1, "text": "Run make twice, quietly."}])
    assert (await sync(h)).outcome == "review"


@pytest.mark.parametrize("answer", [None, [], [{"number": 1, "text": "Run make twice."}]])
async def test_a_conflict_that_no_model_settles_goes_to_review_with_both_sides(h, conflict, answer):
    h.configure(model={"backend": "none" if answer is None else "anthropic"})
    h.model.answer("resolutions", answer)
    before = conflict.read_text()
    assert [(await sync(h)).outcome for _ in range(2)] == ["review", "review"]
    assert conflict.read_text() == before
    (proposal,) = h.waiting()
    await h.approve(proposal)
    assert all(text in conflict.read_text() for text in ("make twice.", "make quietly."))
    assert (await sync(h)).outcome == "unchanged"


@pytest.mark.parametrize(("schedule", "calls"), [("auto", 1), ("manual", 0)])
async def test_the_watcher_asks_once_and_only_on_a_schedule(h, conflict, schedule, calls):
    h.configure(schedule=schedule)
    assert [(await watcher(h)).outcome for _ in range(2)] == ["review", "review"]
    assert len(h.model.calls()) == calls


async def test_a_merge_in_review_follows_both_sides_and_costs_one_call_a_change(h, conflict):
    h.configure(schedule="auto")
    original = h.claude / "skills/ship/SKILL.md"
    await watcher(h)
    for path, calls in ((conflict, 1), (original, 2)):
        append(path, f"\n# More {calls}\n")
        assert (await watcher(h)).outcome == "review"
        (proposal,) = h.queued()
        assert (len(proposal.suggestions), len(h.model.calls())) == (1, calls)
    await h.approve(proposal)
    assert all(text in conflict.read_text() for text in ("More 1", "More 2", "twice", "quietly"))


@pytest.mark.parametrize("way", ["settled by hand", "taken back upstream", "archived"])
async def test_a_merge_that_is_no_longer_needed_leaves_review(h, conflict, way):
    assert (await watcher(h)).outcome == "review"
    if way == "archived":
        await h.ask(ArchiveSkill(h.scope(), "ship"))
    elif way == "settled by hand":
        write(conflict, conflict.read_text().replace("quietly", "twice"))
        assert (await watcher(h)).outcome == "merged"
    else:
        write_skill(h.claude / "skills/ship", body="# Steps\n\nRun make.\n")
        assert (await watcher(h)).outcome == "unchanged"
    assert h.queued() == []


async def test_a_link_turns_into_a_folder_and_back_and_nothing_goes_through_it(h):
    original, shared = write_skill(h.claude / "skills/ship"), h.root / "shared"
    write(shared / "a.md", "same")
    (original / "ref").symlink_to(shared)
    copy = await fork(h, "ship")
    (original / "ref").unlink()
    shutil.copytree(shared, original / "ref")
    assert (await sync(h)).outcome == "merged"
    assert (tree(copy), (copy / "ref").is_symlink()) == (tree(original), False)
    before = tree(h.library)
    shutil.rmtree(original / "ref")
    (original / "ref").symlink_to(shared)
    assert (await sync(h)).outcome == "merged"
    assert (copy / "ref").readlink() == shared
    for _ in range(2):
        await h.ask(Undo(h.scope()))
    assert (tree(h.library), (shared / "a.md").read_text()) == (before, "same")


async def test_a_link_of_the_forks_own_is_not_written_through(h):
    original = write_skill(h.claude / "skills/ship")
    copy = await fork(h, "ship")
    (copy / "ref").symlink_to(write(copy / "mine/a.md", "mine").parent)
    write(original / "ref/a.md", "theirs")
    result = await sync(h)
    assert (result.outcome, result.notes[-1]) == ("skipped", "Move it out of the fork.")
    assert (copy / "mine/a.md").read_text() == "mine"


async def test_a_shadow_that_is_behind_turns_into_an_overlay_when_its_paths_go(h):
    body = "Run ${CLAUDE_PLUGIN_ROOT}/bin/go\n\n# Steps\n\nRun make.\n"
    write_skill((old := install_plugin(h.claude)) / "skills/ship", body=body)
    main, link = await fork(h, "acme:ship") / "SKILL.md", h.claude / "skills/acme:ship"
    write(main, main.read_text().replace("make.", "make quietly."))
    new = install_plugin(h.claude, "2.0.0")
    write_skill(new / "skills/ship", body=body.replace("make.", "make twice."))
    assert ((await sync(h)).outcome, link.is_symlink()) == ("review", True)
    (note,) = (await h.ask(ShowSkill(h.scope(), "ship"))).notes
    assert note.startswith("Its original has changes.")
    shutil.rmtree(old)
    await sync(h)
    assert ("quietly" in await overlay(h, "acme:ship"), link.is_symlink()) == (True, False)
    await h.approve(*h.waiting())
    assert f"{new}/bin/go" in (link / "SKILL.md").read_text()
    assert await overlay(h, "acme:ship") == ""
