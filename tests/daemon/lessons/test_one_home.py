"""One rule is told once, and two that disagree are never told as if both were sure."""

import pytest

from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.forget import Forget
from learnctl_protocol.messages.lessons import Briefing, Lessons
from learnctl_protocol.messages.outcomes import Why
from learnctl_protocol.messages.remember import Remember
from learnctl_protocol.messages.review import ReviewReject
from tests.support.sandbox import write

TOKYO = "本番のデータベースは東京リージョンにある"
OSAKA = TOKYO.replace("東京", "大阪")
ALIKE = [
    "When you write a commit message, always mention the Jira ticket number.",
    "When you write a commit message, always sign off with the gpg key.",
]


async def remember(h, text, project=None, **options):
    h.clock.advance(days=1)
    return await h.ask(Remember(h.scope(project=project), text, **options))


async def told(h, cwd=None):
    return [line[2:] for line in (await h.briefing(cwd)).splitlines() if line.startswith("- ")]


async def test_a_copy_is_not_kept_and_a_reversal_replaces(h):
    first = await remember(h, "Use pnpm, not npm.")
    assert (await remember(h, "use pnpm, not npm")).id == first.id
    assert (await remember(h, "Use npm, not pnpm.")).replaced == [first.id]
    assert await told(h) == ["Use npm, not pnpm."]
    await h.undo()
    assert await told(h) == ["Use pnpm, not npm."]


async def test_going_back_to_a_rule_replaces_its_reversal(h):
    for text in ("Use pnpm, not npm.", "Use npm, not pnpm.", "Use pnpm, not npm."):
        await remember(h, text)
    assert await told(h) == ["Use pnpm, not npm."]


async def test_a_project_reverses_a_global_rule_for_itself_alone(h):
    await remember(h, "Use pnpm, not npm.", "global")
    await remember(h, "Use npm, not pnpm.")
    assert await told(h) == ["Use npm, not pnpm."]
    assert await told(h, h.repository("other")) == ["Use pnpm, not npm."]


@pytest.mark.parametrize("homes", [("global", None), (None, "global")])
async def test_rules_that_only_begin_alike_get_ids_of_their_own(h, homes):
    ids = {(await remember(h, text, home)).id for text, home in zip(ALIKE, homes, strict=True)}
    assert (len(ids), sorted(await told(h))) == (2, ALIKE)


async def test_a_reversal_that_begins_like_the_global_rule_is_kept(h):
    rule = "When you install a dependency in a repository of ours, use {}, not {}."
    await remember(h, rule.format("pnpm", "npm"), "global")
    await remember(h, rule.format("npm", "pnpm"))
    assert await told(h) == [rule.format("npm", "pnpm")]


async def two_with_one_id(h):
    own = await remember(h, ALIKE[1])
    write(h.library / f"global/facts/{own.id}.md", f"---\nstated: true\n---\n{ALIKE[0]}\n")
    await h.index_lessons()
    return own


@pytest.mark.parametrize("words", [("always", "never"), ("Jira", "Linear")])
async def test_replacing_a_global_fact_spares_the_projects_that_has_its_id(h, words):
    await two_with_one_id(h)
    await remember(h, new := ALIKE[0].replace(*words))
    for question in h.waiting():
        await h.approve(question)
    assert set(await told(h)) == {ALIKE[1], new}


async def test_a_stored_fact_hides_no_global_one_that_only_has_its_id(h):
    own = await two_with_one_id(h)
    assert sorted(await told(h)) == ALIKE
    asked = await h.hook(h.session(), "UserPromptSubmit", prompt=ALIKE[0])
    assert f"learnctl forget {own.id} --project global)" in asked["systemMessage"]


@pytest.mark.parametrize("approved", [True, False])
async def test_what_may_contradict_is_dated_until_the_person_settles_it(h, approved):
    old = await remember(h, TOKYO)
    assert old.id == TOKYO
    assert TOKYO in (await remember(h, OSAKA)).message
    assert await told(h) == [
        f"{OSAKA} (said on 2026-06-03)",
        f"{TOKYO} (said on 2026-06-02; a later note may replace it)",
    ]
    assert old.id in {each.may_contradict for each in (await h.ask(Lessons(h.scope()))).lessons}
    [question] = h.waiting()
    await (h.approve(question) if approved else h.ask(ReviewReject(h.scope(), str(question.id))))
    assert await told(h) == ([OSAKA] if approved else [TOKYO])


