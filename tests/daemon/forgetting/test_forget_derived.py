"""`forget` follows a lesson or some words into what other passes made of them."""

import pytest

from learnctl_protocol.messages.evolve import Evolve
from learnctl_protocol.messages.forget import Forget
from learnctl_protocol.messages.remember import Remember
from tests.support import cleanup, scout
from tests.support.model import fact
from tests.support.review import approve
from tests.support.sandbox import tree
from tests.support.skills import states

NAME = "zanzibar"


async def left_after(h, by, what):
    """The files and links that still hold the name: the store's, and those it keeps elsewhere."""
    await h.ask(Forget(h.scope(), by, what))
    files = tree(h.paths.data) | tree(h.project / ".git/info")
    links = [*h.project.glob(".claude/*/*"), *h.claude.glob("skills/*")]
    named = [path for path in (*links, *h.paths.data.rglob("*")) if NAME in path.name]
    return named + [path for path, data in files.items() if NAME.encode() in data.lower()]


@pytest.mark.parametrize("by", ["id", "matching"])
@pytest.mark.parametrize("stage", ["grouped", "proposed", "approved"])
async def test_an_instinct_that_evolved(h, by, stage):
    h.known_project()
    for name in (f"bill-{NAME}", "check-the-sums"):
        scout.instinct(h.folder(), name, 0.9)
    scout.group_all(h.model)
    h.model.answer("skill_updates", scout.evolves)
    await h.ask(Evolve(h.scope(), generate=stage != "grouped"))
    if stage == "approved":
        await approve(h)
    assert await left_after(h, by, f"bill-{NAME}") == []
    assert list(h.lessons()) == ["check-the-sums"]
    assert await states(h) == ({"job": "active"} if stage == "approved" else {})


@pytest.mark.parametrize("approved", [False, True])
async def test_a_skill_that_is_named_after_it(h, approved):
    scout.answer(h.model, scout.creation(f"rotate-{NAME}-keys"))
    scout.dictated(h)
    await h.run_pass("scout")
    if approved:
        await approve(h)
        assert (h.project / f".claude/skills/rotate-{NAME}-keys").is_symlink()
    assert await left_after(h, "matching", NAME) == []


async def test_a_lesson_that_was_merged_into_another(h):
    await h.ask(Remember(h.scope(), "Send the invoice to the client monthly"))
    absorbed = await h.ask(
        Remember(h.scope(), f"Send the invoice to {NAME} monthly", if_near="keep")
    )
    cleanup.script(h.model, cleanup.merge("the client", NAME))
    await h.run_pass("consolidate")
    await approve(h)
    assert len(h.lessons()) == 1
    assert await left_after(h, "id", absorbed.id) == []
    assert "the client monthly" in await h.briefing()


async def test_a_lesson_that_replaced_another(h):
    old = await h.ask(Remember(h.scope(), "We have no client yet"))
    said = f"no, the client is {NAME}"
    opposite = {"key": f"client is {NAME}", "relation": "contradicts", "known_id": old.id}
    h.model.answer("facts", [fact(f"The client is {NAME}.", said, **opposite)])
    h.clock.advance(60)
    h.session().chat("write the notes", said)
    await h.run_pass("distill")
    assert await left_after(h, "id", f"client-is-{NAME}") == []
