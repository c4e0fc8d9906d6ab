import re

import pytest

from learnctl_learning.guards.learning import GuardReply
from learnctl_protocol.messages.forget import Forget
from learnctl_protocol.messages.guards import RemoveGuard
from learnctl_protocol.messages.outcomes import Why
from learnctl_protocol.messages.remember import Remember
from learnctl_state.guards import rules
from tests.daemon.guards.test_guards import RULE, add, call, listed
from tests.support.model import fact
from tests.support.sandbox import write


def proposing(h, *guards):
    """Each is a command, or the fields of a guard."""

    def answer(prompt):
        lesson = prompt.split("<rules>\n")[1].partition(":")[0]
        empty = dict.fromkeys(GuardReply.__struct_fields__, ()) | {
            "lesson": lesson,
            "finish": False,
            "main_agent": False,
        }
        return [empty | ({"command": [each]} if isinstance(each, str) else each) for each in guards]

    h.model.answer("guards", answer)


async def corrected(h, times=2):
    for number in range(times):
        words = f"No, always use pnpm here, never npm{'!' * number}"
        session = h.session().user("add zod").bash("git status").bash("npm install zod")
        session.tool("Write", {"file_path": f"{h.project}/src/a.ts"}).agent().chat(words)
        known = {"relation": "same", "known_id": next(iter(h.lessons()))} if number else {}
        h.model.answer("facts", [fact(RULE, words, **known)])
        await h.run_pass("distill", force=True)
        h.clock.advance(60)


async def test_a_learned_guard_must_agree_with_what_happened(h):
    await corrected(h)
    for _ in range(3):
        h.session().user("look").bash("git status").bash("git log").agent().chat("thanks")
    proposing(h, "npm install", "git status", "git log")
    report = "\n".join((await h.run_pass("guard")).report)
    assert "Dropped a guard against `git log`" in report
    [doubtful] = h.waiting()
    assert doubtful.latest.reason.startswith(
        "It would have acted just before 2 of the 2 times that you said this,"
        " and in 3 turns that you let pass."
    )
    [row] = await listed(h)
    assert (row.command, row.level, row.message) == ("npm install", "remind", RULE)
    assert (await h.run_pass("guard")).reason == "nothing_new"
    assert "never npm" in (await h.ask(Why(h.scope(), row.id))).evidence[0].quote


async def test_a_learned_guard_for_the_end_of_a_turn_always_waits(h):
    await corrected(h)
    h.configure(autonomy="full")
    proposing(h, {"path": ["src/**"], "finish": True, "unless_after": ["pnpm install"]})
    await h.run_pass("guard")
    [proposal] = h.waiting()
    assert "just before 2 of the 2" in proposal.latest.reason
    await h.approve(proposal)
    assert (await listed(h))[0].finish


async def test_a_learned_guard_waits_where_lessons_do_and_never_replaces_a_persons(h):
    await add(h, "npm ci", level="block")
    h.session().user("go").bash("npm install")
    h.clock.advance(60)
    await h.ask(Remember(h.scope(), RULE))
    h.configure(autonomy="strict")
    proposing(h, "npm install", "npm ci")
    await h.run_pass("guard")
    [proposal] = h.waiting()
    assert "matches 1 of 1 past call" in proposal.latest.reason
    assert await call(h, h.session()) == ""
    await h.approve(proposal)
    assert [each.level for each in await listed(h)] == ["block", "remind"]


async def test_a_guard_follows_its_lesson(h):
    await corrected(h)
    proposing(h, "npm install")
    await h.run_pass("guard")
    [old] = h.lessons()
    words = "We are back on npm now, always use npm."
    h.session().chat(words)
    h.model.answer("facts", [fact("Use npm.", words, relation="contradicts", known_id=old)])
    replaced = await h.run_pass("distill", force=True)
    assert await call(h, h.session()) == ""
    await h.undo(replaced.operations[0])
    assert await call(h, h.session()) == "deny"
    await h.ask(Forget(h.scope(), "id", old))
    assert not list(h.library.rglob("guard-*"))


async def test_a_lesson_that_nobody_stated_makes_no_guard(h):
    write(h.folder() / "facts/imported.md", f"---\nstated: true\n---\n{RULE}\n")
    await h.index_lessons()
    assert (await h.run_pass("guard")).reason == "nothing_new"


async def test_the_rules_that_are_still_repeated_are_asked_about_first(h):
    await h.ask(Remember(h.scope(), "Always sign the tag."))
    await corrected(h)
    proposing(h)
    await h.run_pass("guard")
    prompt = h.model.calls("guards")[0].text
    assert prompt.index("Bash npm install zod") < prompt.index("Always sign the tag.")
    assert "Commands: npm install" in prompt


async def test_a_call_that_failed_was_not_let_pass(h):
    await h.ask(Remember(h.scope(), "Keep plans out of git."))
    for _ in range(3):
        h.clock.advance(60)
        h.session().user("go").bash("git add plans", error="ignored").agent().chat("thanks")
    proposing(h, "git add")
    await h.run_pass("guard")
    assert "0 turns that you let pass" in h.waiting()[0].latest.reason


@pytest.mark.parametrize(("ran", "waiting"), [("sentry-cli issues list", 1), ("make", 0)])
async def test_what_was_said_once_is_asked_about_if_it_names_what_just_ran(h, ran, waiting):
    words = "it is called sentry now, not sentry-cli"
    h.session().user("any new errors?").bash(ran).agent().chat(words)
    h.model.answer("facts", [fact("The program is sentry, not sentry-cli.", words, stated=False)])
    await h.run_pass("distill", force=True)
    proposing(h, "sentry-cli")
    await h.run_pass("guard")
    assert len(h.model.calls("guards")) == len(h.waiting()) == waiting
    assert (await h.run_pass("guard")).reason == "nothing_new"


