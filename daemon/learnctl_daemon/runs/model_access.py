"""A run's access to the model. Every call goes through `ask`, and so under every limit."""

import os
from contextlib import suppress
from typing import Literal, NamedTuple, TypeVar

import msgspec

from learnctl_daemon import progress
from learnctl_daemon.backends import models, replies
from learnctl_daemon.backends.base import Backend, Call, Completion, Effort, Failure, Usage
from learnctl_daemon.backends.choice import Backends
from learnctl_daemon.core import Core
from learnctl_daemon.logs import log
from learnctl_daemon.runs import limits
from learnctl_daemon.runs.limits import Skip
from learnctl_learning.redaction import redact
from learnctl_learning.text import clip
from learnctl_state.hosts import profiles
from learnctl_state.repositories.resolver import Project
from learnctl_state.runs import ledger, schedule
from learnctl_state.runs.chunks import SMALLEST_BYTES
from learnctl_state.runs.ledger import Cost
from learnctl_state.settings import Limits
from learnctl_state.transcripts import retention

Reply = TypeVar("Reply")
Tier = Literal["fast", "deep"]

REPLY_TOKENS = 8000
THINKING_TOKENS = 8000
LOCAL_TIMEOUT_SECONDS = 1800
_EFFORTS: dict[Tier, Effort] = {"fast": "low", "deep": "medium"}


class Failed(Exception):
    """No valid result. Raise it with `invalid_reply` for a reply that fails a pass's checks."""

    def __init__(self, reason: Failure, detail: str, retry_after: float = 0) -> None:
        super().__init__(detail)
        self.reason = reason
        self.detail = clip(redact(detail), 500)
        self.retry_after = retry_after


class DoesNotFit(Failed):
    """The prompt is longer than `room` bytes, and was not sent."""

    def __init__(self, room: int, model: str) -> None:
        super().__init__("too_long", f"The prompt does not fit the context of {model}.")
        self.room = room


class Account(NamedTuple):
    """What a run's calls count against."""

    name: str
    project: Project
    cap: int | None
    """Runs a day. Without one it answers to the budget alone."""
    capped: tuple[str, ...]
    """All the names that have a cap. Their backlogs leave a share of the budget to the rest."""


