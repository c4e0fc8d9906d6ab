"""The `claude-cli` backend, through the real Claude Code and a dummy login."""

import json
import os
import pwd
import signal
import subprocess

import pytest

from learnctl_daemon.backends.base import Call
from learnctl_daemon.backends.claude_cli import ClaudeCliBackend, read_result
from learnctl_protocol.messages.status import Status
from learnctl_state.runs import ledger
from tests.support.mock_api import Reply, say, text
from tests.support.model import fact
from tests.support.sandbox import LEARNCTL, ROOT, wait_for, write
from tests.support.service import fake_claude, is_alive, sign_in

RESULTS = json.loads((ROOT / "tests/fixtures/captures/print-results.json").read_text())
TOO_OLD = "Claude Code 2.1.358 does not support this model; version 2.2.0 or newer is required."
LIMIT_REACHED = {
    "anthropic-ratelimit-unified-status": "rejected",
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
}


def use(box, binary):
    others = ("observe", "scout", "propose", "consolidate", "curate")
    model = {"backend": "claude-cli", "claude_path": str(binary)}
    box.configure(model=model, passes=dict.fromkeys(others, False), reflect="off")
    box.session().chat("one", "use pnpm here")


@pytest.fixture
def real(h, claude_binary, monkeypatch):
    for name, value in sign_in(h).items():
        monkeypatch.setenv(name, value)
    use(h, claude_binary)
    return h


@pytest.mark.parametrize(
    ("outcome", "failure", "words"),
    [
        ("success", None, ""),
        ("no-structured-output", "invalid_reply", "in prose"),
        ("schema-violations", "invalid_reply", "does not match required schema"),
        ("budget-exceeded", "invalid_reply", "maximum budget"),
        ("http-400", "too_long", "too long"),
        ("http-401", "auth", "Invalid API key"),
        ("http-429", "rate_limit", "429"),
        ("http-500", "unavailable", "500"),
        ("http-529", "unavailable", "529"),
        ("not-logged-in", "auth", "claude auth login"),
        ("subscription-limit", "quota", "5-hour limit"),
    ],
)
def test_each_captured_outcome_is_told_apart(outcome, failure, words):
    done = read_result(json.dumps(RESULTS[outcome]["stdout"]).encode(), b"")
    assert done.failure == failure
    assert words in done.message


def test_output_that_is_no_result_keeps_the_reservation():
    done = read_result(b"", b"error: unknown option")
    assert (done.failure, done.usage) == ("unavailable", None)
    assert "unknown option" in done.message


async def test_it_distills_with_the_login_alone_and_leaves_no_trace(real, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"{real.model.url}/inherited")
    hook = {"type": "command", "command": f"touch {real.root}/hooked"}
    settings = {"hooks": {"SessionStart": [{"hooks": [hook]}]}, "verbose": True}
    write(real.claude / "settings.json", settings)
    write(real.claude / "CLAUDE.md", "PRIVATE-INSTRUCTIONS")
    transcripts = set(real.transcripts.rglob("*"))
    real.model.answer("facts", [fact("Use pnpm.", "use pnpm here")])
    assert (await real.run_pass("distill")).outcome == "done"
    assert "Use pnpm." in await real.briefing()
    (request,) = real.model.requests
    assert request.headers["authorization"] == "Bearer dummy-login"
    assert "x-api-key" not in request.headers
    assert request.tools == ["StructuredOutput"]
    assert request.body["model"] == "claude-sonnet-5-5"
    assert "PRIVATE-INSTRUCTIONS" not in request.text
    assert not (real.root / "hooked").exists()
    assert set(real.transcripts.rglob("*")) == transcripts
    assert ledger.spent_today(real.store).tokens == 120


async def test_an_at_path_in_a_transcript_sends_no_file(real):
    secret = write(real.root / "notes.txt", "CONTENTS-OF-THE-FILE")
    write(real.claude / "settings.json", {"env": {"CLAUDE_CODE_DISABLE_ATTACHMENTS": ""}})
    real.session().chat(f"read @{secret} please", f"@{secret}")
    assert (await real.run_pass("distill")).outcome == "done"
    (request,) = real.model.requests
    assert f"@{secret}" in request.text
    assert "CONTENTS-OF-THE-FILE" not in request.text


async def test_a_prompt_is_never_a_slash_command(real):
    schema = {"type": "object", "properties": {"facts": {"type": "array"}}}
    call = Call("claude-sonnet-5-5", "system", "/cost", schema, 1000, 60)
    done = await ClaudeCliBackend().call(call, real.in_force().model)
    assert json.loads(done.text) == {"facts": []}
    assert "/cost" in real.model.requests[0].text


@pytest.mark.parametrize(
    ("reply", "reason", "requests"),
    [
        (say("I found nothing."), "invalid_reply", 2),
        ({"facts": 1}, "invalid_reply", 2),
        (Reply(stop_reason="refusal"), "invalid_reply", 2),
        (Reply([text("x")], stop_reason="max_tokens", input_tokens=180_000), "invalid_reply", 2),
        (Reply(status=400, error=("invalid_request_error", TOO_OLD)), "auth", 1),
        (Reply(status=429, error=("rate_limit_error", "x"), headers=LIMIT_REACHED), "quota", 1),
        (Reply(status=529), "unavailable", 1),
    ],
)
async def test_a_failure_is_named_and_asked_again_once_at_most(real, reply, reason, requests):
    real.model.answer("facts", reply)
    result = await real.run_pass("distill")
    assert (result.outcome, result.reason) == ("failed", reason)
    assert len(real.model.requests) == requests


