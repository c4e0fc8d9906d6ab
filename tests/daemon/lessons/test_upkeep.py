"""`prune`, `promote`, and `projects` with its subcommands."""

import pytest

from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.history import Undo
from learnctl_protocol.messages.instincts import Prune
from learnctl_protocol.messages.projects import ListProjects, MergeProjects, RemoveProjects
from learnctl_protocol.messages.promote import PromoteGlobal
from learnctl_state.repositories.resolver import project_id
from tests.support.instincts import block, instinct
from tests.support.model import prompt_of
from tests.support.review import suggest
from tests.support.sandbox import tree, write

SAID = "no, always rebase instead"


def keep(h, project, name, **fields):
    return write(h.folder(project) / f"instincts/{name}.md", block(name, **fields))


async def learn(h):
    session = h.session().chat("update the branch", SAID)
    found = instinct("when updating", "Rebase.", SAID, key="rebase", stated=True)
    h.model.answer("instincts", [found])
    await h.run_pass("observe")
    return session


def mistake(h, failed, worked):
    for _ in range(2):
        h.session().user("go").bash(failed, error=f"{failed}: command not found").bash(worked)


async def listed(h):
    return {each.id: each for each in (await h.ask(ListProjects())).projects}


def add_origin_of_another_project(h):
    h.known_project(h.repository("clone", "git@github.com:acme/app.git"))
    h.git("remote", "add", "origin", "git@github.com:acme/app.git")


async def add_origin_and_merge(h, old):
    add_origin_of_another_project(h)
    return await h.ask(MergeProjects(h.scope(project=old), h.scope(project="."), dry_run=False))


async def test_prune_archives_only_old_pending_instincts_and_clears_the_queue(h):
    keep(h, h.project_id, "old", status="pending", created="2026-05-01")
    keep(h, h.project_id, "new", status="pending", created="2026-05-20", action="New.")
    keep(h, h.project_id, "active", created="2020-01-01")
    await h.chores()
    assert [each.id for each in (await h.ask(Prune(h.scope(), 30, dry_run=True))).pruned] == ["old"]
    assert len(h.lessons()) == 3
    await h.ask(Prune(h.scope(), 30, dry_run=False))
    assert set(h.lessons()) == {"new", "active"}
    assert [each.latest.item.name for each in h.waiting()] == ["new"]
    await h.ask(Undo(h.scope()))
    assert h.lessons()["old"].lesson.status == "pending"


async def test_promote_takes_what_two_projects_are_sure_of(h):
    for project in ("a" * 12, "b" * 12):
        keep(h, project, "sure", confidence=0.8, action="Be sure.")
        keep(h, project, "unsure")
    keep(h, "a" * 12, "alone", confidence=0.9)
    reply = await h.ask(PromoteGlobal(h.scope(), None, dry_run=False))
    assert [each.id for each in reply.promoted] == ["sure"]
    assert (await h.briefing()).endswith("Habits:\n- when running tests: Be sure.\n</learnctl>")


async def test_projects_are_listed_with_what_they_hold(h):
    (await learn(h)).bash("ls")
    keep(h, "a" * 12, "orphan")
    found = await listed(h)
    here = found[h.project_id]
    assert (here.name, here.instincts, here.sessions, here.observations) == ("app", 1, 1, 1)
    assert list(found) == [h.project_id, "a" * 12, "global"]


async def test_delete_takes_one_project_and_undo_brings_all_of_it_back(h):
    await learn(h)
    suggest(h, "one", h.project / "CLAUDE.md")
    h.session(h.repository("other")).chat("hello")
    before, held = tree(h.library), (await listed(h), h.steps(), h.queued())
    await h.ask(RemoveProjects(h.scope(project="app"), dry_run=True))
    assert tree(h.library) == before
    await h.ask(RemoveProjects(h.scope(project="app"), dry_run=False))
    assert [each.name for each in (await listed(h)).values()] == ["other", "global"]
    assert (await h.briefing(), h.count("steps")) == ("", 2)
    await h.ask(Undo(h.scope()))
    assert (tree(h.library), h.lessons()["rebase"].standing.sightings) == (before, 1)
    assert (await listed(h), h.steps(), h.queued()) == held


