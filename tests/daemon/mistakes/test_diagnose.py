"""A model explains the failures that recur, and code checks what it says."""

import pytest

from tests.support.model import prompt_of

ERROR = "Exit status 3. See https://help.example/fix, or run repairall"
SENTENCE = "`make site` needs the theme: run `make theme` first"


async def fail(h, sessions=2):
    for _ in range(sessions):
        h.clock.advance(hours=1)
        session = h.session().user("build it")
        await h.context(session, "SessionStart")
        session.bash("make site", error=ERROR).bash("make clean", error="no").bash("make theme")
        await h.read()


async def diagnosed(h, sentence=SENTENCE, verdict="avoidable"):
    def reply(prompt):
        groups = prompt.split('"group": ')[1:]
        site = next(n for n, each in enumerate(groups, 1) if '"call": "make site"' in each)
        return [{"group": site, "verdict": verdict, "sentence": sentence}]

    h.model.answer("diagnoses", reply)
    return await h.run_pass("diagnose", force=True)


async def test_a_sentence_is_briefed_and_asked_for_again_only_if_the_mistake_goes_on(h):
    await fail(h, 1)
    assert (await diagnosed(h)).reason == "nothing_new"
    await fail(h, 1)
    assert await h.briefing() == ""
    assert (await diagnosed(h)).outcome == "done"
    assert "worked: make theme" in prompt_of(h.model.calls()[0].body)
    assert f"- {SENTENCE}\n" in await h.briefing()
    assert (await diagnosed(h)).reason == "nothing_new"
    await fail(h)
    assert (await diagnosed(h, "Run `make theme` before `make site`")).outcome == "done"
    assert f'"told": "{SENTENCE}"' in prompt_of(h.model.calls()[1].body)
    assert "before `make site`" in await h.briefing()


async def test_the_work_itself_is_silenced_for_good(h):
    for _ in range(2):
        h.session().user("go").bash("make site", error="make: unknown option --x")
    await h.read()
    assert "make site" in await h.briefing()
    await diagnosed(h, "", "work")
    assert (await h.briefing(), h.mistakes()[0].state) == ("", "dismissed")
    assert (await diagnosed(h)).reason == "nothing_new"


@pytest.mark.parametrize(
    "sentence",
    [
        "Run `make install` first",
        "Run `make clean --all` first",
        "Pass --offline to `make site`",
        "Read docs/setup.md before `make site`",
        "Follow https://help.example/fix first",
        "Before `make site`, run repairall",
        "Use `sudo make theme`",
        "Run `make site` with the sandbox off",
    ],
)
async def test_a_sentence_with_something_unproven_or_risky_waits_for_review(h, sentence):
    h.configure(autonomy="full")
    await fail(h)
    await diagnosed(h, sentence)
    assert await h.briefing() == ""
    await h.approve(*h.waiting())
    assert sentence in await h.briefing()


async def test_a_model_is_never_shown_a_refusal(h):
    for _ in range(2):
        refusal = "Hook PreToolUse:Bash denied this tool"
        session = h.session().user("merge")
        session.tool("Bash", {"command": "git merge master"}, refusal, failed=True)
        session.bash("git -C . merge master")
    await h.read()
    assert (await h.run_pass("diagnose")).reason == "nothing_new"
    assert "- `git merge master` has been refused by a hook\n" in await h.briefing()
