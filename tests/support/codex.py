"""The real Codex CLI, in a sandbox, talking to a scripted Responses API. Also its rollouts."""

import json
import os
import subprocess
import threading
import time
import uuid
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.sandbox import write

CONFIG = """\
model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
[analytics]
enabled = false
[features]
plugins = false
remote_plugin = false
[model_providers.mock]
name = "mock"
env_key = "MOCK_KEY"
wire_api = "responses"
base_url = "http://127.0.0.1:{port}/v1"
"""


def say(text):
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "role": "assistant", "id": _id("msg"), "content": content}


def call(name, **given):
    arguments = json.dumps(given)
    return {"type": "function_call", "call_id": _id("call"), "name": name, "arguments": arguments}


def shell(command, **more):
    return call("exec_command", cmd=command, **more)


def patch(*paths):
    text = "".join(f"*** Add File: {path}\n+x\n" for path in paths)
    given = {"name": "apply_patch", "input": f"*** Begin Patch\n{text}*** End Patch"}
    return {"type": "custom_tool_call", "call_id": _id("call"), **given}


def _id(kind):
    return f"{kind}_{uuid.uuid4().hex}"


def rising_id():
    """A UUID of version 7."""
    digits = f"{time.time_ns() // 10**6:012x}7{time.time_ns() % 10**6 // 245:03x}"
    return str(uuid.UUID(digits + os.urandom(8).hex()))


class Codex:
    def __init__(self, binary, box):
        self.binary, self.box = str(binary), box
        self.folder = box.home / ".codex"
        self.replies, self.requests = [], []
        self.delegated = {}
        """By the task that a subagent is given, its replies."""
        agent = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                agent.requests.append(self.rfile.read(int(self.headers["content-length"])).decode())
                tasks = (t for t in agent.delegated if f'"text":"{t}"' in agent.requests[-1])
                replies = agent.delegated.get(next(tasks, None), agent.replies)
                item = replies.pop(0) if replies else say("ok")
                self.send_response(200)
                self.send_header("content-type", "text/event-stream")
                self.end_headers()
                for event in (
                    {"type": "response.created", "response": {"id": "r"}},
                    {"type": "response.output_item.done", "item": item},
                    {"type": "response.completed", "response": {"id": "r"}},
                ):
                    text = f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"
                    self.wfile.write(text.encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()
        write(self.folder / "config.toml", CONFIG.format(port=self._server.server_port))

    def ask(self, prompt, *replies, after=(), env=None):
        """One `codex exec` session, which counts as automated. Returns the requests that it sent.

        The hooks are the test's own, so they run without the review that a person gives.
        """
        self.replies, before = list(replies), len(self.requests)
        flags = ["--dangerously-bypass-hook-trust", "-s", "danger-full-access"]
        self.done = subprocess.run(
            [self.binary, "exec", *flags, *after, prompt],
            env=self.box.env | {"MOCK_KEY": "dummy"} | (env or {}),
            cwd=self.box.project,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert self.done.returncode == 0, self.done.stderr
        assert "Failed" not in self.done.stderr, self.done.stderr  # as it calls a refused answer
        return self.requests[before:]

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class Rollout:
    """A rollout as the terminal UI of 0.118 to 0.139 writes it."""

    entrypoint = "codex"

    def __init__(self, folder, cwd, clock=time.time, **meta):
        self.id, self.cwd, self.clock, self.lines = rising_id(), cwd, clock, []
        self.path = folder / f"sessions/2026/01/02/rollout-2026-01-02T03-04-05-{self.id}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.add("session_meta", {"id": self.id, "cwd": str(cwd), "source": "cli"} | meta)

    def add(self, kind, payload):
        self.lines.append((kind, payload))
        at = datetime.fromtimestamp(self.clock(), UTC).isoformat()
        with self.path.open("a") as file:
            print(json.dumps({"timestamp": at, "type": kind, "payload": payload}), file=file)
        return self

    def event(self, kind, **fields):
        return self.add("event_msg", {"type": kind, **fields})

    def for_model(self, text):
        content = [{"type": "input_text", "text": text}]
        return self.add("response_item", {"type": "message", "role": "user", "content": content})

    def user(self, text):
        self.event("task_started", turn_id=rising_id()).for_model(text)
        return self.event("user_message", message=text)

    def says(self, text):
        return self.event("agent_message", message=text).add("response_item", say(text))

    def called(self, item, output):
        result = {"type": f"{item['type']}_output", "call_id": item["call_id"], "output": output}
        return self.add("response_item", item).add("response_item", result)

    def runs(self, command, code=0, output="", **more):
        above = f"Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code {code}"
        return self.called(shell(command, **more), f"{above}\nOutput:\n{output}")

    def payload(self, event, **fields):
        common = {"session_id": self.id, "transcript_path": str(self.path), "cwd": str(self.cwd)}
        return json.dumps({**common, "hook_event_name": event, **fields})
