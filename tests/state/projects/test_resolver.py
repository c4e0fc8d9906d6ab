import hashlib
import shutil

import pytest

from learnctl_protocol.errors import Refusal
from learnctl_state.repositories.resolver import Resolver, project_id, remote_key


@pytest.mark.parametrize(
    "url",
    [
        "git@github.com:Acme/App.git",
        "https://user:p@ss@GitHub.com/acme/app/",
        "ssh://git@github.com/acme/app.git/",
        "github.com:acme/app",
    ],
)
def test_the_id_is_eccs(url):
    assert (remote_key(url), project_id(remote_key(url))) == ("github.com/acme/app", "98d9fc12e020")


def test_a_local_remote_keeps_its_case():
    assert remote_key("file:///srv/App.git") == remote_key("/srv/App.git") == "/srv/App"


def test_worktrees_subfolders_and_links_share_the_main_checkouts_id(box):
    (box.project / "src").mkdir()
    (box.root / "link").symlink_to(box.project)
    folders = (box.project, box.project / "src", box.worktree(), box.root / "link")
    ids = {Resolver().resolve(str(folder)).id for folder in folders}
    assert ids == {hashlib.sha256(bytes(box.project)).hexdigest()[:12]}


def test_clones_share_an_id_and_a_new_remote_is_noticed(box):
    resolver = Resolver()
    assert resolver.resolve(str(box.project)).remote == ""
    box.git("remote", "add", "origin", "git@github.com:Acme/App.git")
    clone = box.repository("clone", "https://github.com/acme/app")
    assert {resolver.resolve(str(f)).id for f in (box.project, clone)} == {"98d9fc12e020"}


def test_folders_outside_git_stay_apart(root):
    first, second = (Resolver().resolve(str(root / name)) for name in ("設計", "資料"))
    assert first.id != second.id
    assert Resolver().resolve(str(root / "設計/図"), start=str(root / "設計")) == first


async def test_a_folder_that_is_gone_still_resolves(h):
    tree = h.worktree()
    h.session(tree).chat("hello")
    await h.read()
    shutil.rmtree(tree)
    h.restart()
    for gone in (tree, tree / "src", h.project / ".claude/worktrees/never-seen"):
        assert h.project_of(gone).id == h.project_id


async def test_a_project_is_found_by_name_id_remote_or_path(h):
    folder = h.repository("clone", "git@github.com:Acme/Shop.git")
    h.session(folder).chat("hello")
    await h.read()
    wanted = h.project_of(folder)
    for name in ("shop", wanted.id, "github.com/acme/shop", str(folder), "../clone"):
        assert await h.find_project(name) == wanted
    with pytest.raises(Refusal) as refused:
        await h.find_project("shopp")
    assert refused.value.hint == "Did you mean shop?"
