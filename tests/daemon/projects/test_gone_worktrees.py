"""Worktrees that were gone before their sessions were read, and submodules."""

import pytest

from learnctl_protocol.messages.projects import ListProjects
from learnctl_protocol.messages.remember import Remember
from tests.daemon.hosts.test_sharing import use
from tests.support.codex import Rollout

REMOTE = "git@example.com:acme/platform.git"


def in_codex(h, folder, **git):
    return Rollout(h.home / ".codex", h.home / folder, h.clock, git=git).user("use pnpm here")


async def projects(h):
    await h.read()
    await h.chores()
    found = (await h.ask(ListProjects())).projects
    return sorted((each.name, each.sessions) for each in found if each.sessions)


async def test_worktrees_are_known_by_remote_commit_or_path(h):
    use(h)
    shop, other = h.repository("shop", REMOTE), h.repository("old/app")
    h.git("commit", "--allow-empty", "-qm", "only here")
    for folder in (h.project, shop, other):
        h.session(folder).chat("hello")
    in_codex(h, "anywhere", repository_url="https://example.com/acme/platform")
    in_codex(h, ".codex/worktrees/0a1b/shop")
    in_codex(h, ".codex/worktrees/2c3d/app", commit_hash=h.git("rev-parse", "HEAD").strip())
    h.session(h.home / "worktrees/shop/fix/login").chat("hello")
    assert await projects(h) == [("app", 1), ("app", 2), ("platform", 4)]


async def test_a_namesake_with_another_remote_stays_apart(h):
    use(h)
    h.session(h.repository("shop", REMOTE)).chat("hello")
    in_codex(h, ".codex/worktrees/0a1b/shop", repository_url="git@example.com:other/shop.git")
    assert await projects(h) == [("platform", 1), ("shop", 1)]


async def test_conductors_workspaces_are_one_project_even_with_no_checkout(h):
    for number in range(25):
        h.session(h.home / f"conductor/workspaces/shop/city{number}").chat("hello")
    assert await projects(h) == [("shop", 25)]


async def test_a_repository_that_is_gone_keeps_its_worktrees_and_subfolders(h):
    for folder, branch, below in (
        ("shop", "main", "cli/"),
        ("shop-fix", "fix", "cli/"),
        ("shop/cli", "main", ""),
    ):
        session = h.session(h.home / folder, gitBranch=branch)
        for name in ("a.ts", "b.ts"):
            session.tool("Read", {"file_path": f"{h.home / folder}/{below}{name}"})
    assert await projects(h) == [("shop", 3)]


@pytest.mark.parametrize("entry", ["work/shop", "work", "wo*/sh*"])
async def test_what_may_have_been_an_excluded_repositorys_is_not_stored(h, entry):
    use(h)
    h.repository("work/shop", REMOTE)
    h.configure(exclude=[str(h.root / entry)])
    in_codex(h, ".codex/worktrees/0a1b/shop")
    in_codex(h, "anywhere", repository_url=REMOTE)
    h.session(h.home / "conductor/workspaces/platform/oslo").chat("hello")
    h.session(h.home / "shop-fix-login").chat("hello")
    in_codex(h, ".codex/worktrees/2c3d/shop-front")
    assert await projects(h) == [("shop-front", 1)]


async def test_a_worktree_of_nobody_knows_what_is_not_sent_while_anything_is_excluded(h):
    h.configure(exclude=[str(h.repository("shop"))])
    h.session(folder := h.home / "worktrees/fix-login").chat("no, use pnpm here")
    await h.read()
    result = await h.run_pass("distill", folder)
    assert ("may be an excluded one's" in result.detail, h.model.requests) == (True, [])


async def test_a_submodule_gets_the_lessons_of_the_project_around_it(h):
    library = h.repository("library")
    h.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library), "vendor/lib")
    await h.ask(Remember(h.scope(), "The staging host is called heron"))
    inside, clone = h.project / "vendor/lib", h.repository("app/scratch")
    await h.ask(Remember(h.scope(inside), "Build with meson"))
    told = [await h.briefing(each) for each in (inside, h.project, clone)]
    assert [("heron" in each, "meson" in each) for each in told] == [
        (True, True),
        (True, False),
        (False, False),
    ]
    prompt = "what is the staging host called"
    assert "heron" in await h.context(h.session(inside), "UserPromptSubmit", prompt=prompt)


async def test_a_folder_that_a_session_moved_to_is_its_worktree_if_named_after_it(h):
    session = h.session().chat("hello")
    for folder in ("app-fix-login", "app-fix-login/web", "unrelated"):
        session.tool("Bash", {"command": "make"}, cwd=str(h.root / folder), gitBranch="fix")
    assert await projects(h) == [("app", 1), ("unrelated", 1)]