@pytest.mark.parametrize("verb", ["delete", "merge"])
async def test_a_project_with_only_turns_comes_back_by_undo_too(h, verb):
    other = h.repository("other")
    h.session().chat("hello")
    h.session(other).chat("no, use pnpm")
    before, gone, its = await listed(h), h.scope(project="other"), h.project_of(other).id
    await h.ask(
        RemoveProjects(gone, False) if verb == "delete" else MergeProjects(gone, h.scope(), False)
    )
    assert its not in await listed(h)
    await h.ask(Undo(h.scope(all=True)))
    assert (await listed(h), h.project_of(other).id) == (before, its)


@pytest.mark.parametrize("name", ["global", "..", "nothing"])
async def test_only_a_known_project_can_be_deleted(h, name):
    await learn(h)
    path = keep(h, "global", "kept")
    with pytest.raises(Refusal, match=r"no (known )?project"):
        await h.ask(RemoveProjects(h.scope(project=name), dry_run=False))
    assert path.exists() and "Rebase." in await h.briefing()


async def test_gc_takes_only_projects_that_hold_nothing(h):
    await learn(h)
    h.session(h.repository("stale")).chat("hello")
    await h.read()
    h.clock.advance(days=91)
    h.session(h.repository("fresh")).chat("hello")
    await h.chores()
    reply = await h.ask(RemoveProjects(None, dry_run=False))
    assert [each.name for each in reply.projects] == ["stale"]
    assert [each.name for each in (await listed(h)).values()] == ["fresh", "app", "global"]


async def test_merge_carries_lessons_and_fixes_over_to_a_new_origin(h):
    await learn(h)
    mistake(h, "pytest", "uv run pytest")
    mistake(h, "mypy", "pdm run mypy")
    mistake(h, "ruff", "sudo ruff")
    await h.read()
    (refused,) = (fix for fix in h.mistakes() if "mypy" in fix.line)
    h.rule_out(refused.marks[0])
    await h.approve(*h.waiting())
    await add_origin_and_merge(h, h.project_id)
    assert list(await listed(h)) == ["98d9fc12e020", "global"]
    assert "Rebase." in await h.briefing()
    assert h.lessons()["rebase"].standing.sightings == 1
    states = {fix.example.worked: fix.state for fix in h.mistakes()}
    assert states == {"uv run pytest": "known", "sudo ruff": "known"}


async def test_merge_loses_no_turn_of_a_session_that_is_in_both(h):
    session, old = h.session().chat("before the origin"), h.project_id
    await h.read()
    add_origin_of_another_project(h)
    session.chat("after the origin")
    await h.run_pass("observe")
    await h.ask(MergeProjects(h.scope(project=old), h.scope(project="."), dry_run=False))
    await h.run_pass("observe")
    assert "before the origin" in prompt_of(h.model.calls("instincts")[-1].body)
    assert h.db.column("SELECT prompts FROM sessions") == [2]


async def test_merge_overwrites_nothing_and_undo_restores_the_files(h):
    old, new = h.project_id, project_id("github.com/acme/app")
    for project in (old, new):
        keep(h, project, "same")
        keep(h, project, "clash", action=f"In {project}.")
        write(h.folder(project) / "skills/ship/SKILL.md", project)
    write(h.folder(old) / "skills/ship/notes.md", "notes")
    write(h.folder(old) / "skills/own/SKILL.md", "own")
    before = tree(h.library)
    reply = await add_origin_and_merge(h, old)
    assert [path.partition("/skills/")[2] for path in reply.left] == [
        "ship/SKILL.md",
        "ship/notes.md",
    ]
    assert sorted(map(str, tree(h.folder(new)))) == [
        *("instincts/clash-2.md", "instincts/clash.md", "instincts/same.md"),
        *("skills/own/SKILL.md", "skills/ship/SKILL.md"),
    ]
    await h.ask(Undo(h.scope()))
    assert tree(h.library) == before
