"""Forks and learned skills through the real daemon and, where given, the real Claude Code."""

from pathlib import Path

import pytest

from tests.support.mock_api import say, tool
from tests.support.sandbox import tree, wait_for, write
from tests.support.skills import append, install_plugin, original_of, told, write_skill


def fork(box, name):
    return Path(box.json("skills", "fork", name)["path"])


@pytest.mark.parametrize("origin", ["personal", "project", "plugin"])
def test_an_edited_fork_serves_and_a_gutted_one_gives_way_to_the_original(box, claude, origin):
    box.run("install", "--yes", "--no-service")
    name, original = original_of(claude, origin)
    before = tree(original)
    main = fork(box, name) / "SKILL.md"
    append(main, "\nEDIT-by-hand\n")
    assert all("BODY-original" in text and "EDIT-by-hand" in text for text in told(claude, name))

    write(main, "---\ndescription: DESC-gutted\n---\nEDIT-by-hand\n")
    for text in told(claude, name):
        assert "BODY-original" in text
        assert "EDIT-by-hand" not in text
    assert box.json("skills", "check")["quarantined"] == [name]
    assert "quarantined: SKILL.md has shrunk" in box.run("status").stdout
    assert tree(original) == before


@pytest.mark.parametrize("untracked", [False, True])
def test_a_projects_skill_loads_in_the_checkout_and_in_a_worktree_only(box, claude, untracked):
    box.run("install", "--yes", "--no-service")
    claude.ask("hello")
    write_skill(box.project / ".claude/skills/own", "own")
    library = fork(box, "own").parent
    box.run("undo")
    if not untracked:
        box.git("add", ".")
        box.git("commit", "-qm", "Add a skill")
    write_skill(library / "notes", "learned")
    for checkout in (box.project, box.worktree()):
        status = box.git("status", "--short", "-uall", cwd=checkout)
        assert "DESC-learned" in claude.ask("hello", cwd=checkout)[0].text
        for text in told(claude, "notes", cwd=checkout):
            assert "BODY-learned" in text
            assert "DESC-own" in text
        assert box.git("status", "--short", "-uall", cwd=checkout) == status
        assert "notes" not in status
    assert "DESC-learned" not in claude.ask("hello", cwd=box.repository("other"))[0].text


def test_a_projects_addition_to_a_personal_skill_stays_there(box, claude):
    box.run("install", "--yes", "--no-service")
    write_skill(box.claude / "skills/ship")
    write_skill(box.project / ".claude/skills/own")
    append(fork(box, "ship") / "SKILL.md", "\nEDIT-general\n")
    write(fork(box, "own").parent.parent / "additions/ship.md", "EDIT-here\n")
    for cwd, here in ((box.project, True), (box.repository("other"), False)):
        for text in told(claude, "ship", cwd=cwd):
            assert ("EDIT-general" in text, "EDIT-here" in text) == (True, here)


def test_the_daemon_follows_a_plugin_by_itself(box):
    write_skill(install_plugin(box.claude) / "skills/ship")
    main, link = fork(box, "acme:ship") / "SKILL.md", box.claude / "skills/acme:ship"
    append(main, "\nEDIT-by-hand\n")
    write_skill(install_plugin(box.claude, "2.0.0") / "skills/ship", "newer")
    wait_for(lambda: "BODY-newer" in main.read_text())
    assert main.read_text().endswith("EDIT-by-hand\n")
    install_plugin(box.claude, "2.0.0", enabled=False)
    wait_for(lambda: not link.is_symlink())
    install_plugin(box.claude, "2.0.0")
    wait_for(link.is_symlink)
    write(main, "Gutted")
    wait_for(lambda: not link.is_symlink())


def test_the_commands_say_what_happened(box):
    original = write_skill(box.claude / "skills/ship", body="")
    append(fork(box, "ship") / "SKILL.md", "Push \x1b[31mtags\n")
    assert box.run("skills", "list").stdout == (
        "Name  Origin            State   Uses  About\n"
        "ship  personal, forked  active  0     DESC-original\n"
    )
    assert box.run("skills", "diff", "ship").stdout.endswith(" BODY-original\n+Push tags\n")
    assert box.run("skills", "check").stdout == "Checked 1 fork: none in quarantine.\n"
    assert box.run("skills", "sync").stdout == "ship: up to date\n"
    assert box.run("skills", "adopt", "ship").stdout == (
        f"Wrote the fork of ship into {original}\n`learnctl undo 2` takes this back.\n"
    )
    assert box.run("skills", "pin", "ship", code=1).stderr == (
        "ship is an original with no fork, and learnctl leaves those alone.\n"
        "`learnctl skills fork ship` makes a fork.\n"
    )


@pytest.mark.parametrize("prompt", ["CALL", "/ship"])
def test_a_skill_that_runs_in_a_subagent_gets_its_additions_there(box, claude, prompt):
    box.run("install", "--yes", "--no-service")
    write(box.claude / "skills/ship/SKILL.md", "---\ndescription: d\ncontext: fork\n---\nBODY-it\n")
    append(fork(box, "ship") / "SKILL.md", "\nEDIT-by-hand\n")
    box.model.script("CALL", say(tool("Skill", skill="ship")), say("done"))
    inside = [r.text for r in claude.ask(prompt, "--allowedTools", "Skill") if "BODY-it" in r.text]
    assert "EDIT-by-hand" in inside[0]
