"""A command that learnctl prints does what it says, from the folder that the person is in."""

import re
import shlex

import pytest

from tests.support.sandbox import wait_for, write

GUARD = "---\nkind: guard\ncommand: npm install\nlevel: block\n---\nNo.\n"


def printed(text, verb):
    return shlex.split(re.search(rf"learnctl ({verb}[^`)]*)", text)[1])


def notice(box, session, command="npm install", **fields):
    call = session.payload(
        "PreToolUse", tool_name="Bash", tool_input={"command": command}, **fields
    )
    return box.emit(call).get("systemMessage", "")


def add(box, *words):
    return box.json("guard", "add", "--command", "npm install", "--message", "No.", *words)["id"]


def test_a_guards_notice_after_the_session_has_moved(box):
    add(box, "--level", "block")
    other, session = box.repository("other"), box.session().user("go")
    box.run(*printed(notice(box, session, cwd=str(other)), "guard remove"), cwd=other)
    assert not notice(box, session)


def test_a_global_guards_notice_beside_the_projects_of_the_same_id(box):
    assert add(box, "--global") == add(box, "--except", "npm install zod")
    box.run(*printed(notice(box, box.session(), "npm install zod"), "guard remove"))
    assert [row["project_name"] for row in box.json("guard", "list")["guards"]] == ["app"]


def test_the_notice_of_another_repositorys_shared_guard(box):
    write(box.project / ".learnctl/no-npm.md", GUARD)
    box.run("share", "--accept")
    other, call = box.repository("other"), f"cd {box.project} && npm install"
    box.run(*printed(notice(box, box.session(other), call), "share --reject"), cwd=other)
    assert not notice(box, box.session(other), call)


@pytest.mark.parametrize("change", ["reword", "remove"])
def test_a_hint_about_the_teams_copy_acts_on_the_teams_repository(box, change):
    name, other = add(box, "--global"), box.repository("other")
    box.run("share", name)
    words = ["remember", "--replace", name, "Use pnpm."]
    said = box.run(*(words if change == "reword" else ["guard", "remove", name]), cwd=other)
    box.run(*printed(said.stdout, "share"), cwd=other)
    shared = [path.read_text() for path in box.project.glob(".learnctl/*.md")]
    assert ["Use pnpm." in text for text in shared] == ([True] if change == "reword" else [])
    assert not (other / ".learnctl").exists()


def test_a_refusal_names_the_project_that_has_the_id(box):
    name, other = box.json("remember", "Use pnpm, not npm.")["id"], box.repository("other")
    hint = box.json("share", name, cwd=other, code=1)["hint"]
    box.run("share", name, *hint.removeprefix("app has it: add ").split(), cwd=other)
    assert len([*box.project.glob(".learnctl/*.md")]) == 1


@pytest.mark.parametrize("scope", [["--all"], ["--project", "app"]])
def test_a_suggested_command_keeps_the_scope_that_was_asked_for(box, scope):
    box.configure(model={"backend": "none"})
    box.run("start")
    box.emit(box.session().payload("UserPromptSubmit", prompt="Never push to main."))
    wait_for(lambda: box.json("status")["waiting"])
    other = box.repository("other")
    suggested = printed(box.run("status", *scope, cwd=other).stdout, "review")
    assert "Never push to main." in box.run(*suggested, cwd=other).stdout


def test_an_id_that_two_shared_files_have_decides_on_neither(box):
    write(box.project / ".learnctl/no npm.md", GUARD)
    write(box.project / ".learnctl/no-npm.md", GUARD.replace("install", "ci"))
    assert ".learnctl/no npm.md" in box.json("share", "--reject", "no-npm", code=1)["hint"]
    assert {row["state"] for row in box.json("share")["shared"]} == {"waiting"}
