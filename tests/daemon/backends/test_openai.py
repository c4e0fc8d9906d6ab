"""The backend `openai`, against a scripted server that cuts long prompts as Ollama does."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from learnctl_daemon.backends.choice import Backends
from learnctl_state.settings import Model
from tests.support.instincts import instinct
from tests.support.sandbox import write

RULE = instinct("when installing", "Use pnpm.", "always use pnpm", stated=True)


class Server(ThreadingHTTPServer):
    context, says_context, found, finish, refuses = 8192, True, (), "stop", ""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.chats, self.keys = f"http://127.0.0.1:{self.server_port}", [], set()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def chat(self, body):
        self.chats.append(body)
        schema = body["response_format"]["json_schema"]["schema"]
        reply = {
            name: list(self.found) if name == "instincts" else [] for name in schema["properties"]
        }
        size = len("".join(each["content"] for each in body["messages"])) // 4
        return {
            "choices": [{"message": {"content": json.dumps(reply)}, "finish_reason": self.finish}],
            "usage": {"prompt_tokens": min(size, self.context), "completion_tokens": 9},
        }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        loaded = [{"name": "tiny:latest", "context_length": self.server.context}]
        known = self.path == "/api/ps" and self.server.says_context
        self.answer(200 if known else 404, {"models": loaded} if known else {})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if self.path != "/v1/chat/completions":
            self.answer(200, {})
        elif self.server.refuses in body:
            self.answer(400, {"error": {"message": "Use 'max_completion_tokens' instead."}})
        else:
            self.answer(200, self.server.chat(body))

    def answer(self, status, body):
        self.server.keys.add(self.headers["authorization"] or self.headers["x-api-key"])
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def backends():
    """Workers of their own, as they keep the variables that they started with."""
    own = Backends()
    yield own
    own.close()


@pytest.fixture
def server():
    with Server() as running:
        yield running
        running.shutdown()


@pytest.fixture
def h(h, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "from-the-shell")
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:9")
    model = {"backend": "openai", "base_url": server.url, "fast": "tiny", "deep": "tiny"}
    h.configure(model=model | {"api_key_file": str(write(h.root / "key", "anthropics"))})
    return h


def long_history(h):
    said = [f"<{number}> {'word ' * 300}end" for number in range(40)]
    h.session().chat(*said)
    return said


async def work_off(h, name):
    while (run := await h.run_pass(name, force=True)).more:
        assert run.outcome == "done", run.detail


async def test_a_local_model_learns_for_nothing_with_no_key_and_no_proxy(h, server):
    server.found = [RULE]
    h.configure(limits={"daily_usd": 0})
    h.session().chat("always use pnpm")
    run = await h.run_pass("observe")
    assert (run.outcome, run.usd, run.tokens > 1000, server.keys) == ("done", 0, True, {None})
    assert "Use pnpm." in await h.briefing()
    entry = server.chats[0]["response_format"]["json_schema"]["schema"]["$defs"]["InstinctReply"]
    assert (entry["required"], entry["additionalProperties"]) == ([*entry["properties"]], False)


async def test_its_own_key_is_sent_and_the_token_cap_holds(h, server):
    h.configure(model={"openai_key_command": "echo own"})
    h.session().chat("one")
    await h.run_pass("observe")
    h.configure(limits={"daily_tokens": 2000})
    h.session().chat("two")
    assert ((await h.run_pass("observe")).reason, server.keys) == ("budget", {"Bearer own"})


async def test_an_address_that_was_left_over_gets_no_key_of_anthropics(h, server):
    h.configure(model={"backend": "anthropic", "base_url": f"{server.url}/v1"})
    h.session().chat("one")
    assert ((await h.run_pass("observe")).reason, server.keys) == ("no_backend", set())


@pytest.mark.parametrize(
    ("url", "local"),
    [
        ("http://localhost:11434/v1", True),
        ("http://[::1]:8080", True),
        ("http://127.0.0.1.example.com/v1", False),
        ("http://192.168.1.5:11434", False),
        ("http://[", False),
    ],
)
def test_only_a_server_on_this_machine_is_free(url, local):
    model = Model(backend="openai", base_url=url)
    assert (model.is_local, Backends().chosen(model).markup(model, "x")) == (local, int(not local))


@pytest.mark.parametrize("name", ["observe", "distill"])
@pytest.mark.parametrize("how", ["found", "told", "told too much"])
async def test_chunks_fit_the_context_and_every_message_is_seen(h, server, name, how):
    server.context, server.says_context = 4096, how != "told"
    h.configure(model={"context_tokens": {"found": 0, "told": 4096}.get(how, 32768)}, reflect="off")
    said = long_history(h)
    await work_off(h, name)
    prompts = ["".join(each["content"] for each in chat["messages"]) for chat in server.chats]
    assert max(map(len, prompts)) <= 3 * 3072
    assert all(any(words in prompt for prompt in prompts) for words in said)


async def test_a_prompt_that_was_cut_in_silence_moves_no_offset(h, server):
    server.says_context, server.found = False, [instinct("x", "Y.", "<0> word word")]
    long_history(h)
    assert ((await h.run_pass("observe")).reason, h.lessons()) == ("too_long", {})
    await h.run_pass("observe", force=True)
    assert "<0> word" in server.chats[-1]["messages"][1]["content"]


async def test_a_reply_that_does_not_end_is_cut_off_and_not_used(h, server):
    server.finish, server.found = "length", [RULE]
    h.session().chat("always use pnpm")
    assert ((await h.run_pass("observe")).reason, h.lessons()) == ("invalid_reply", {})
    assert [chat["max_tokens"] < 8192 for chat in server.chats] == [True]


async def test_the_limit_goes_by_its_newer_name_where_the_server_asks_for_that(h, server):
    server.refuses = "max_tokens"
    h.session().chat("one")
    assert (await h.run_pass("observe")).outcome == "done"
    assert "max_completion_tokens" in server.chats[0]


async def test_it_keeps_off_the_machine_while_a_session_is_active(h, server):
    h.configure(schedule="auto")
    h.session().chat("no, always use pnpm")
    h.clock.advance(minutes=10)
    assert "waits until no session is active" in (await h.tick())[0].detail
    assert server.keys == set()
    h.clock.advance(minutes=30)
    assert (await h.tick())[0].outcome == "done"


async def test_status_says_when_findings_keep_being_dropped(h, server):
    server.found = [RULE] * 3
    for words, warned in (("one", False), ("two", True), ("always use pnpm", False)):
        h.session().chat(words)
        await h.run_pass("observe")
        assert any("keep being dropped" in each.message for each in h.problems()) == warned


def test_install_sets_it_up_proves_it_and_takes_the_address_away_again(box, server):
    install = ("install", "--yes", "--no-service", "--backend")
    assert "--model NAME" in box.run(*install, "openai", code=1).stderr
    said = box.run(*install, "openai", "--base-url", server.url, "--model", "tiny").stdout
    assert "on this machine. It costs $0" in said and "answered a test call" in said
    assert [chat["model"] for chat in server.chats] == ["tiny"]
    assert "cannot find the rules that you keep repeating" in box.run(*install, "none").stdout
    assert server.url not in box.paths.config.read_text()
