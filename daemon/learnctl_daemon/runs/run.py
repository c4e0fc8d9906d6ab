"""A pass, and what it is given for one run: turns to read, a model to ask, a way to commit."""

import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import msgspec

from learnctl_daemon.backends.base import Backend, Call, Failure
from learnctl_daemon.logs import log
from learnctl_daemon.runs import limits
from learnctl_daemon.runs.limits import Skip
from learnctl_learning.redaction import redact
from learnctl_learning.text import clip
from learnctl_protocol.messages.runs import RunResult
from learnctl_state.clock import DAY
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import remembered
from learnctl_state.projects.resolver import Project
from learnctl_state.runs import chunks, ledger
from learnctl_state.runs.chunks import Chunk, Unread
from learnctl_state.runs.schedule import Attempt
from learnctl_state.settings import Settings

if TYPE_CHECKING:
    from learnctl_daemon.app import App

Reply = TypeVar("Reply")


class Failed(Exception):
    """No valid result. Raise it with `invalid_reply` for a reply that fails a pass's checks."""

    def __init__(self, reason: Failure, detail: str, retry_after: float = 0) -> None:
        super().__init__(detail)
        self.reason = reason
        self.detail = clip(redact(detail), 500)
        self.retry_after = retry_after


def daily(app: "App", project: Project, last: Attempt | None) -> float | None:
    if last is None or last.finished_at is None:
        return app.started_at
    return last.finished_at + (0 if last.more else DAY)


@dataclass(frozen=True, kw_only=True)
class Pass:
    name: str
    work: Callable[["Run"], Awaitable[None]]
    """Raises `Skip("nothing_new")`, before any call, if it has nothing to look at."""
    due: Callable[["App", Project, Attempt | None], float | None] = daily
    """When it should next run, or None for not yet."""
    tier: Literal["fast", "deep"] = "deep"
    cap: Callable[[Settings], int] | None = None
    """Runs per project and day. A pass without one answers to the budget alone."""
    within: str = ""
    """It is a later part of that pass's runs, with its own offsets, under that pass's limits."""
    insists: Callable[["App", Project, bool], bool] | None = None
    """Whether such a part has work that warrants a run by itself. The flag: one was requested."""
    locks: bool = False
    reads_turns: bool = False
    """It reads chunks, so turns are kept until it has."""
    covers_global: bool = False
    switch: Callable[[Settings], bool] | None = None
    """By default, its key under `[passes]`."""

    def is_on(self, settings: Settings) -> bool:
        own = self.switch(settings) if self.switch else getattr(settings.passes, self.name)
        return bool(settings.enabled and own)


@dataclass(frozen=True)
class Options:
    requested: bool = False
    force: bool = False
    dry_run: bool = False
    parked: bool = False


class Run:
    def __init__(self, app: "App", leader: Pass, project: Project, options: Options) -> None:
        self.app = app
        self.store = app.store
        self.project = project
        self.settings = app.settings(project)
        self.options = options
        self.leader = leader
        """The pass whose limits it counts against."""
        self.part = leader
        """The pass that is working now."""
        self.chunk: Chunk | None = None
        self.result = RunResult(leader.name, project.id, project.name, "done")
        self._id = os.urandom(8).hex()
        self._backend: Backend | None = None
        self._admitted = False

    def read(
        self,
        *,
        max_bytes: int = chunks.CHUNK_BYTES,
        max_steps: int = chunks.CHUNK_STEPS,
        ready: Callable[[Unread], bool] = lambda unread: True,
    ) -> Chunk:
        """The next chunk. `commit` moves the offsets past it."""
        name, project = self.part.name, self.project.id
        self.chunk = (
            chunks.parked_chunk(self.store, name, project)
            if self.options.parked
            else chunks.next_chunk(
                *(self.store, self.settings, name, project),
                max_bytes=max_bytes,
                max_steps=max_steps,
                ready=ready,
            )
        )
        if self.chunk is None:
            raise Skip("nothing_new")
        self.chunk = self.chunk._replace(steps=remembered.masked(self.store, self.chunk.steps))
        self.result.more |= self.chunk.more
        return self.chunk

    async def backend(self) -> Backend:
        if self._backend is None:
            backend = self.app.backends.chosen(self.settings.model)
            if backend is None:
                raise Skip("no_backend", "No backend is chosen: see `learnctl install`.")
            if (pause := limits.backend_pause(self.app)) and not self.options.force:
                raise Skip("no_backend", f"The backend is paused. {pause.reason}")
            if problem := await self.app.backends.check(backend, self.settings.model):
                raise Skip("no_backend", problem)
            self._backend = backend
        return self._backend

    def admit(self) -> None:
        """A run passes the cooldown and the cap once, however many calls it then makes."""
        if not self._admitted and not self.options.force:
            cap = self.leader.cap(self.settings) if self.leader.cap else None
            limits.check_pace(self.app, self.settings, self.leader.name, self.project.id, cap)
        self._admitted = True

    async def ask(
        self, system: str, prompt: str, reply: type[Reply], *, max_tokens: int = 8000
    ) -> Reply:
        """One model call, under every limit. Raises `Skip` or `Failed`."""
        backend = await self.backend()
        self.admit()
        settings = self.settings
        model = settings.model.fast if self.part.tier == "fast" else settings.model.deep
        timeout = getattr(settings.limits, f"{self.part.tier}_timeout_seconds")
        call = Call(model, system, prompt, _schema(reply), max_tokens, timeout)
        worst = backend.worst_case(call)
        cost = ledger.cost(settings.model, model, worst.input_tokens, worst.output_tokens)
        history = bool(self.chunk and self.chunk.history)
        backlog = self.leader.cap is not None and (history or self.result.more)
        limits.check_shared_quota(self.app, backend, history=history and not self.options.requested)
        limits.check_budget(self.app, cost, backlog=backlog)
        account = (self._id, self.leader.name, self.project.id, settings.model.backend, model)
        entry = ledger.reserve(self.store, *account, cost)
        await self.app.progress(f"{self.part.name} for {self.project.name}: asking {model}")
        done = await backend.call(call, settings.model)
        if used := done.usage:
            cost = ledger.cost(settings.model, model, used.input_tokens, used.output_tokens)
        ledger.settle(self.store, entry, cost)
        self.result.usd += cost.usd
        self.result.tokens += cost.tokens
        log.info("call.ended", model=model, failure=done.failure, **cost._asdict())
        if done.failure:
            raise Failed(done.failure, done.message, done.retry_after)
        limits.resume_backend(self.app)
        try:
            return msgspec.json.decode(done.text, type=reply)
        except (msgspec.DecodeError, RecursionError) as error:
            raise Failed("invalid_reply", f"The reply does not fit its schema: {error}") from None

    def commit(self, changes: Changes, summary: str = "") -> None:
        """Apply the changes as one operation, and move the offsets in the same transaction."""
        self.result.report += changes.report
        chunk, self.chunk = self.chunk, None
        if self.options.dry_run:
            self.result.diff += changes.diff()
            return
        if chunk:
            changes.then(lambda: chunks.advance(self.store, chunk))
        if operation := operations.apply(changes, self.part.name, self.project.id, summary):
            self.result.operations.append(operation)


def _schema(reply: type) -> dict[str, Any]:
    """With its root inlined, as the API wants, and without docstrings, which cost tokens."""
    schema = msgspec.json.schema(reply)
    definitions = schema["$defs"]
    for definition in definitions.values():
        definition.pop("description", None)
    root: dict[str, Any] = definitions.pop(schema["$ref"].rpartition("/")[2])
    return root | {"$defs": definitions} if definitions else root
