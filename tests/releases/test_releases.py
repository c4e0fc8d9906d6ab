"""What an earlier release stored still opens, and what it offered is still there."""

import json
import shutil

import msgspec
import pytest

from learnctl_client import __version__
from learnctl_protocol.messages.history import History
from learnctl_protocol.messages.instincts import Instincts
from learnctl_protocol.messages.lessons import Lessons
from learnctl_protocol.messages.outcomes import Why
from learnctl_protocol.messages.review import ReviewList
from learnctl_protocol.messages.signals import ListMistakes
from tests.releases.interface import interface
from tests.releases.keep import RELEASES, REMOTE
from tests.support import scout
from tests.support.review import approve, undo
from tests.support.sandbox import tree
from tests.support.skills import overlay, states, write_skill

MAY_CHANGE = {"path", "paths", "reasoning"}
# 0.1.0 did not deliver a correction that had been given only once.
NOW_DELIVERED = {"keep-it-small": {"delivered": True, "why_not": ""}}
each_release = pytest.mark.parametrize("kept", sorted(RELEASES.iterdir()), ids=lambda p: p.name)


def still_holds(old, new):
    if isinstance(old, dict):
        old |= {key: now for key, now in NOW_DELIVERED.get(old.get("id"), {}).items() if key in old}
        return all(still_holds(old[key], new[key]) for key in old.keys() - MAY_CHANGE)
    if isinstance(old, list):
        return len(old) == len(new) and all(map(still_holds, old, new))
    return new == (pytest.approx(old, rel=1e-12) if isinstance(old, float) else old)


def test_this_release_is_kept():
    assert (RELEASES / __version__ / "store").is_dir()


@each_release
def test_nothing_that_was_offered_is_gone(kept):
    assert set(json.loads((kept / "interface.json").read_bytes())) - set(interface()) == set()


@pytest.fixture
async def views(h, kept):
    """The store in a new place, on the day that it was written."""
    views = json.loads((kept / "views.json").read_bytes())
    h.close()
    for path in h.paths.data.glob("learnctl.db*"):
        path.unlink()
    shutil.copytree(kept / "store", h.paths.data, dirs_exist_ok=True)
    h.git("remote", "add", "origin", REMOTE)
    write_skill(h.claude / "skills/ship")
    h.clock.now = views["history"]["operations"][0]["at"] + 60
    h.restart()
    await h.index_lessons()
    return views


@each_release
async def test_a_kept_store_shows_all_that_it_did(h, views):
    requests = {
        "lessons --archived": Lessons(h.scope(), archived=True),
        "instincts": Instincts(h.scope()),
        "fixes": ListMistakes(h.scope()),
        "history": History(h.scope()),
        "review list": ReviewList(h.scope()),
        "why use-pnpm": Why(h.scope(), "use-pnpm"),
    }
    for name, old in views.items():
        new = msgspec.to_builtins(await h.ask(requests[name]))
        assert still_holds(old, new), (old, new)


@each_release
async def test_a_kept_store_goes_on_working(h, views):
    briefing = await h.briefing()
    assert all(text in briefing for text in ("pnpm を使う。", "in Japanese", "uv run pytest"))
    added = await overlay(h, "ship")
    assert scout.ADDITION in added
    assert "Tag the release." in added
    await approve(h, 2)
    assert await states(h) == {"ship": "active", "rotate-keys": "active"}
    await undo(h, 2)
    assert "pnpm" not in await h.briefing()


def test_undo_in_a_copy_of_the_store_leaves_the_first_alone(box):
    box.run("remember", "Use pnpm.")
    box.run("stop")
    copy, before = box.root / 'co"py', tree(box.paths.library)
    shutil.copytree(box.paths.data, copy, ignore=shutil.ignore_patterns("run"))
    elsewhere = {"LEARNCTL_HOME": str(copy)}
    try:
        box.run("start", env=elsewhere)
        box.run("undo", env=elsewhere)
    finally:
        box.run("stop", env=elsewhere)
    assert tree(box.paths.library) == before != {}
    assert tree(copy / "library") == {}