async def test_signed_out_it_makes_no_call_though_a_key_is_in_the_environment(real):
    (real.claude / ".credentials.json").unlink()
    result = await real.run_pass("distill")
    assert (result.reason, real.model.requests) == ("no_backend", [])
    (problem,) = (await real.ask(Status(real.scope()))).problems
    assert problem.message.startswith("Claude Code (~/.claude) is not signed in: run `claude auth")


async def test_a_claude_that_is_missing_or_has_no_safe_mode_is_not_called(h):
    use(h, h.root / "nowhere")
    assert f"There is no {h.root}/nowhere" in (await h.run_pass("distill")).detail
    use(h, fake_claude(h, "exit 1", version="2.1.290"))
    assert "claude-haiku-5-5 needs Claude Code 2.1.293" in (await h.run_pass("distill")).detail
    use(h, fake_claude(h, "exit 1", version="2.1.100"))
    h.configure(model={"fast": "haiku", "deep": "sonnet"})
    assert "needs Claude Code 2.1.169" in (await h.run_pass("distill")).detail
    assert (await h.ask(Status(h.scope()))).spend.calls == 0


async def test_the_five_hour_cap_holds_through_force_and_a_restart(h):
    use(h, fake_claude(h, "exit 1"))
    h.configure(limits={"cli_calls_per_five_hours": 2})
    for _ in range(2):
        assert (await h.run_pass("distill", force=True)).outcome == "failed"
        h.clock.advance(hours=2)
    h.restart()
    assert (await h.run_pass("distill", force=True)).reason == "budget"
    h.clock.advance(hours=1, minutes=1)
    assert (await h.run_pass("distill", force=True)).outcome == "failed"


def hanging_claude(box):
    """It starts a child of its own, notes both pids, and never answers."""
    pids = box.root / "pids"
    return fake_claude(box, f"sleep 600 & echo $$ $! >{pids}.new; mv {pids}.new {pids}; wait"), pids


async def test_the_deadline_kills_the_whole_group(h):
    binary, pids = hanging_claude(h)
    use(h, binary)
    h.configure(limits={"deep_timeout_seconds": 1})
    assert (await h.run_pass("distill")).reason == "timeout"
    assert wait_for(lambda: not any(map(is_alive, pids.read_text().split())))


def test_the_group_dies_with_a_daemon_that_is_killed(box):
    binary, pids = hanging_claude(box)
    use(box, binary)
    daemon = box.json("start")["pid"]
    command = [LEARNCTL, "run-now", "distill"]
    with subprocess.Popen(command, env=box.env, cwd=box.project, stderr=subprocess.DEVNULL):
        wait_for(pids.exists)
        assert all(map(is_alive, pids.read_text().split()))
        os.kill(daemon, signal.SIGKILL)
    assert wait_for(lambda: not any(map(is_alive, pids.read_text().split())))


@pytest.mark.parametrize("name", ["sonnet", "opus", "claude-sonnet-5-6", "claude-fable-5-2"])
async def test_an_alias_or_a_newer_model_fits_the_default_budget(real, name):
    real.configure(model={"deep": name})
    await real.run_pass("distill")
    real.session().chat(*(f"w{number:03} " * 700 for number in range(40)))
    result = await real.run_pass("distill")
    assert (result.outcome, result.more) == ("done", True)
    assert len(real.model.requests[1].text) > 20_000


async def test_the_effort_is_ours_whatever_the_users_settings_say(real):
    write(real.claude / "settings.json", {"env": {"CLAUDE_CODE_EFFORT_LEVEL": "max"}})
    await real.run_pass("distill")
    (request,) = real.model.requests
    assert (request.body["output_config"]["effort"], request.body["max_tokens"]) == (
        "medium",
        16000,
    )


async def test_a_cut_reply_is_asked_for_again_with_more_room(real):
    def answer(prompt):
        roomy = real.model.requests[-1].body["max_tokens"] > 16_000
        return [] if roomy else Reply([text("x")], stop_reason="max_tokens")

    real.model.answer("facts", answer)
    assert (await real.run_pass("distill")).outcome == "done"


async def test_a_token_that_the_config_names_stands_in_for_the_login(real):
    (real.claude / ".credentials.json").unlink()
    real.configure(model={"claude_token_file": str(write(real.root / "token", "own-token\n"))})
    assert (await real.run_pass("distill")).outcome == "done"
    assert real.model.requests[0].headers["authorization"] == "Bearer own-token"


def test_claude_gets_what_its_keychain_entry_is_named_by_and_no_token_as_an_argument(box):
    seen, folder = box.root / "seen", f"{box.claude}/"
    names = '"$USER" "$CLAUDE_CONFIG_DIR" "$CLAUDE_CODE_OAUTH_TOKEN" "$*"'
    use(box, fake_claude(box, f'printf "%s\\n" {names} >{seen}'))
    box.configure(model={"claude_token_command": "echo own-token"})
    box.run("run-now", "distill", env={"CLAUDE_CONFIG_DIR": folder}, code=1)
    *variables, arguments = seen.read_text().split("\n", 3)
    assert variables == [pwd.getpwuid(os.getuid()).pw_name, folder, "own-token"]
    assert "own-token" not in arguments
