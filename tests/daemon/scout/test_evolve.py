import re

import pytest

from learnctl_learning.scout import clusters
from learnctl_protocol.messages.evolve import Evolve
from tests.support.mock_api import Reply
from tests.support.review import approve, listed, show
from tests.support.sandbox import tree
from tests.support.scout import evolves, group_all, instinct, prompts, verdict
from tests.support.skills import overlay, states, write_skill

pytestmark = pytest.mark.anyio


@pytest.fixture(autouse=True)
def _model(h):
    h.known_project()
    group_all(h.model)
    h.model.answer("skill_updates", evolves)


def learn(h, *confidences, project=None, **fields):
    for number, confidence in enumerate(confidences):
        instinct(h.folder(project or h.project_id), f"i{number}", confidence, **fields)


async def evolve(h, **options):
    (found,) = (await h.ask(Evolve(h.scope(), **options))).projects
    return found


@pytest.mark.parametrize(
    ("confidences", "domain", "kinds"),
    [
        ((0.9,), "git", []),
        ((0.5, 0.5), "git", ["skill"]),
        ((0.9, 0.49), "git", []),
        ((0.7,), "workflow", ["command"]),
        ((0.69,), "workflow", []),
        ((0.9, 0.9), "git", ["skill"]),
        ((0.7, 0.7, 0.85), "git", ["skill", "agent"]),
        ((0.7, 0.7, 0.84), "git", ["skill"]),
    ],
)
async def test_the_thresholds_are_eccs(h, confidences, domain, kinds):
    learn(h, *confidences, domain=domain)
    assert [each.kind for each in (await evolve(h)).candidates] == kinds
    assert not h.model.calls("skill_updates")


async def test_an_instinct_that_waits_for_review_does_not_evolve(h):
    learn(h, 0.9, 0.9, status="pending")
    assert (await evolve(h, generate=True)).instincts == 0
    assert not h.model.calls()


async def test_a_projects_instinct_hides_the_global_one(h):
    learn(h, 0.9, 0.9, project="global")
    learn(h, 0.5)
    (candidate,) = (await evolve(h)).candidates
    assert (candidate.confidence, candidate.scope) == (0.7, "project")


async def test_a_global_instinct_that_a_project_superseded_does_not_evolve_there(h):
    instinct(h.folder("global"), "squash", 0.9)
    instinct(h.folder() / "archive", "squash", 0.9, status="superseded")
    assert (await evolve(h)).instincts == 0


async def test_grouping_is_paid_for_once_until_the_instincts_change(h):
    h.configure(limits={"cooldown_seconds": 60})
    learn(h, 0.6, 0.6)
    await evolve(h)
    assert [run.outcome for run in (await evolve(h, generate=True)).runs] == ["done"]
    assert len(h.model.calls("clusters")) == 1
    learn(h, 0.6, 0.6, 0.6)
    assert (await evolve(h)).runs[0].reason == "cooldown"
    assert len((await evolve(h, force=True)).candidates[0].instincts) == 3


@pytest.mark.parametrize("project", [None, "global"])
async def test_each_kind_lands_where_claude_code_loads_it(h, project):
    learn(h, 0.69, 0.8, 0.8, project=project)
    instinct(h.folder(project or h.project_id), "i1", 0.8, domain="workflow")
    await evolve(h, generate=True)
    assert not await states(h)
    for proposal in await listed(h):
        await approve(h, proposal.id)
    home = h.claude if project else h.project / ".claude"
    for name in ("skills/job/SKILL.md", "commands/job-command.md", "agents/job-agent.md"):
        assert "Do i1." in (home / name).read_text()
    assert h.git("status", "--short") == ""


async def test_an_existing_skill_is_improved_and_not_overwritten(h):
    original = write_skill(h.claude / "skills/job")
    before = tree(original)
    learn(h, 0.6, 0.6)
    verdict(h.model, "extends", "Do i0, then i1.")
    await evolve(h, generate=True)
    assert (await show(h)).reason.splitlines() == [
        "Evolved from:",
        "- i0: when i0 comes up: Do i0.",
        "- i1: when i1 comes up: Do i1.",
        "For this project only.",
    ]
    await approve(h)
    assert "Do i0, then i1." in await overlay(h, "job")
    assert (tree(original), list(await states(h))) == (before, ["job"])