async def test_the_person_can_say_that_both_hold(h):
    await remember(h, TOKYO)
    await remember(h, OSAKA)
    await remember(h, OSAKA, if_near="keep")
    assert (await told(h), h.waiting()) == ([OSAKA, TOKYO], [])


async def test_a_package_name_reaches_the_agent_as_it_was_typed(h):
    await remember(h, "Import from @acme/pkg, never by path")
    assert await told(h) == ["Import from @acme/pkg, never by path"]


async def test_asking_first_stores_nothing_and_a_lesson_can_be_replaced_by_its_words(h):
    await remember(h, TOKYO)
    asked = await remember(h, OSAKA, if_near="ask")
    assert (asked.id, [each.text for each in asked.near], len(h.lessons())) == ("", [TOKYO], 1)
    await remember(h, "DB は AWS にある", replace="東京")
    assert await told(h) == ["DB は AWS にある"]


async def test_what_the_session_reads_anyway_is_not_briefed(h):
    await remember(h, "Save plans in docs/plans")
    tree = h.worktree()
    write(h.project / ".claude/rules/a.md", "---\npaths: [a/**]\n---\nSave plans in docs/plans\n")
    assert await told(h) == ["Save plans in docs/plans"]
    write(h.project / "CLAUDE.md", "# Rules\n- Be brief. Always save plans in `docs/plans/`.\n")
    assert await told(h) == []
    assert (await h.ask(Briefing(h.scope()))).left_out[0].why == "CLAUDE.md says it"
    assert await h.context(h.session(), "UserPromptSubmit", prompt="save the plans in docs") == ""
    assert await told(h, tree) == ["Save plans in docs/plans"]


async def test_many_narrow_instincts_are_left_to_recall(h):
    instinct = '---\ntrigger: "{}"\nconfidence: 0.9\n---\n{}\n'
    for name, action in (("one", "Start with a verb."), ("two", "Start it with a plain verb.")):
        text = instinct.format("when writing a commit message", action)
        write(h.folder() / f"instincts/{name}.md", text)
    for number in range(12):
        text = instinct.format(f"when calibrating sensor{number}", f"Warm up coil{number} first.")
        write(h.folder() / f"instincts/sensor{number}.md", text)
    await h.index_lessons()
    assert [line[:36] for line in await told(h)] == ["when writing a commit message: Start"]
    assert "coil7" in await h.context(h.session(), "UserPromptSubmit", prompt="calibrate sensor7")


async def test_a_request_that_no_hook_heard_is_stored_once_when_it_is_read(h):
    h.clock.advance(-60)
    h.session().chat("remember: this was said before learnctl came")
    h.clock.advance(120)
    heard = h.session()
    await h.hook(heard, "UserPromptSubmit", prompt="remember: this was undone")
    await h.undo()
    heard.chat("remember: this was undone")
    h.session().chat("remember that we deploy only on Tuesdays")
    await h.read()
    assert await told(h) == ["we deploy only on Tuesdays"]
    await h.chores()
    assert len(h.lessons()) == 1


async def test_why_and_forget_take_words_and_drafts(h):
    await remember(h, TOKYO)
    await remember(h, "ステージングのリージョンは小さい")
    assert (await h.ask(Why(h.scope(), "東京"))).text == TOKYO
    with pytest.raises(Refusal, match="2 lessons have those words"):
        await h.ask(Forget(h.scope(), "id", "リージョン"))
    draft = "---\ntype: learning\nstatus: draft\n---\n# Warm caches\n## Lesson\nWarm them first.\n"
    path = write(h.folder() / "drafts/warm-caches-123456.md", draft)
    assert (await h.ask(Why(h.scope(), "warm-caches"))).kind == "draft"
    await h.ask(Forget(h.scope(), "id", path.stem))
    assert not path.exists()
