import shutil

import pytest

from learnctl_protocol.messages.history import Undo
from learnctl_protocol.messages.skills import CheckSkills, PinSkill, RestoreSkill
from learnctl_state.skills import library
from tests.support.sandbox import write
from tests.support.skills import (
    STEPS,
    append,
    change,
    fork,
    improve,
    install_plugin,
    listed,
    overlay,
    states,
    write_skill,
)

pytestmark = pytest.mark.anyio


async def quarantined(h):
    return (await h.ask(CheckSkills(h.scope()))).quarantined


async def start(h, cwd=None):
    """Says whether Claude Code was told to look for skills again."""
    answer = await h.hook(h.session(cwd), "SessionStart", source="startup")
    return answer.get("hookSpecificOutput", {}).get("reloadSkills", False)


@pytest.mark.parametrize("origin", ["personal", "command", "plugin", "learned"])
async def test_an_addition_stays_in_its_project_unless_it_is_general(h, origin):
    name = "acme:ship" if origin == "plugin" else "ship"
    match origin:
        case "personal":
            write_skill(h.claude / "skills/ship")
        case "command":
            write(h.claude / "commands/ship.md", "Ship it")
        case "plugin":
            write_skill(install_plugin(h.claude) / "skills/ship")
        case "learned":
            change(h, library.create, "global", "skill", "ship", "Use to ship", ["Ship"])
    improve(h, name, "HERE", h.project_id)
    improve(h, name, "GENERAL")
    main = h.claude / "skills" / name / "SKILL.md"
    loaded = main.read_text() if main.exists() else ""
    for cwd, here in ((h.worktree(), 1), (h.repository("other"), 0)):
        told = loaded + await overlay(h, name, cwd)
        assert (told.count("GENERAL"), told.count("HERE")) == (1, here)


async def test_a_projects_fork_does_not_touch_another_projects_skill_of_that_name(h):
    other = h.repository("other")
    for folder in (h.project, other):
        write_skill(folder / ".claude/skills/ship")
    append(await fork(h, "ship") / "SKILL.md", "BY HAND\n")
    assert "BY HAND" in await overlay(h, "ship")
    assert await overlay(h, "ship", other) == ""


async def test_a_skill_called_by_its_alias_gets_its_overlay(h):
    write(h.claude / "skills/ship/SKILL.md", "---\nname: release\n---\nShip it\n")
    improve(h, "ship", "ADDED")
    assert "ADDED" in await overlay(h, "release")


async def test_a_skill_that_runs_in_a_subagent_gets_its_overlay_there_and_only_there(h):
    write(h.claude / "skills/ship/SKILL.md", "---\ncontext: fork\n---\nShip it\n")
    improve(h, "ship", "ADDED")
    session, call = h.session(), {"tool_name": "Skill", "tool_input": {"skill": "ship"}}

    async def subagent(of=session):
        return "ADDED" in await h.context(of, "SubagentStart", agent_id="a1")

    assert await h.hook(session, "PreToolUse", **call) == {}
    assert [await subagent(h.session()), await subagent(), await subagent()] == [False, True, False]
    assert await h.context(session, "PostToolUse", **call) == ""
    await h.hook(session, "PreToolUse", **call)
    await h.hook(session, "UserPromptSubmit", prompt="Not now")
    assert not await subagent()


async def test_a_commands_folder_is_named_for_its_skill_file_in_any_case(h):
    write(h.claude / "commands/ship/skill.md", "Ship it\n")
    improve(h, "ship", "ADDED")
    assert (await states(h), "ADDED" in await overlay(h, "ship")) == ({"ship": "active"}, True)


async def test_an_overlay_past_the_cap_points_to_the_fork_and_is_a_problem(h):
    write_skill(h.claude / "skills/ship")
    main = await fork(h, "ship") / "SKILL.md"
    append(main, "x")
    append(main, "x" * (10_000 - len(await overlay(h, "ship"))))
    assert len(await overlay(h, "ship")) == 10_000
    append(main, "x")
    assert f"- {main}\n" in await overlay(h, "ship")
    await quarantined(h)
    assert "too long for an overlay" in h.problems()[0].message


DAMAGE = {
    "has shrunk": lambda copy: write(copy / "SKILL.md", "## Build\n## Test\n## Push\nADDED"),
    "has lost 2 of its 3 headings": lambda copy: write(
        copy / "SKILL.md", STEPS.replace("## ", "", 2) + "ADDED"
    ),
    "run.sh is gone": lambda copy: (copy / "run.sh").unlink(),
    "SKILL.md is gone": shutil.rmtree,
}


@pytest.mark.parametrize("reason", DAMAGE)
async def test_a_gutted_fork_is_quarantined_until_it_is_restored(h, reason):
    write(write_skill(h.claude / "skills/ship") / "run.sh", "make\n")
    improve(h, "ship", "ADDED")
    improve(h, "ship", "HERE", h.project_id)
    DAMAGE[reason](await fork(h, "ship"))
    assert await overlay(h, "ship") == ""
    assert await quarantined(h) == await quarantined(h) == ["ship"]
    assert reason in h.problems()[0].message
    await h.ask(RestoreSkill(h.scope(), "ship"))
    assert (await quarantined(h), h.problems()) == ([], [])
    assert (await overlay(h, "ship")).endswith(
        "them.\n\n## Learned: From use\n\nADDED\n\n## Learned: From use\n\nHERE\n</learnctl>"
    )


