"""Every way in which the API fails, through the real SDK."""

import socket

import pytest

from learnctl_protocol.messages.status import Status
from tests.support.mock_api import Reply, say, text, thinking
from tests.support.model import fact, prompt_of
from tests.support.sandbox import write
from tests.support.socks import socks_proxy

EMPTY = [text('{"facts": []}')]
CUT = Reply([thinking("Let me see."), text('{"facts": [{"quo')], stop_reason="max_tokens")


@pytest.fixture
def h(h):
    others = ("observe", "scout", "propose", "consolidate", "curate")
    h.configure(passes=dict.fromkeys(others, False), reflect="off")
    h.session().chat("one", "use pnpm here")
    return h


def error(status, message="no", **headers):
    return Reply(status=status, error=("error", message), headers=headers)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (error(401), "auth"),
        (error(403), "auth"),
        (error(400, "Your credit balance is too low"), "quota"),
        (error(400, "prompt is too long"), "too_long"),
        (error(404), "bad_request"),
        (error(429), "rate_limit"),
        (error(500), "unavailable"),
        (error(529), "unavailable"),
        (Reply(EMPTY, stop_reason="refusal"), "invalid_reply"),
        (Reply(EMPTY, stop_reason="schema_enforcement_failed"), "invalid_reply"),
        (Reply(EMPTY, stop_reason="model_context_window_exceeded"), "too_long"),
        (Reply(EMPTY, cut="close"), "unavailable"),
        (Reply(EMPTY, cut="overload"), "unavailable"),
        (say("I found nothing."), "invalid_reply"),
        (say("{}"), "invalid_reply"),
        (say('{"facts": [{"text": 1}]}'), "invalid_reply"),
    ],
)
async def test_a_failure_is_named_is_not_retried_and_loses_no_turn(h, reply, reason):
    h.model.answer("facts", reply, [fact("Use pnpm.", "use pnpm here")])
    failed = await h.run_pass("distill")
    assert (failed.outcome, failed.reason, len(h.model.requests)) == ("failed", reason, 1)
    assert (await h.run_pass("distill")).outcome == "skipped"
    assert (await h.run_pass("distill", force=True)).outcome == "done"
    assert "Use pnpm." in await h.briefing()


async def test_back_off_doubles_and_obeys_retry_after(h):
    h.model.answer("facts", error(500), error(500), error(429, **{"retry-after": "3000"}), [])
    for wait in (120, 240, 3000):
        assert (await h.run_pass("distill")).outcome == "failed"
        h.restart()
        h.clock.advance(wait - 1)
        assert (await h.run_pass("distill")).reason == "cooldown"
        h.clock.advance(1)
    assert (await h.run_pass("distill")).outcome == "done"


async def test_a_bad_key_pauses_the_backend_everywhere_until_the_config_changes(h):
    h.model.answer("facts", error(401, "invalid x-api-key"), [])
    await h.run_pass("distill")
    h.session(other := h.repository("other")).chat("one", "two")
    assert (await h.run_pass("distill", other)).reason == "no_backend"
    assert "invalid x-api-key" in (await h.ask(Status(h.scope()))).problems[0].message
    assert "paused" in (await h.hook(h.session(), "SessionStart"))["systemMessage"]
    h.configure(model={"api_key_file": str(write(h.root / "key", "\ufeffnew-key\r\n"))})
    assert (await h.run_pass("distill")).outcome == "done"
    assert h.model.requests[-1].headers["authorization"] == "Bearer new-key"


async def test_the_key_can_come_from_a_command(h):
    h.configure(model={"api_key_command": "exit 3"})
    assert (await h.run_pass("distill")).detail == "model.api_key_command exited with 3."
    h.configure(model={"api_key_command": "echo from-command"})
    await h.run_pass("distill")
    assert h.model.requests[-1].headers["authorization"] == "Bearer from-command"


