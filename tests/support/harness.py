"""The daemon's parts in the test's own process, under a clock that the test moves.

The store, git, the worker and the SDK are real. No background task runs: a test calls `read`,
`run_pass`, `tick` or `chores` when it wants one to.
"""

import json
from datetime import datetime

import msgspec

from learnctl_daemon import logs
from learnctl_daemon.app import App
from learnctl_daemon.hooks import answer_hook
from learnctl_daemon.housekeeping import do_chores
from learnctl_daemon.registry import FEATURES
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.runs import RunNow
from learnctl_state.lessons import lessons
from tests.support.sandbox import Sandbox


class FakeClock:
    def __init__(self):
        self.now = datetime(2026, 6, 1, 9).timestamp()

    def __call__(self):
        return self.now

    def advance(self, seconds=0, *, minutes=0, hours=0, days=0):
        self.now += seconds + 60 * minutes + 3600 * hours + 86_400 * days


class Harness(Sandbox):
    def __init__(self, root, model, backends):
        super().__init__(root, model)
        self.clock = FakeClock()
        self._backends = backends
        self.app = None
        logs.configure(self.paths)

    def restart(self):
        """Forget all that is only in memory."""
        if self.app:
            self.app.store.db.close()
        self.app = App(self.paths, self.clock, FEATURES, self._backends)
        self.store = self.app.store

    @property
    def project_id(self):
        return self.app.projects.resolve(str(self.project)).id

    def scope(self, cwd=None, **fields):
        return Scope(str(cwd or self.project), **fields)

    async def ask(self, request):
        """A command's request, answered by its handler. Raises `Refusal`."""
        (handler,) = (f.handlers[type(request)] for f in FEATURES if type(request) in f.handlers)
        reply = msgspec.json.encode(await handler(self.app, request))
        return msgspec.json.decode(reply, type=request.reply_type())

    async def read(self):
        await self.app.reader.catch_up()

    async def run_pass(self, name, cwd=None, **options):
        (result,) = (await self.ask(RunNow(self.scope(cwd), name, **options))).runs
        return result

    async def tick(self):
        await self.read()
        return await self.app.scheduler.tick()

    async def chores(self):
        await do_chores(self.app)

    async def hook(self, session, event, **fields):
        """The hook's answer, or {} for silence."""
        answer = await answer_hook(self.app, session.payload(event, **fields).encode())
        return json.loads(answer or "{}")

    async def context(self, session, event, **fields):
        """What a hook's answer tells the model."""
        answer = await self.hook(session, event, **fields)
        return answer.get("hookSpecificOutput", {}).get("additionalContext", "")

    async def briefing(self, cwd=None):
        return await self.context(self.session(cwd), "SessionStart", source="startup")

    def lessons(self, **options):
        return {s.lesson.id: s for s in lessons.listed(self.store, None, **options)}

    def crashes(self):
        """The exceptions that the daemon logged and carried on from."""
        return [entry["exception"] for entry in self.log() if "exception" in entry]

    def close(self):
        self.app.store.db.close()
