"""One addition at a time: removing it, undoing it, and noticing that its step is gone."""

import pytest

from learnctl_learning.skills.authoring import Addition
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.skills import RemoveAddition, SyncSkills
from learnctl_state.skills import forks, inventory
from tests.support import review, skills
from tests.support.sandbox import write
from tests.support.skills import append, overlay, write_skill


@pytest.fixture(autouse=True)
def original(h):
    return write_skill(h.claude / "skills/ship") / "SKILL.md"


@pytest.fixture(params=["global", "project"])
def add(h, request):
    def add(title, text, supersedes=""):
        skill = inventory.find(skills.listed(h), "ship")
        reach = "global" if request.param == "global" else h.project_id
        skills.change(h, forks.improve, skill, Addition(title, text, supersedes), reach)

    return add


async def merged(h, original, old, new):
    write(original, original.read_text().replace(old, new))
    (result,) = (await h.ask(SyncSkills(h.scope(), None))).skills
    assert result.outcome == "merged"


async def test_the_addition_that_made_the_fork_is_undone_alone_after_a_merge(h, original, add):
    add("Smoke", "Run the smoke tests.")
    add("Tag", "Tag the commit.")
    append(original, "\n## Announce\n\nTell the team.\n")
    await merged(h, original, "BODY-original", "BODY-new")
    undone = await h.undo(1)
    told = await overlay(h, "ship")
    assert ("smoke" in told, "Tag the commit." in told, "BODY" in told) == (False, True, False)
    await h.undo(undone.operation)
    assert "smoke" in await overlay(h, "ship")


async def test_an_addition_that_was_edited_since_is_not_undone(h, add):
    add("Smoke", "Run the smoke tests.")
    (path,) = (p for p in h.library.rglob("*.md") if "smoke" in p.read_text())
    write(path, path.read_text().replace("the smoke", "all smoke"))
    with pytest.raises(Refusal, match="has changed since"):
        await h.undo(1)


@pytest.mark.parametrize("name", ["1", "smoke", "Run the SMOKE tests"])
async def test_one_addition_is_removed_with_its_own_headings(h, add, name):
    add("Smoke", "Run the smoke tests.\n\n## Why\n\nThey are quick.")
    add("Tag", "Tag the commit.")
    before = await overlay(h, "ship")
    await h.ask(RemoveAddition(h.scope(), "ship", name))
    assert (await overlay(h, "ship")).count("\n\n") == 2
    assert "Tag the commit." in await overlay(h, "ship")
    await h.undo()
    assert await overlay(h, "ship") == before


@pytest.mark.parametrize("name", ["", "the", "3"])
async def test_an_unclear_name_lists_the_additions(h, add, name):
    add("Smoke", "Run the smoke tests.")
    add("Tag", "Tag the commit.")
    with pytest.raises(Refusal) as refused:
        await h.ask(RemoveAddition(h.scope(), "ship", name))
    assert refused.value.detail == "1. Smoke\n2. Tag\n"


async def test_an_addition_whose_step_is_gone_goes_to_review_once(h, original, add):
    h.configure(autonomy="full")
    add("Use make", "Run make.", supersedes="Build with care")
    add("Use CI", "Let CI test.", supersedes="Test with care")
    await merged(h, original, "Build with care", "Compile slowly")
    await h.follow_originals()
    shown = await review.show(h)
    assert (shown.title, "Build with care" in shown.reason) == ("Remove from ship: Use make", True)
    await review.approve(h)
    told = await overlay(h, "ship")
    assert ("Run make." in told, "Let CI test." in told) == (False, True)