class ModelAccess:
    def __init__(self, core: Core, backends: Backends, account: Account, *, force: bool) -> None:
        self.account = account
        self.spent = Cost()
        self._core, self._backends, self._force = core, backends, force
        self._settings = core.settings(account.project)
        self._run = os.urandom(8).hex()
        self._backend: Backend | None = None
        self._admitted = False
        self._was_withheld = self._withheld()

    def _withheld(self) -> set[str]:
        return {each.folder for each in profiles.withheld(self._core.store.host.profiles)}

    async def backend(self) -> Backend:
        """Raises `Skip` if there is none to use."""
        if self._backend is None:
            backend = self._backends.chosen(self._settings.model)
            if backend is None:
                raise Skip("no_backend", "No backend is chosen: see `learnctl install`.")
            if (pause := limits.backend_pause(self._core)) and not self._force:
                raise Skip("no_backend", f"The backend is paused. {pause.reason}")
            if problem := await self._backends.check(backend, self._settings.model):
                raise Skip("no_backend", problem)
            self._backend = backend
        return self._backend

    def admit(self) -> None:
        """Check the cooldown and the daily cap. A run does so once, however many calls it makes."""
        if not self._admitted and not self._force:
            name, project, cap, _ = self.account
            limits.check_pace(self._core, self._settings, name, project.id, cap)
        self._admitted = True

    def require_on(self) -> None:
        """Raise `Skip` if the config has changed during the run so that nothing may be sent."""
        if error := self._core.config_error():
            raise Skip("disabled", error.message)
        if self._core.config.settings.exclude != self._settings.exclude or (
            self._core.config.is_off(self.account.project)
        ):
            raise Skip("disabled", "What is excluded or enabled has changed meanwhile.")
        unpurged = retention.of_withheld_profiles(self._core.store)
        if unpurged or self._withheld() - self._was_withheld:
            raise Skip("disabled", "A profile was made private or removed meanwhile.")

    async def ask(
        self,
        system: str,
        prompt: str,
        reply: type[Reply],
        *,
        tier: Tier,
        max_tokens: int,
        backlog: bool,
        when_idle: bool,
        requested: bool,
    ) -> Reply:
        """Raises `Skip`, `DoesNotFit` or `Failed`.

        `max_tokens` is for the reply. Thinking counts against the same limit, so it gets room on
        top where the budget allows. A reply that is still cut is asked for once more, with twice
        the room.

        A call for `backlog` gets only part of the budget. One for `when_idle` does not draw on the
        person's own quota while they work, and a model on their machine runs then only if
        it was `requested`.
        """
        backend = await self.backend()
        self.admit()
        model, schema = getattr(self._settings.model, tier), replies.schema(reply)
        timeout = getattr(self._settings.limits, f"{tier}_timeout_seconds")
        if self._settings.model.is_local:
            if timeout == getattr(Limits(), f"{tier}_timeout_seconds"):
                timeout = LOCAL_TIMEOUT_SECONDS
            if not requested:
                limits.check_idle(self._core, "A model on this machine")
        self.require_on()
        room = await backend.prompt_room(self._settings.model, model)
        if room and len((system + prompt).encode()) > room:
            raise DoesNotFit(room, model)

        async def attempt(longest: int) -> Completion:
            self.require_on()
            limits.check_shared_quota(self._core, backend, history=when_idle)
            call = Call(model, system, prompt, schema, longest, timeout, _EFFORTS[tier])
            return await self._call(backend, call, backlog=backlog)

        try:
            done = await attempt(max_tokens + THINKING_TOKENS)
        except Skip:
            done = await attempt(max_tokens)
        if done.cut:
            with suppress(Skip):  # it then counts against the chunk, which is halved
                done = await attempt(2 * (max_tokens + THINKING_TOKENS))
        if done.failure:
            raise Failed(done.failure, done.message, done.retry_after)
        schedule.pause_backend(self._core.store, None)
        try:
            return replies.decode(done.text, reply)
        except (msgspec.DecodeError, RecursionError) as error:
            raise Failed("invalid_reply", f"The reply does not fit its schema: {error}") from None

    def affordable(self, size: int) -> int:
        """A chunk's size in bytes, halved until one call fits a backlog's share of a day."""
        settings, day, share = self._settings.model, self._settings.limits, 1 - limits.DAILY_SHARE
        backend = self._backends.chosen(settings)
        while backend and size // 2 >= SMALLEST_BYTES:
            most = self.cost(backend, settings.deep, backend.worst_case(size, REPLY_TOKENS))
            if most.usd <= share * day.daily_usd and most.tokens <= share * day.daily_tokens:
                break
            size //= 2
        return size

    def cost(self, backend: Backend, model: str, usage: Usage) -> Cost:
        settings = self._settings.model
        priced_as = model if model in settings.prices else ledger.served_by(self._core.store, model)
        return models.cost(settings, priced_as, usage, backend.markup(settings, model))

    def reserve(self, model: str, most: Cost, *, backlog: bool) -> int:
        """Enter the most that something can cost, or raise `Skip`. `settle` corrects it."""
        core, (name, project, cap, capped) = self._core, self.account
        limits.check_budget(core, most, capped, backlog=backlog and cap is not None)
        backend = self._settings.model.backend
        return ledger.reserve(core.store, self._run, name, project.id, backend, model, most)

    def settle(self, entry: int, cost: Cost) -> None:
        ledger.settle(self._core.store, entry, cost)
        self.spent = self.spent.plus(cost)

    async def _call(self, backend: Backend, call: Call, *, backlog: bool) -> Completion:
        model, (name, project, _, _) = call.model, self.account
        cost = self.cost(backend, model, backend.worst_case(call.size, call.max_tokens))
        entry = self.reserve(model, cost, backlog=backlog)
        await progress.report(f"{name} for {project.name}: asking {model}")
        done = await backend.call(call, self._settings.model)
        if model.startswith("arn:") and models.version_of(done.model):
            ledger.note_served_by(self._core.store, model, done.model)
        if done.usage:
            cost = self.cost(backend, model, done.usage)
        self.settle(entry, cost)
        log.info("call.ended", model=model, failure=done.failure, **cost._asdict())
        return done
