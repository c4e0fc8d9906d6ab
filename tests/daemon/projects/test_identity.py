"""A repository stays one project through what people do to it, and others stay apart."""

import re
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from anyio.to_thread import run_sync

from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.instincts import EccProject, Entry, Import
from learnctl_protocol.messages.projects import MergeProjects
from learnctl_protocol.messages.remember import Remember
from learnctl_protocol.messages.status import FindProject
from learnctl_state.projects.projects import Projects
from tests.support.sandbox import wait_for

TEMPLATE, ONE, TWO = (f"git@github.com:acme/{name}.git" for name in ("template", "one", "two"))


async def remember(h, folder, text="Use pnpm."):
    await h.ask(Remember(h.scope(folder), text))


async def line(h, folder):
    return (await h.hook(h.session(folder), "SessionStart")).get("systemMessage", "")


@pytest.mark.parametrize("remote", [None, ONE])
@pytest.mark.parametrize(
    "command",
    [
        "mv work renamed",
        f"git -C work remote rm origin; git -C work remote add origin {TWO}; ln -s work renamed",
        f"mv work renamed; git -C renamed config remote.origin.url {TWO}",
        "git -C work remote rename origin upstream; ln -s work renamed",
        "chmod -R u+w work; git -C work gc -q; git -C work worktree add -q ../renamed",
    ],
)
async def test_a_repository_keeps_what_it_learned(h, remote, command):
    await remember(h, h.repository("work", remote))
    subprocess.run(command, shell=True, cwd=h.root, env=h.env, capture_output=True)
    for _ in range(2):
        assert "Use pnpm." in await h.briefing(h.root / "renamed")
        assert await line(h, h.root / "renamed") == ""
        h.session(h.root / "renamed").chat("hello")
        await h.read()
        h.restart()


async def test_a_clone_of_the_origin_that_was_added_shares_its_lessons(h):
    await remember(h, h.project)
    h.git("remote", "add", "origin", ONE)
    h.session().chat("hello")
    await h.read()
    assert "Use pnpm." in await h.briefing(h.repository("clone", ONE))


async def test_two_that_began_from_one_template_stay_two(h):
    for name, remote in (("a", ONE), ("b", TWO)):
        folder = h.repository(name, TEMPLATE)
        await remember(h, folder, f"The client is {name}.")
        h.git("remote", "set-url", "origin", remote, cwd=folder)
        h.session(folder).chat("hello")
        await h.read()
    for name, other in ("ab", "ba"):
        told = await h.briefing(h.root / name)
        assert (f"is {name}." in told, f"is {other}." in told) == (True, False)


async def test_a_copy_and_a_new_repository_at_the_old_path_take_nothing(h):
    await remember(h, h.project)
    shutil.copytree(h.project, h.root / "copy")
    h.project.rename(h.root / "old")
    for folder in (h.root / "copy", h.repository("app")):
        h.session(folder).chat("hello")
        await h.read()
        assert await h.briefing(folder) == ""
    assert "Use pnpm." in await h.briefing(h.root / "old")


def leave_a_clone_behind(h):
    h.known_project(h.repository("clone", ONE))
    h.git("remote", "set-url", "origin", TWO, cwd=h.root / "work")
    return h.root / "work"


def move_to_another_disk(h):
    shutil.copytree(h.root / "work", h.root / "moved")
    shutil.rmtree(h.root / "work")
    return h.root / "moved"


def rename(h):
    return (h.root / "work").rename(h.root / "moved")


@pytest.mark.parametrize(
    ("make", "change"),
    [
        (lambda h: h.repository("work", ONE), leave_a_clone_behind),
        (lambda h: h.repository("work"), move_to_another_disk),
        (lambda h: (h.root / "work").mkdir(), rename),
    ],
)
async def test_where_it_cannot_be_told_the_next_session_says_once_what_to_run(h, make, change):
    make(h)
    await remember(h, h.root / "work")
    folder = change(h)
    old, new = re.search(
        r"run: learnctl projects merge (\w+) (\w+)", await line(h, folder)
    ).groups()
    assert (await line(h, folder), await h.briefing(folder)) == ("", "")
    await h.ask(MergeProjects(h.scope(project=old), h.scope(project=new), dry_run=False))
    assert "Use pnpm." in await h.briefing(folder)


async def test_settings_follow_a_project_to_its_new_remote_and_path(h):
    h.known_project(folder := h.repository("work", ONE))
    h.configure(projects={ONE: {"excluded": True}, str(folder): {"preset": "gentle"}})
    h.git("remote", "set-url", "origin", TWO, cwd=folder)
    h.session(moved := folder.rename(h.root / "moved")).chat("private")
    await h.read()
    assert (h.steps(), h.in_force(h.project_of(moved)).preset) == ([], "gentle")


async def test_a_repository_of_dotfiles_does_not_join_the_folders_in_home(h):
    h.git("init", "-q", cwd=h.home)
    for name in "ab":
        (h.home / name).mkdir()
    await remember(h, h.home / "a")
    assert [bool(await h.briefing(h.home / name)) for name in ("a", "b", "")] == [
        True,
        False,
        False,
    ]


def test_a_project_of_format_1_is_known_again_after_a_rename(box):
    box.run("remember", "Use pnpm.")
    box.run("stop")
    with closing(sqlite3.connect(box.paths.database, isolation_level=None)) as db:
        db.execute("UPDATE checkouts SET born = 0, landed = 0")  # as the migration leaves it
        box.run("start", cwd=box.root)
        wait_for(lambda: db.execute("SELECT born FROM checkouts").fetchone()[0])
    assert "Use pnpm." in box.run("lessons", cwd=box.project.rename(box.root / "renamed")).stdout


@pytest.mark.parametrize("was_repository", [True, False])
async def test_git_stays_off_the_loop_when_a_checkout_changes_during_a_command(
    h, monkeypatch, was_repository
):
    folder = h.project if was_repository else h.root / "plain"
    folder.mkdir(exist_ok=True)
    look = Projects.look

    async def then_change(*arguments):
        found = await look(*arguments)
        monkeypatch.setattr(Projects, "look", look)
        await run_sync(lambda: h.git("init", "-q", cwd=folder))
        await run_sync(lambda: h.git("remote", "add", "origin", "git@x.test:a/b.git", cwd=folder))
        return found

    monkeypatch.setattr(Projects, "look", then_change)
    request = FindProject(h.scope(folder))
    if was_repository:
        assert (await h.ask(request)).remote == ""
    else:
        with pytest.raises(Refusal, match="only just become a repository"):
            await h.ask(request)
    assert (await h.ask(request)).remote == "x.test/a/b"


async def test_instincts_imported_under_an_id_alone_reach_the_project_that_has_it(h):
    folder = h.repository("shop")
    ecc = EccProject(h.project_of(folder).id)
    entry = Entry("a.md", {"id": "gauge", "confidence": "0.9"}, "Mind the gauge.", ecc)
    await h.ask(Import(h.scope(), [entry]))
    assert "Mind the gauge." in await h.briefing(folder)