async def test_a_missing_key_shows_in_status(h, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert (await h.run_pass("distill")).reason == "no_backend"
    assert "There is no API key" in (await h.ask(Status(h.scope()))).problems[0].message


async def test_a_call_past_its_deadline_is_killed_and_its_reservation_stands(h):
    h.configure(limits={"deep_timeout_seconds": 0.2})
    h.model.answer("facts", Reply(EMPTY, delay=5))
    assert (await h.run_pass("distill")).reason == "timeout"
    assert h.spent().usd > 0.08


async def test_an_api_that_cannot_be_reached_costs_nothing(h):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        h.configure(model={"base_url": f"http://127.0.0.1:{unused.getsockname()[1]}"})
        assert (await h.run_pass("distill")).reason == "unavailable"
    assert h.spent().usd == 0


async def test_a_chunk_is_parked_after_three_invalid_replies_and_blocks_nothing(h):
    h.model.answer("facts", *[say("prose")] * 3, [])
    for _ in range(3):
        assert (await h.run_pass("distill", force=True)).outcome == "failed"
    assert "parked 1 chunk" in (await h.ask(Status(h.scope()))).problems[0].message
    h.session().chat("later", "work")
    await h.run_pass("distill", force=True)
    await h.run_pass("distill", parked=True)
    later, retried = (prompt_of(call.body) for call in h.model.calls()[3:])
    assert ("use pnpm" in later, "use pnpm" in retried) == (False, True)
    assert (await h.ask(Status(h.scope()))).problems == []


@pytest.mark.parametrize("scheme", ["socks5", "socks"])
def test_a_call_goes_through_a_socks_proxy(box, scheme):
    box.configure(passes={"scout": False}, reflect="off")
    box.session().chat("one", "two")
    with socks_proxy(int(box.model.url.rpartition(":")[2])) as (address, asked):
        done = box.json("run-now", "distill", env={"all_proxy": f"{scheme}://{address}"})
    assert (done["runs"][0]["outcome"], len(asked)) == ("done", 1)


@pytest.mark.parametrize("scheme", ["socks5", "socks4", "http"])
def test_a_proxy_that_does_not_work_costs_nothing(box, scheme):
    box.session().chat("one", "two")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        env = {"all_proxy": f"{scheme}://127.0.0.1:{unused.getsockname()[1]}"}
        (run,) = box.json("run-now", "distill", env=env, code=1)["runs"]
    assert (run["reason"], run["usd"], box.model.requests) == ("unavailable", 0, [])


@pytest.mark.parametrize(
    ("name", "effort"), [("claude-sonnet-5-5", "medium"), ("claude-haiku-4-5", None)]
)
async def test_a_model_is_given_room_to_think_and_an_effort_if_it_takes_one(h, name, effort):
    h.configure(model={"deep": name})
    await h.run_pass("distill")
    (request,) = h.model.requests
    assert request.body["max_tokens"] == 16_000
    assert request.body["output_config"].get("effort") == effort


async def test_a_budget_with_no_room_to_think_still_has_the_call_made(h):
    h.configure(limits={"daily_usd": 0.15})
    assert (await h.run_pass("distill")).outcome == "done"
    assert h.model.requests[0].body["max_tokens"] == 8000


async def test_a_cut_reply_is_asked_for_again_with_more_room(h):
    h.model.answer("facts", CUT, [fact("Use pnpm.", "use pnpm here")])
    result = await h.run_pass("distill")
    assert [call.body["max_tokens"] for call in h.model.calls()] == [16_000, 32_000]
    assert (result.outcome, result.tokens) == ("done", 240)
    assert "Use pnpm." in await h.briefing()


async def test_a_chunk_whose_reply_is_still_cut_is_halved_and_loses_no_turn(h):
    h.session().chat(*(f"<{n}> " + "word " * 200 for n in range(40)))
    h.model.answer("facts", lambda prompt: CUT if prompt.count("USER: <") > 25 else [])
    assert (await h.run_pass("distill")).reason == "invalid_reply"
    while (await h.run_pass("distill", force=True)).reason != "nothing_new":
        pass
    read = "".join(prompt_of(call.body) for call in h.model.calls()[2:])
    assert [read.count(f"USER: <{n}>") for n in range(40)] == [1] * 40
    assert (await h.ask(Status(h.scope()))).problems == []


async def test_an_enum_may_come_in_another_letter_case(h):
    h.model.answer("facts", [fact("Use pnpm.", "use pnpm here", relation="New")])
    assert (await h.run_pass("distill")).outcome == "done"
    assert "Use pnpm." in await h.briefing()
