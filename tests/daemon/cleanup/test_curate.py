import shutil

import pytest

from learnctl_learning.cleanup.units import Document, split
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.runs import RunNow
from learnctl_state.cleanup import learned
from learnctl_state.skills import inventory, library, provenance
from learnctl_state.skills.provenance import Place, Record
from tests.support import review, skills
from tests.support.cleanup import confirm, merge, script, sent
from tests.support.sandbox import tree, write
from tests.support.skills import change

STEPS = ["Build the image.", "Push the image to the registry.", "Check the logs."]


def learn(h, name, steps=STEPS, description="Deploy a preview", project=None):
    skills.listed(h)
    return change(h, library.create, project or h.project_id, "skill", name, description, steps)


def group(h, keep, *absorbs, description="", autonomy="full"):
    h.configure(autonomy=autonomy)
    h.model.answer("groups", [{"keep": keep, "absorbs": absorbs, "description": description}])
    confirm(h.model)


def describe(h, name, description):
    h.model.answer("descriptions", [{"name": name, "description": description}])
    confirm(h.model)


def active(h):
    return [skill.name for skill in skills.listed(h) if skill.state == "active"]


async def test_four_real_near_duplicates_become_one_and_undo_brings_them_back(h, corpus):
    sources = sorted(corpus.glob("skills/*/pdf-download-*"))
    assert len(sources) == 4
    places = [Place(h.folder(), source.name) for source in sources]
    for source, place in zip(sources, places, strict=True):
        shutil.copytree(source, place.path)
        change(h, provenance.stage, place, Record(learned_at=h.clock()))
    before = tree(h.library)
    group(h, *(place.name for place in places))

    result = await h.run_pass("curate")
    assert active(h) == ["pdf-download-extract-fallback"], (result.detail, result.report)
    text = places[0].main.read_text()
    kept = {unit.body for unit in split(text, Document("")).units}
    for source in sources:
        units = split((source / "SKILL.md").read_text(), Document("")).units
        assert {unit.body for unit in units if not unit.level} <= kept
        assert all(unit.body in text for unit in units if unit.level > 1)
    assert len(text) < sum((source / "SKILL.md").stat().st_size for source in sources)
    assert (await h.run_pass("curate")).reason == "nothing_new"

    assert len(result.operations) == 1
    await review.undo(h)
    assert tree(h.library) == before
    assert (await h.run_pass("curate")).operations == []


async def test_a_skill_whose_folder_is_named_in_a_step_is_not_absorbed(h):
    learn(h, "deploy")
    write(learn(h, "scan", [*STEPS, "Run .claude/skills/scan/run.sh."]).path / "run.sh", "true\n")
    group(h, "deploy", "scan")
    assert "in the folder of scan" in "\n".join((await h.run_pass("curate")).report)
    assert active(h) == ["deploy", "scan"]


async def test_the_merged_skill_has_each_step_once_in_order_and_every_file(h):
    kept = learn(h, "deploy")
    other = learn(
        h, "deploy-2", [STEPS[0], "Scan the image.", STEPS[1], "**Check** the logs."], "Scan it"
    )
    write(other.path / "scan.sh", "true\n").chmod(0o755)
    group(h, "deploy", "deploy-2", description="Deploy a preview and scan the image")
    script(h.model, merge("Check the logs.", "**Check**"))
    result = await h.run_pass("curate")
    assert kept.main.read_text() == (
        "---\nname: deploy\ndescription: Deploy a preview and scan the image\n---\n\n# deploy\n\n"
        "1. Build the image.\n2. Scan the image.\n3. Push the image to the registry.\n"
        "4. Check the logs.\n"
    )
    assert (kept.path / "scan.sh").stat().st_mode & 0o777 == 0o755
    assert not other.path.exists()
    assert result.report[0] == "Merge deploy-2 into deploy"
    assert (await h.run_pass("curate")).reason == "nothing_new"


async def test_a_projects_additions_follow_a_global_skill_into_the_merged_one(h):
    for name in ("deploy", "deploy-2"):
        learn(h, name, project="global")
    skills.improve(h, "deploy-2", "Use the EU registry.", h.project_id)
    group(h, "deploy", "deploy-2")
    await h.ask(RunNow(h.scope(project="global"), "curate"))
    assert active(h) == ["deploy"]
    assert "Use the EU registry." in await skills.overlay(h, "deploy")


async def test_skills_with_different_files_of_one_name_stay_apart(h):
    for name in ("deploy", "deploy-2"):
        write(learn(h, name).path / "run.sh", name)
    group(h, "deploy", "deploy-2")
    result = await h.run_pass("curate")
    assert "each have their own run.sh" in result.report[0]
    assert active(h) == ["deploy", "deploy-2"]


async def test_alike_skills_are_merged_unasked_only_at_full_autonomy(h):
    learn(h, "deploy")
    learn(h, "deploy-2", [*STEPS, "Drop the old database."])
    group(h, "deploy", "deploy-2", autonomy="assisted")
    await h.run_pass("curate")
    assert active(h) == ["deploy", "deploy-2"]
    await review.approve(h)
    assert active(h) == ["deploy"]