async def test_generating_again_costs_nothing_and_a_grown_group_improves_its_skill(h):
    h.configure(autonomy="full")
    learn(h, 0.6, 0.6)
    await evolve(h, generate=True)
    found = await evolve(h, generate=True)
    assert (found.runs, found.candidates[0].scouted) == ([], True)
    verdict(h.model, "covered")
    assert (await evolve(h, generate=True, again=True)).runs[0].report == ["job needs no change."]
    learn(h, 0.6, 0.6, 0.6)
    verdict(h.model, "extends", "Do i2.")
    await evolve(h, generate=True)
    text = (h.project / ".claude/skills/job/SKILL.md").read_text()
    assert re.findall(r"Do i\d", text) == ["Do i0", "Do i1", "Do i2"]


async def test_a_risk_that_no_instinct_names_waits_at_any_autonomy(h):
    h.configure(autonomy="full")
    learn(h, 0.6, 0.6)
    entry = {"candidate": 1, "name": "job", "description": "Use it.", "steps": ["sudo make"]}
    h.model.answer("skill_updates", {"new_skills": [entry]})
    await evolve(h, generate=True)
    assert "sudo" in (await show(h)).doubt


@pytest.mark.parametrize(
    ("reply", "scouted"),
    [
        ({}, True),
        (Reply(status=500), False),
        ({"new_skills": [{"candidate": 1, "name": "a", "description": "", "steps": []}]}, False),
    ],
)
async def test_a_skip_settles_a_candidate_and_a_failure_does_not(h, reply, scouted):
    learn(h, 0.6, 0.6)
    h.model.answer("skill_updates", reply)
    assert (await evolve(h, generate=True)).candidates[0].scouted == scouted


async def test_a_dry_run_settles_nothing(h):
    h.configure(autonomy="full")
    learn(h, 0.6, 0.6)
    found = await evolve(h, generate=True, dry_run=True)
    assert "+1. when i0 comes up: Do i0." in found.runs[-1].diff
    assert (found.candidates[0].scouted, await states(h)) == (False, {})


async def test_without_a_model_it_previews_by_wording_and_generates_nothing(h):
    h.configure(model={"backend": "none"}, autonomy="full")
    folder = h.folder()
    triggers = (
        "when writing a migration",
        "writing any migration",
        "リリースの前",
        "リリースの後",
        "x",
    )
    for number, trigger in enumerate(triggers):
        instinct(folder, f"i{number}", 0.6, trigger=trigger)
    found = await evolve(h, generate=True)
    assert [[m.id for m in each.instincts] for each in found.candidates] == [
        ["i0", "i1"],
        ["i2", "i3"],
    ]
    assert (found.grouped_by, found.runs[0].reason) == ("wording", "no_backend")
    assert not await states(h)


async def test_many_candidates_go_in_batches_and_the_rest_wait_for_the_next_command(h):
    learn(h, *[0.7] * 22, domain="workflow")
    h.model.answer("clusters", [])
    h.model.answer("skill_updates", {})
    assert (await evolve(h, generate=True)).runs[-1].more
    assert not (await evolve(h, generate=True)).runs[-1].more
    assert [each.count("<candidate>") for each in prompts(h.model)] == [5, 5, 5, 5, 2]


async def test_past_the_limit_the_least_sure_are_left_out(h):
    learn(h, 0.5, *[0.6] * clusters.INSTINCTS_LIMIT)
    assert (await evolve(h)).left_out == 1
    assert "Do i0." not in prompts(h.model, "clusters")[0]


async def test_all_evolves_what_is_global_once(h):
    learn(h, 0.6, 0.6, project="global")
    found = (await h.ask(Evolve(h.scope(all=True), generate=True))).projects
    assert [each.project for each in found] == ["global"]
    assert not (await evolve(h, generate=True)).runs[1:]
    assert len(await listed(h)) == 1
