"""A run's access to the model. Every call goes through `ask`, and so under every limit."""

import os
from typing import Any, Literal, NamedTuple, TypeVar

import msgspec

from learnctl_daemon import progress
from learnctl_daemon.backends.base import Backend, Call, Failure
from learnctl_daemon.backends.choice import Backends
from learnctl_daemon.core import Core
from learnctl_daemon.logs import log
from learnctl_daemon.runs import limits
from learnctl_daemon.runs.limits import Skip
from learnctl_learning.redaction import redact
from learnctl_learning.text import clip
from learnctl_state.projects.resolver import Project
from learnctl_state.runs import ledger
from learnctl_state.runs.ledger import Cost

Reply = TypeVar("Reply")
Tier = Literal["fast", "deep"]


class Failed(Exception):
    """No valid result. Raise it with `invalid_reply` for a reply that fails a pass's checks."""

    def __init__(self, reason: Failure, detail: str, retry_after: float = 0) -> None:
        super().__init__(detail)
        self.reason = reason
        self.detail = clip(redact(detail), 500)
        self.retry_after = retry_after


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
        """A run passes the cooldown and the cap once, however many calls it then makes."""
        if not self._admitted and not self._force:
            name, project, cap, _ = self.account
            limits.check_pace(self._core, self._settings, name, project.id, cap)
        self._admitted = True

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
    ) -> Reply:
        """Raises `Skip` or `Failed`.

        A call for `backlog` gets only part of the budget. One for `when_idle` does not draw on the
        person's own quota while they work.
        """
        backend = await self.backend()
        self.admit()
        core, settings, (name, project, cap, capped) = self._core, self._settings, self.account
        model = settings.model.fast if tier == "fast" else settings.model.deep
        timeout = getattr(settings.limits, f"{tier}_timeout_seconds")
        call = Call(model, system, prompt, _schema(reply), max_tokens, timeout)
        worst = backend.worst_case(call)
        cost = ledger.cost(settings.model, model, worst.input_tokens, worst.output_tokens)
        limits.check_shared_quota(core, backend, history=when_idle)
        limits.check_budget(core, cost, capped, backlog=backlog and cap is not None)
        entry = ledger.reserve(
            core.store, self._run, name, project.id, settings.model.backend, model, cost
        )
        await progress.report(f"{name} for {project.name}: asking {model}")
        done = await backend.call(call, settings.model)
        if used := done.usage:
            cost = ledger.cost(settings.model, model, used.input_tokens, used.output_tokens)
        ledger.settle(core.store, entry, cost)
        self.spent = Cost(self.spent.tokens + cost.tokens, self.spent.usd + cost.usd)
        log.info("call.ended", model=model, failure=done.failure, **cost._asdict())
        if done.failure:
            raise Failed(done.failure, done.message, done.retry_after)
        limits.resume_backend(core)
        try:
            return msgspec.json.decode(done.text, type=reply)
        except (msgspec.DecodeError, RecursionError) as error:
            raise Failed("invalid_reply", f"The reply does not fit its schema: {error}") from None


def _schema(reply: type) -> dict[str, Any]:
    """With its root inlined, as the API wants, and without docstrings, which cost tokens."""
    schema = msgspec.json.schema(reply)
    definitions = schema["$defs"]
    for definition in definitions.values():
        definition.pop("description", None)
    root: dict[str, Any] = definitions.pop(schema["$ref"].rpartition("/")[2])
    return root | {"$defs": definitions} if definitions else root
