"""The daemon's parts in the test's own process, under a clock that the test moves.

The store, git, the worker and the SDK are real. No background task runs: a test calls `read`,
`run_pass`, `tick` or `chores` when it wants one to. Tests reach the daemon only through here.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from unittest.mock import AsyncMock

import msgspec
from msgspec.structs import astuple

from learnctl_daemon import indexing, logs, pacing
from learnctl_daemon.app import App
from learnctl_daemon.feature import name_of
from learnctl_daemon.transcripts import watcher
from learnctl_learning.items import ItemId
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.history import Undo
from learnctl_protocol.messages.review import ReviewApprove, ReviewReject
from learnctl_protocol.messages.runs import RunNow
from learnctl_protocol.messages.status import FindProject
from learnctl_state.cleanup import learned
from learnctl_state.drafts import drafts
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import deliveries, evidence, lesson_index, lessons
from learnctl_state.mistakes import mistakes
from learnctl_state.opening import close_store
from learnctl_state.proposals import proposals
from learnctl_state.repositories.resolver import GLOBAL, Project
from learnctl_state.runs import ledger
from learnctl_state.transcripts import turns
from tests.support.sandbox import Sandbox

_THREAD = ThreadPoolExecutor(1)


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
        self._app = None
        logs.configure(self.paths)

    def restart(self):
        """Forget all that is only in memory."""
        self.close()
        self._app = App(self.paths, self.clock, self._backends)
        self.store = self._app.core.store
        """For the tests of `learnctl_state`'s own functions."""
        self.db, self.library = self.store.db, self.store.library

    def lose_database(self):
        self.close()
        for path in self.paths.data.glob(f"{self.paths.database.name}*"):
            path.unlink()
        self.restart()

    def project_of(self, folder=None):
        """In a thread, as git does not run on the event loop."""
        return _THREAD.submit(self._app.core.projects.resolve, str(folder or self.project)).result()

    def known_project(self, folder=None):
        """By default the usual project, noted as if a session had been read in it."""
        self._app.core.projects.note(project := self.project_of(folder))
        return project

    async def find_project(self, name):
        return Project(*astuple(await self.ask(FindProject(self.scope(project=name)))))

    def folder(self, project=None):
        """A project's part of the library."""
        return self.store.folder(project or self.project_id)

    def in_force(self, project=None):
        """The settings, as the daemon has read them."""
        return self._app.core.settings(project) if project else self._app.core.config.settings

    @property
    def project_id(self):
        return self.project_of().id

    def scope(self, cwd=None, **fields):
        return Scope(str(cwd or self.project), **fields)

    async def ask(self, request):
        """A command's request, answered by its handler. Raises `Refusal`."""
        reply = msgspec.json.encode(await self._app.answer(request))
        return msgspec.json.decode(reply, type=request.reply_type())

    async def read(self):
        await self._app.reader.catch_up()

    async def run_pass(self, name, cwd=None, **options):
        (result,) = (await self.ask(RunNow(self.scope(cwd), name, **options))).runs
        return result

    async def tick(self):
        await self.read()
        return await self._app.scheduler.tick()

    async def chores(self):
        await self._app.features.do_chores()

    async def hook(self, session, event, **fields):
        """The hook's answer, or {} for silence."""
        entrypoint = getattr(session, "entrypoint", "")
        send = AsyncMock()
        await self._app.hooks.answer(session.payload(event, **fields).encode(), entrypoint, send)
        return json.loads(send.call_args.args[0] or "{}")

    async def context(self, session, event, **fields):
        """What a hook's answer tells the model."""
        answer = await self.hook(session, event, **fields)
        return answer.get("hookSpecificOutput", {}).get("additionalContext", "")

    async def briefing(self, cwd=None):
        return await self.context(self.session(cwd), "SessionStart", source="startup")

    def lessons(self, **options):
        return {s.lesson.id: s for s in lessons.listed(self.store, None, **options)}

    async def index_lessons(self):
        await indexing.sync(self._app.core)

    async def reading(self):
        return await self._app.reader.summary()

    async def watch_transcripts(self):
        await watcher.watch_transcripts(self._app.reader, self._app.core)

    async def follow_originals(self, project=GLOBAL):
        """What the daemon does by itself when the original of a fork changes."""
        (follow,) = (task for task in self._app.features.tasks() if name_of(task) == "follow")
        return await follow.__self__.sync(self._app.core, project, requested=False)

    def steps(self, kind=None):
        ids = self.db.column(
            "SELECT id FROM steps WHERE kind = coalesce(?, kind) ORDER BY id", kind
        )
        return [turns.get(self.store, each) for each in ids]

    def steps_of(self, session):
        return turns.of_session(self.store, self.project_id, session.id)

    def cite(self, lesson_id, quotes):
        evidence.Cite(ItemId(self.project_id, lesson_id), quotes).apply(self.store)

    def draft_status(self, name):
        return drafts.status(self.store, self.project_id, name)

    def spend_elsewhere(self, usd):
        ledger.reserve(self.store, "r", "distill", "other", "anthropic", "m", ledger.Cost(1, usd))

    def evidence(self, lesson):
        return evidence.of(self.store, self.project_id, lesson)

    def lift(self, project, item):
        return lesson_index.lift_of(self.store, project, item)

    def spent(self):
        return ledger.spent_today(self.store)

    def waiting(self):
        return proposals.waiting(self.store)

    def queued(self):
        return proposals.queued(self.store)

    def mistakes(self):
        """The usual project's mistakes, the costliest first."""
        project = self.project_of()
        return mistakes.listed(self.store, self.in_force(project), project.id)

    def delivered(self, session):
        return deliveries.given(self.store, session.id)

    def rule_out(self, fingerprint):
        self.store.ruled_out.add("item", [fingerprint])

    def main_file(self):
        """Where a new instruction for the usual project goes."""
        return self.store.host.main_file(self.project)

    def originals(self):
        return self.store.host.originals(self.project_of())

    def cleaning(self, skills):
        """The changes that a cleanup stages on."""
        return learned.guarded(self.store, skills, self.project_id)

    def count(self, table):
        return self.db.value(f"SELECT count(*) FROM {table}")

    def changes(self):
        return Changes(self.store)

    async def approve(self, proposal):
        return (await self.ask(ReviewApprove(self.scope(), str(proposal.id)))).operation

    async def reject(self, proposal):
        await self.ask(ReviewReject(self.scope(), str(proposal.id)))

    async def undo(self, operation=None):
        return await self.ask(Undo(self.scope(), operation))

    def hook_events(self):
        return {event for feature in self._app.features.all for event in feature.hooks}

    def problems(self):
        return self._app.features.problems()

    def meet(self, error):
        """Have a task meet an error. Returns the exit code if the daemon then wants to stop."""
        with self._app.core.guard("test.failed"):
            raise error
        return self._app.core.exit_code if self._app.core.stopping.is_set() else None

    def whenever_work_pauses(self, action, monkeypatch):
        monkeypatch.setattr(pacing, "_SLICE_SECONDS", 0)
        monkeypatch.setattr(self._app.core, "give_way", action)

    def crashes(self):
        """The exceptions that the daemon logged and carried on from."""
        return [entry["exception"] for entry in self.log() if "exception" in entry]

    def close(self):
        if self._app:
            close_store(self._app.core.store)
            self._app = None