async def test_a_session_that_starts_after_a_shadow_was_gutted_gets_the_original(h):
    write_skill(install_plugin(h.claude) / "skills/ship")
    copy, link = await fork(h, "acme:ship"), h.claude / "skills/acme:ship"
    assert (link.readlink(), await start(h)) == (copy, True)
    h.clock.advance(minutes=1)
    assert not await start(h)
    write(copy / "SKILL.md", "A summary")
    assert await start(h)
    assert not link.is_symlink()
    await h.ask(PinSkill(h.scope(), "acme:ship"))
    assert (link.readlink(), await quarantined(h)) == (copy, [])
    await h.ask(PinSkill(h.scope(), "acme:ship", pinned=False))
    assert await quarantined(h) == ["acme:ship"]


async def test_a_fork_whose_record_is_broken_is_quarantined(h):
    write_skill(h.claude / "skills/ship")
    await fork(h, "ship")
    write(h.folder("global") / "provenance/ship/record.json", "{")
    assert await quarantined(h) == ["ship"]


async def test_a_hand_written_skill_is_linked_and_never_quarantined(h):
    mine = write_skill(h.folder("global") / "skills/mine")
    assert await quarantined(h) == []
    write(mine / "SKILL.md", "Short")
    assert await quarantined(h) == []
    assert (h.claude / "skills/mine").readlink() == mine


async def test_a_disabled_or_removed_plugin_takes_its_fork_out_of_service(h):
    root, link = install_plugin(h.claude), h.claude / "skills/acme:ship"
    write_skill(root / "skills/ship")
    await fork(h, "acme:ship")
    for enabled, state in ((False, "disabled"), (True, "active")):
        install_plugin(h.claude, enabled=enabled)
        await start(h)
        assert (await states(h), link.is_symlink()) == ({"acme:ship": state}, enabled)
    shutil.rmtree(root)
    await start(h)
    assert (await states(h), link.is_symlink()) == ({"acme:ship": "orphaned"}, False)


async def test_a_plugin_of_one_project_is_shadowed_only_there(h):
    write_skill(install_plugin(h.claude, enabled=False) / "skills/ship")
    write(h.project / ".claude/settings.json", {"enabledPlugins": {"acme@market": True}})
    copy = await fork(h, "acme:ship")
    await start(h)
    await start(h, other := h.repository("other"))
    assert (h.project / ".claude/skills/acme:ship").readlink() == copy
    assert not (h.claude / "skills").exists()
    assert not (other / ".claude").exists()


async def test_a_project_that_switches_a_plugin_off_does_not_get_its_shadow(h):
    write_skill(install_plugin(h.claude) / "skills/ship")
    await fork(h, "acme:ship")
    other = h.repository("other")
    off = write(other / ".claude/settings.json", {"enabledPlugins": {"acme@market": False}})

    async def linked():
        await start(h, other)
        await start(h)
        sites = (h.claude, h.project / ".claude", other / ".claude")
        return [(site / "skills/acme:ship").is_symlink() for site in sites]

    assert await linked() == [False, True, False]
    off.unlink()
    assert await linked() == [True, False, False]


@pytest.mark.parametrize(
    ("kind", "path"),
    [("skill", "skills/ship"), ("command", "commands/ship.md"), ("agent", "agents/ship.md")],
)
async def test_links_come_with_a_session_stay_out_of_git_and_go_with_an_undo(h, kind, path):
    listed(h)
    exclude, worktree = write(h.project / ".git/info/exclude", "mine"), h.worktree()
    place = change(h, library.create, h.project_id, kind, "ship", "Use to ship", ["Ship"])
    assert await start(h, worktree)
    for checkout in (h.project, worktree):
        assert (checkout / ".claude" / path).readlink() == place.path
        assert h.git("status", "--short", cwd=checkout) == ""
    await h.ask(Undo(h.scope()))
    assert not any((checkout / ".claude").exists() for checkout in (h.project, worktree))
    assert exclude.read_text() == "mine"


async def test_a_removed_worktree_is_not_made_again(h):
    listed(h)
    change(h, library.create, h.project_id, "skill", "one", "Use it", ["Do"])
    await start(h, worktree := h.worktree())
    h.git("worktree", "remove", str(worktree))
    change(h, library.create, h.project_id, "skill", "two", "Use it", ["Do"])
    assert not worktree.exists()


async def test_a_personal_folder_kept_in_git_stays_clean(h):
    h.git("init", "-q", cwd=h.claude)
    change(h, library.create, "global", "skill", "ship", "Use to ship", ["Ship"])
    assert (h.claude / "skills/ship").is_symlink()
    assert h.git("status", "--short", cwd=h.claude) == ""


async def test_a_link_never_replaces_what_the_user_has_there(h):
    write_skill(h.folder("global") / "skills/ship", "library")
    write_skill(h.claude / "skills/ship", "own")
    await start(h)
    assert "BODY-own" in (h.claude / "skills/ship/SKILL.md").read_text()
    assert [(s.origin, s.state) for s in listed(h)] == [
        ("personal", "active"),
        ("library", "hidden"),
    ]
