"""What the person sees of learnctl at work."""

import pytest

from learnctl_protocol.messages.forget import Forget
from learnctl_protocol.messages.lessons import Told
from learnctl_protocol.messages.remember import Remember

RULE = "Run the database migrations before deploying to staging."
PROMPT = "deploy the new database migrations to staging"
MISSING = "bash: line 1: pytest: command not found"


async def seen(h, session, event="SessionStart", **fields):
    return (await h.hook(session, event, **fields)).get("systemMessage", "")


async def fail_twice(h):
    for _ in range(2):
        h.session().user("test it").bash("pytest", error=MISSING).bash("uv run pytest")
    await h.read()


async def test_a_new_mistake_is_announced_once(h):
    await fail_twice(h)
    assert (await seen(h, h.session())).startswith("learnctl: now warns of 1 mistake: “`pytest`")
    assert await seen(h, h.session()) == ""


async def test_a_hint_after_a_failure_is_shown_with_its_id(h):
    await fail_twice(h)
    call = {"tool_name": "Bash", "tool_input": {"command": "pytest"}}
    line = await seen(h, h.session(), "PostToolUseFailure", error=MISSING, **call)
    assert "a known mistake (learnctl why fix-" in line


async def test_a_recalled_lesson_is_shown_with_the_command_that_ends_it(h):
    stored = await h.ask(Remember(h.scope(), RULE))
    line = await seen(h, h.session(), "UserPromptSubmit", prompt=PROMPT)
    assert line == f"learnctl: recalled “{RULE}” (to end it: learnctl forget {stored.id})"
    await h.ask(Forget(h.scope(), "id", stored.id))
    assert await seen(h, h.session(), "UserPromptSubmit", prompt=PROMPT) == ""


async def test_all_that_a_session_was_told_can_be_listed(h):
    await fail_twice(h)
    await h.hook(session := h.session(), "SessionStart")
    h.clock.advance(60)
    await h.ask(Remember(h.scope(), RULE))
    await h.hook(session, "UserPromptSubmit", prompt=PROMPT)
    view = await h.ask(Told(h.scope()))
    assert view.session == session.id
    assert [(line.channel, line.kind) for line in view.told] == [
        ("briefing", "mistake"),
        ("prompt", "lesson"),
    ]
    assert ("pytest" in view.told[0].text, view.told[1].text) == (True, RULE)
    assert (await h.ask(Told(h.scope(), "another"))).told == []


@pytest.mark.parametrize(
    "opening",
    [
        "remember everywhere: ",
        "Remember for all projects: ",
        "全プロジェクトで覚えて：",
        "どのプロジェクトでも覚えといて。",
    ],
)
async def test_a_prompt_can_ask_for_all_projects(h, opening):
    assert "everywhere" in await seen(h, h.session(), "UserPromptSubmit", prompt=opening + RULE)
    assert f"- {RULE}" in await h.briefing(h.repository("other"))
