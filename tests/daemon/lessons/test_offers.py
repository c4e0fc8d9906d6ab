"""With no model, a rule that is plainly laid down is offered in the person's own words."""

import pytest

from tests.support.instincts import instinct
from tests.support.review import approve, reject

RULE = "From now on always rebase"


@pytest.fixture(autouse=True)
def no_model(h):
    h.configure(model={"backend": "none"})


async def typed(h, words=RULE):
    h.clock.advance(hours=1)
    session = h.session()
    answer = await h.hook(session, "UserPromptSubmit", prompt=words)
    session.user(words)
    await h.read()
    await h.chores()
    return answer.get("systemMessage", "")


@pytest.mark.parametrize("words", [RULE, "今後はマージではなくリベースして"])
async def test_it_takes_one_line_and_one_step(h, words):
    line = await typed(h, words)
    (proposal,) = h.waiting()
    assert line == f"learnctl: keep “{words}” as a rule? (learnctl review approve {proposal.id})"
    assert words not in await h.briefing()
    await approve(h)
    assert f"- {words}" in await h.briefing()
    assert "as a rule?" not in await typed(h, words)


async def test_saying_it_again_counts_for_the_same_offer(h):
    assert len({await typed(h), await typed(h), await typed(h)}) == 1
    (stored,) = h.lessons().values()
    assert (len(h.waiting()), stored.standing.said, len(h.evidence(stored.lesson))) == (1, 3, 3)


async def test_one_that_was_rejected_is_not_offered_again(h):
    await typed(h)
    await reject(h)
    assert (await typed(h), await typed(h, f"{RULE.lower()}!"), h.waiting()) == ("", "", [])


async def test_one_that_no_hook_saw_is_found_in_the_transcript(h):
    h.clock.advance(days=-30)
    h.session().chat("fix it", f"Thanks. {RULE}.")
    h.clock.advance(days=30)
    await h.read()
    await h.chores()
    assert [each.title for each in h.waiting()] == [f"Keep as a rule: {RULE}."]


async def test_a_model_reads_it_instead_and_takes_over_what_was_offered(h):
    await typed(h)
    (offered,) = h.lessons()
    h.configure(model={"backend": "anthropic"})
    assert await typed(h, "Never merge main in") == ""
    same = {"relation": "same", "known_id": offered, "key": "rebase"}
    h.model.answer("instincts", [instinct("when updating", "Rebase.", "always rebase", **same)])
    await h.run_pass("observe")
    await h.chores()
    assert (list(h.lessons()), h.waiting()) == (["rebase"], [])