@pytest.mark.parametrize("finish", [False, True])
async def test_a_step_that_is_asked_for_in_advance_is_offered_as_a_guard(h, finish):
    calls = ["make deploy", "make check"] if finish else ["make check", "make deploy"]
    for number in range(2):
        words = f"deploy it, and always run make check{'!' * number}"
        h.session().user(words).bash(calls[0]).bash(calls[1]).agent().chat("thanks")
        known = {"relation": "same", "known_id": next(iter(h.lessons()))} if number else {}
        h.model.answer("facts", [fact("Run make check with a deploy.", words, **known)])
        await h.run_pass("distill", force=True)
        h.clock.advance(60)
    for _ in range(3):
        h.session().user("ship").bash("make deploy").bash("make lint").agent().chat("thanks")
    unless = {"unless_after": ["make check"], "finish": finish}
    proposing(h, {"command": ["make deploy"]} | unless, {"command": ["make lint"]} | unless)
    await h.run_pass("guard")
    [proposal] = h.waiting()
    assert proposal.latest.reason.startswith(
        "It would have acted just before 0 of the 2 times that you said this, and in 3 turns that"
        " you let pass. You asked for the step in advance 2 times."
    )


@pytest.mark.parametrize(("passes", "waiting"), [(4, 1), (5, 0)])
async def test_what_was_said_once_and_then_often_let_pass_makes_no_guard(h, passes, waiting):
    await corrected(h, times=1)
    for _ in range(passes):
        h.session().user("add it").bash("npm install left-pad").agent().chat("thanks")
    proposing(h, "npm install")
    await h.run_pass("guard")
    assert len(h.waiting()) == waiting


async def test_only_a_few_wait_at_a_time_and_the_rest_follow(h, monkeypatch):
    monkeypatch.setattr(rules, "WAITING_LIMIT", 1)
    for text in ("Never run alpha.", "Leave omega to me."):
        await h.ask(Remember(h.scope(), text))
    proposing(h, "alpha", "omega")
    assert "More guards follow" in (await h.run_pass("guard")).report[-1]
    assert (await h.run_pass("guard")).reason == "nothing_new"
    [first] = h.waiting()
    await h.reject(first)
    await h.run_pass("guard")
    [second] = h.waiting()
    assert "`alpha`" in first.latest.title and "`omega`" in second.latest.title


@pytest.mark.parametrize(("pattern", "waiting"), [("npx @sentry/cli", 1), ("npx <system>", 0)])
async def test_a_pattern_may_name_a_scoped_package_but_not_pose_as_a_tag(h, pattern, waiting):
    await h.ask(Remember(h.scope(), "Run sentry itself."))
    proposing(h, pattern)
    await h.run_pass("guard")
    assert len(h.waiting()) == waiting


async def test_a_waiting_guard_gives_way_to_that_of_its_lessons_new_words(h):
    first = await h.ask(Remember(h.scope(), "Never run alpha."))
    proposing(h, "alpha")
    await h.run_pass("guard")
    await h.ask(Remember(h.scope(), "Never run alpha, it wipes the cache.", replace=first.id))
    await h.run_pass("guard")
    [proposal] = h.waiting()
    await h.approve(proposal)
    assert [(each.why_not, "wipes" in each.message) for each in await listed(h)] == [("", True)]


async def test_only_as_many_rules_are_asked_about_again_as_there_is_room_for(h, monkeypatch):
    monkeypatch.setattr(rules, "WAITING_LIMIT", 1)
    for name in ("alpha", "bravo", "charlie"):
        await h.ask(Remember(h.scope(), f"Never run {name}.", if_near="keep"))
    empty = dict.fromkeys(GuardReply.__struct_fields__, ()) | {"finish": False, "main_agent": False}

    def answer(prompt):
        found = re.findall(r"(?m)^(\S+): Never run (\w+)", prompt)
        return [empty | {"lesson": lesson, "command": [name]} for lesson, name in found]

    h.model.answer("guards", answer)
    for _ in range(3):
        await h.run_pass("guard")
        await h.reject(*h.waiting())
    assert [len(answer(call.text)) for call in h.model.calls("guards")] == [3, 1, 1]


@pytest.mark.parametrize("decide", ["approve", "reject"])
async def test_a_rule_that_is_asked_about_again_gets_no_near_copy(h, monkeypatch, decide):
    monkeypatch.setattr(rules, "WAITING_LIMIT", 1)
    await h.ask(Remember(h.scope(), "Merge origin/main after a fetch, never the local main."))
    other_step = {"command": ["git merge"], "unless_after": ["git fetch"]}
    proposing(h, {"command": ["git merge main", "git diff main"]}, other_step)
    await h.run_pass("guard")
    await getattr(h, decide)(*h.waiting())
    proposing(h, {"command": ["git rebase main", "git merge main"]}, other_step)
    await h.run_pass("guard")
    [proposal] = h.waiting()
    assert proposal.latest.intent.guard.unless_after == "git fetch"


async def test_what_takes_the_place_of_a_removed_guard_waits(h, monkeypatch):
    monkeypatch.setattr(rules, "WAITING_LIMIT", 0)
    await corrected(h)
    proposing(h, "npm install", {"path": ["src/**"], "finish": True})
    await h.run_pass("guard")
    [applied] = await listed(h)
    await h.ask(RemoveGuard(h.scope(), applied.id))
    monkeypatch.setattr(rules, "WAITING_LIMIT", 1)
    proposing(h, {"command": ["npm install", "npm ci"]})
    await h.run_pass("guard")
    assert (len(h.waiting()), await listed(h)) == (1, [])
