"""From the scout's `create`, through the check for near-duplicates, to a learned skill."""

import pytest

from learnctl_learning import frontmatter
from learnctl_protocol.messages.skills import ArchiveSkill
from tests.support.mock_api import Reply, say
from tests.support.review import approve, listed, reject, show
from tests.support.scout import answer, creation, dictated, prompts, verdict
from tests.support.skills import overlay, states, write_skill

pytestmark = pytest.mark.anyio


async def scouted(h, *entries):
    answer(h.model, *entries)
    dictated(h)
    return await h.run_pass("scout")


async def test_a_new_skill_is_valid_and_lands_in_its_project_once_approved(h):
    write_skill(h.claude / "skills/ship")
    await scouted(h, creation(description="Rotate keys: use when\none has leaked."))
    assert "ship: DESC-original" in prompts(h.model, "duplicates")[0]
    assert await states(h) == {"ship": "active"}
    await approve(h)
    document = frontmatter.split((h.project / ".claude/skills/rotate-keys/SKILL.md").read_text())
    assert document.text("name") == "rotate-keys"
    assert document.text("description") == "Rotate keys: use when one has leaked."
    assert "1. Rotate the keys.\n2. Restart the workers.\n3. Check the queue.\n" in document.body
    assert h.git("status", "--short") == ""
    assert await states(h, h.repository("other")) == {"ship": "active"}


@pytest.mark.parametrize(
    ("wanted", "name"),
    [("../../Evil Name", "evil-name"), ("/etc/cron.d", "etc-cron-d"), ("learnctl", "learnctl-2")],
)
async def test_a_name_from_the_model_stays_in_the_library(h, wanted, name):
    h.configure(autonomy="full")
    await scouted(h, creation(wanted))
    assert (h.folder() / "skills" / name / "SKILL.md").is_file()


@pytest.mark.parametrize(
    "fields", [{"quotes": []}, {"steps": [" "]}, {"description": ""}, {"steps": ["Go."] * 31}]
)
async def test_one_that_fails_the_checks_is_dropped(h, fields):
    assert "Dropped 1" in (await scouted(h, creation(**fields))).report[0]
    assert not await listed(h)


async def test_a_duplicate_by_meaning_improves_the_skill_that_is_there(h):
    write_skill(h.claude / "skills/鍵の交換", "keys")
    h.model.answer("duplicates", [{"draft": "rotate-keys", "of": "鍵の交換"}])
    verdict(h.model, "extends", "Restart the workers.")
    await scouted(h, creation())
    assert "BODY-keys" in prompts(h.model, "verdict")[0]
    await approve(h)
    assert list(await states(h)) == ["鍵の交換"]
    assert "Restart the workers." in await overlay(h, "鍵の交換")


@pytest.mark.parametrize(
    ("word", "titles"),
    [
        ("covered", []),
        ("extends", ["Improve rotate-keys"]),
        ("unrelated", ["New skill rotate-keys-2"]),
    ],
)
async def test_a_namesake_is_opened_and_never_overwritten(h, word, titles):
    write_skill(h.claude / "skills/rotate-keys")
    verdict(h.model, word, "Restart the workers.")
    await scouted(h, creation())
    assert not h.model.calls("duplicates")
    assert [each.title.partition(":")[0] for each in await listed(h)] == titles


@pytest.mark.parametrize("failure", [Reply(status=500), say("not JSON")])
async def test_if_the_check_fails_the_skill_is_kept(h, failure):
    write_skill(h.claude / "skills/ship")
    h.model.answer("duplicates", failure)
    assert (await scouted(h, creation())).outcome == "done"
    assert (await show(h)).reason.endswith("The check for near-duplicates could not finish.")
    assert (await h.run_pass("scout")).reason == "nothing_new"


async def test_if_the_budget_ends_before_the_check_the_skill_is_written(h):
    write_skill(h.claude / "skills/ship")
    h.configure(autonomy="full")
    spend = lambda _: h.configure(limits={"daily_usd": 0}) or {"new_skills": [creation()]}  # noqa: E731
    h.model.answer("skill_updates", spend)
    dictated(h)
    await h.run_pass("scout")
    assert not h.model.calls("duplicates")
    assert "rotate-keys" in await states(h)


async def test_one_that_was_rejected_does_not_come_back_under_either_name(h):
    await scouted(h, creation())
    await reject(h)
    assert "offered before" in (await scouted(h, creation(steps=["Other words."]))).report[0]
    h.model.answer("duplicates", [{"draft": "renew-secrets", "of": "rotate-keys"}])
    assert "offered before" in (await scouted(h, creation("renew-secrets"))).report[0]
    assert not await listed(h)


async def test_one_that_waits_is_not_filed_twice(h):
    await scouted(h, creation())
    await scouted(h, creation())
    assert [each.id for each in await listed(h)] == [1]


async def test_one_that_was_archived_is_not_made_again(h):
    h.configure(autonomy="full")
    await scouted(h, creation())
    await h.ask(ArchiveSkill(h.scope(), "rotate-keys"))
    await scouted(h, creation())
    assert not await states(h)