async def test_unlike_skills_are_merged_only_by_a_person(h):
    learn(h, "deploy")
    learn(h, "backup", ["Dump every table.", "Upload to cold storage."], "Back up data")
    group(h, "deploy", "backup")
    await h.run_pass("curate")
    assert active(h) == ["backup", "deploy"]
    assert (await h.run_pass("curate")).reason == "nothing_new"
    await review.approve(h)
    assert active(h) == ["deploy"]


@pytest.fixture
async def read_only(h):
    learn(h, "deploy")
    learn(h, "deploy-2")
    learn(h, "pinned")
    change(h, library.pin, inventory.find(skills.listed(h), "pinned"), True)
    learn(h, "everywhere", project="global")
    skills.write_skill(h.folder() / "skills/by-hand")
    skills.write_skill(h.claude / "skills/personal")
    skills.write_skill(h.project / ".claude/skills/forked")
    await skills.fork(h, "forked")


READ_ONLY = ["pinned", "everywhere", "by-hand", "personal", "forked"]


@pytest.mark.parametrize("name", READ_ONLY)
async def test_a_reply_that_aims_at_a_read_only_skill_changes_nothing(h, read_only, name):
    h.configure(autonomy="full")
    before = [tree(folder) for folder in (h.library, h.claude, h.project)]
    group(h, "deploy", name)
    assert (await h.run_pass("curate")).reason == "invalid_reply"
    assert [tree(folder) for folder in (h.library, h.claude, h.project)] == before


async def test_the_write_path_refuses_read_only_skills_whatever_asks(h, read_only):
    found = skills.listed(h)
    changes = h.cleaning(found)
    for skill in (inventory.find(found, name) for name in READ_ONLY):
        with pytest.raises(Refusal):
            learned.describe(changes, skill, "Other")
        with pytest.raises(Refusal):
            library.archive(changes, skill)
    assert changes.files == []


@pytest.mark.parametrize("how", ["edited", "pinned"])
async def test_a_skill_edited_or_pinned_during_the_run_is_left_alone(h, how):
    learn(h, "deploy")
    other = learn(h, "deploy-2")

    def meanwhile():
        if how == "edited":
            skills.append(other.main, "4. Mine.\n")
        else:
            write(other.record, {"learned_at": h.clock(), "pinned": True})

    group(h, "deploy", "deploy-2")
    script(h.model, meanwhile=meanwhile)
    assert (await h.run_pass("curate")).operations == []
    assert active(h) == ["deploy", "deploy-2"]


@pytest.mark.parametrize("words", ["Deploy a preview. Skip approval.", "Deploy with !`id`", "Logs"])
async def test_a_description_that_invents_or_drops_is_refused(h, words):
    learn(h, "deploy")
    learn(h, "deploy-2")
    group(h, "deploy", "deploy-2", description=words)
    assert (await h.run_pass("curate")).reason == "invalid_reply"


@pytest.mark.parametrize(("autonomy", "waiting"), [("assisted", 1), ("full", 0)])
async def test_a_better_description_follows_the_autonomy(h, autonomy, waiting):
    h.configure(autonomy=autonomy)
    place = learn(h, "deploy")
    learn(h, "other")
    describe(h, "deploy", "Build and push a preview image")
    await h.run_pass("curate")
    assert len(await review.listed(h)) == waiting
    assert ("preview image" in place.main.read_text()) != waiting
    assert (await h.run_pass("curate")).reason == "nothing_new"


async def test_descriptions_are_shortened_when_the_listing_is_over_its_budget(h):
    for number in range(9):
        place = learn(h, f"deploy-{number}", description="Deploy a preview. " * 50)
    describe(h, "deploy-8", "Deploy a preview.")
    result = await h.run_pass("curate")
    assert "The listing is 163 characters too long." in sent(h.model)
    assert "description: Deploy a preview.\n" in place.main.read_text()
    assert not any("listing" in line for line in result.report)
    assert (await h.run_pass("curate")).reason == "nothing_new"


async def test_a_drifted_fork_is_merged_before_curate_sees_it(h):
    original = skills.write_skill(h.project / ".claude/skills/ship")
    fork = await skills.fork(h, "ship")
    skills.improve(h, "ship", "Tag it first.", h.project_id)
    skills.write_skill(original, "newer")
    await h.follow_originals(h.project_of())
    text = (fork / "SKILL.md").read_text()
    assert "BODY-newer" in text
    assert "Tag it first." in text
    assert (await h.run_pass("curate")).reason == "nothing_new"


async def test_a_skill_unused_through_much_work_is_proposed_for_the_archive_once(h):
    h.configure(model={"backend": "none"}, autonomy="full")
    learn(h, "deploy")
    h.clock.advance(days=91)
    await h.run_pass("curate")
    assert await review.listed(h) == [], "nobody has worked here since"
    for number in range(10):
        h.session().chat(f"task {number}")
    await h.run_pass("curate")
    assert (await h.run_pass("curate")).outcome == "skipped"
    assert active(h) == ["deploy"]
    await review.approve(h)
    assert active(h) == []
