import pytest

from learnctl_learning.excerpts.evidence import Evidence
from learnctl_learning.lessons.lesson import Lesson
from learnctl_state.lessons import lessons
from tests.support import review
from tests.support.cleanup import confirm, contradiction, merge, script, sent
from tests.support.sandbox import tree, write
from tests.support.skills import change


def learn(h, name, text, *, sessions=1, kind="fact", quote="so it is", **fields):
    quotes = [
        Evidence(
            quote=quote, speaker="user", session=f"{name}{n}", uuid=name + str(n), at=h.clock()
        )
        for n in range(sessions)
    ]
    h.cite(name, quotes)
    change(h, lessons.stage, h.project_id, Lesson(name, kind, text, **fields))


async def test_duplicates_merge_with_their_evidence_and_part_again_on_undo(h):
    usual = {"kind": "instinct", "sessions": 2, "confidence": 0.3, "key": "install with pnpm"}
    learn(h, "en", "Use pnpm, not npm.", trigger="when installing", **usual)
    learn(h, "en2", "Use pnpm instead of npm.", trigger="on install", **usual)
    before = tree(h.library)
    script(h.model, merge("pnpm, not", "instead"))

    result = await h.run_pass("consolidate")
    assert (result.report, len(h.lessons())) == (["For review: Merge en2 into en in instincts"], 2)
    await review.approve(h)
    assert list(h.lessons()) == ["en"]
    assert h.lessons()["en"].standing.sightings == 4
    assert "Use pnpm, not npm." in await h.briefing()
    assert (await h.run_pass("consolidate")).reason == "nothing_new"

    await review.undo(h)
    assert tree(h.library) == before
    assert h.lessons()["en"].standing.sightings == 2


async def test_nobody_is_asked_to_review_a_lesson_that_is_only_shorter(h):
    learn(h, "tests", "Run the tests locally, since failing runs cost the team money.")
    learn(h, "docs", "Write the docs in Japanese.")
    script(h.model, merge("Run the tests", text="Run the tests locally; failing runs cost money."))
    await h.run_pass("consolidate")
    assert (h.waiting(), h.model.calls("verdicts")) == ([], [])


async def test_languages_meet_through_the_key(h):
    learn(h, "en", "Write the docs in Japanese.", key="write docs in japanese")
    learn(h, "ja", "ドキュメントは日本語で書く。", key="docs in japanese", stated=True)
    script(h.model, merge("Write the docs", "日本語"))
    await h.run_pass("consolidate")
    await review.approve(h)
    assert [(name, each.lesson.stated) for name, each in h.lessons().items()] == [("en", True)]


async def test_a_reworded_survivor_keeps_its_trigger_and_is_not_asked_about_again(h):
    learn(h, "a", "Run `make gen`.", kind="instinct", trigger="before tests")
    learn(h, "b", "Run `make db`.", kind="instinct", trigger="before tests")
    script(h.model, merge("gen", "make db", text="before tests → Run `make gen`, `make db`."))
    await h.run_pass("consolidate")
    await review.approve(h)
    assert h.lessons()["a"].lesson.line == "before tests: Run `make gen`, `make db`."
    assert (await h.run_pass("consolidate")).reason == "nothing_new"


@pytest.mark.parametrize("other", ["Use npm, not pnpm.", "Use pnpm, not npm. Commit the lockfile."])
async def test_a_shared_key_does_not_excuse_a_loss(h, other):
    learn(h, "a", "Use pnpm, not npm.", key="use pnpm not npm")
    learn(h, "b", other, key="use pnpm not npm")
    script(h.model, merge("Use pnpm, not npm.", other))
    assert (await h.run_pass("consolidate")).reason == "invalid_reply"
    assert len(h.lessons()) == 2


async def test_a_contradiction_waits_and_then_supersedes(h):
    learn(h, "old", "Verify on staging.")
    learn(h, "new", "Never verify on staging.")
    script(h.model, contradiction("Never", "Verify on staging."))
    await h.run_pass("consolidate")
    assert len(h.lessons()) == 2
    await review.approve(h)
    assert list(h.lessons()) == ["new"]
    assert h.lessons(retired=True)["old"].lesson.superseded_by == "new"


async def test_what_has_lapsed_is_archived_without_a_model(h):
    h.configure(model={"backend": "none"})
    learn(h, "port", "The database is on port 5433.", expires=True)
    learn(h, "faded", "Sort imports.", kind="instinct", confidence=0.3)
    learn(h, "said", "Be brief.", kind="instinct", stated=True)
    learn(h, "said-2", "Be brief.", kind="instinct")
    learn(h, "twice", "Do not stash.", kind="instinct", sessions=2)
    learn(h, "approved", "Sign the tag.", kind="instinct", approved=True)
    marked = h.folder() / "facts/marked.md"
    write(marked, "---\nstatus: superseded\n---\nUse yarn.\n")
    for week in range(12):
        h.clock.advance(days=7)
        h.session().chat(f"work of week {week}")
        await h.read()
    await h.chores()
    await h.run_pass("consolidate")
    assert set(h.lessons()) == {"said", "twice", "approved"}
    assert len(list((marked.parents[1] / "archive").rglob("*.md"))) == 4

    await review.undo(h)
    await h.run_pass("consolidate")
    assert "port" in h.lessons()


@pytest.mark.parametrize(("same", "text"), [(True, "on 2026-05-31"), (False, "yesterday")])
async def test_a_relative_date_counts_from_when_it_was_said(h, same, text):
    learn(h, "a", "Staging closed yesterday.", quote="it closed yesterday", created="2026-06-09")
    h.clock.advance(days=10)
    confirm(h.model, same)
    await h.run_pass("consolidate")
    assert h.lessons()["a"].lesson.text == "Staging closed yesterday."
    if same:
        await review.approve(h)
    assert h.lessons()["a"].lesson.text == f"Staging closed {text}."
    assert (await h.run_pass("consolidate")).reason == "nothing_new"


async def test_pending_lessons_are_not_shown_and_one_edited_meanwhile_is_left_alone(h):
    learn(h, "a", "Run the tests.")
    learn(h, "b", "Run tests.")
    learn(h, "c", "Fetch the installer.", status="pending")
    path = h.lessons()["b"].path
    script(
        h.model, merge("Run the", "Run tests"), meanwhile=lambda: write(path, "Run tests twice.")
    )
    assert (await h.run_pass("consolidate")).operations == []
    assert "installer" not in sent(h.model)


async def test_a_backlog_gets_three_runs_a_day(h):
    h.configure(schedule="auto", passes=dict.fromkeys(("distill", "observe", "propose"), False))
    h.known_project()
    for number in range(30):
        learn(h, f"n{number}", f"Fact {number}." + " word" * 1400)
    for _ in range(6):
        h.clock.advance(minutes=5)
        await h.tick()
    assert len(h.model.calls("merges")) == 3
