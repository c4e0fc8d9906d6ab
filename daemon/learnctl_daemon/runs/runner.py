"""One run at a time, scheduled or not, and what is made of how it ended."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio

from learnctl_daemon import progress
from learnctl_daemon.backends.choice import Backends
from learnctl_daemon.core import Core
from learnctl_daemon.logs import log
from learnctl_daemon.runs import limits
from learnctl_daemon.runs.limits import Skip
from learnctl_daemon.runs.model_access import Account, Failed, ModelAccess
from learnctl_daemon.runs.run import Options, Run, Work
from learnctl_learning.redaction import redact
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.runs import RunResult
from learnctl_state.clock import DAY, HOUR, MINUTE
from learnctl_state.repositories.resolver import Project
from learnctl_state.runs import chunks, schedule
from learnctl_state.runs.schedule import Attempt

FIRST_BACK_OFF = 2 * MINUTE
LONGEST_BACK_OFF = 6 * HOUR
_BACKEND_PAUSES = {"auth": 6 * HOUR, "quota": HOUR}
_FINISHED = (None, "nothing_new", "too_few_turns")


class Runner:
    def __init__(self, core: Core, backends: Backends, capped: tuple[str, ...]) -> None:
        self._core, self._backends, self._capped = core, backends, capped
        self._lock = anyio.Lock()
        self.current: str | None = None

    @asynccontextmanager
    async def alone(self) -> AsyncIterator[None]:
        """Wait for the current run to end, and let none start until the block is left."""
        if self.current:
            await progress.report(f"Waiting for {self.current}")
        async with self._lock:
            yield

    async def run(
        self,
        name: str,
        project: Project,
        options: Options,
        work: Work,
        *,
        counts_as: str = "",
        cap: int | None = None,
    ) -> RunResult:
        """Do work that may ask the model. However it ends, that is in the result."""
        async with self.alone():
            account = Account(counts_as or name, project, cap, self._capped)
            model = ModelAccess(self._core, self._backends, account, force=options.force)
            run = Run(self._core, name, model, options)
            result, retry_after = run.result, 0.0
            self.current = f"{name} for {project.name}"
            try:
                schedule.follow_clock(run.store)
                self._require_on(run)
                await work(run)
            except Skip as skip:
                result.outcome, result.reason, result.detail = "skipped", skip.reason, skip.detail
            except Failed as error:
                result.outcome, result.reason, result.detail = "failed", error.reason, error.detail
                retry_after = error.retry_after
                self._after_failure(run, error)
            except Exception as error:
                if not isinstance(error, Refusal):
                    self._core.failed("run.crashed", error, name=name)
                result.outcome, result.reason, result.detail = "failed", "error", redact(str(error))
            finally:
                self.current = None
            result.tokens, result.usd = model.spent
            run.finish()
            self._record(run, retry_after)
            return result

    def _require_on(self, run: Run) -> None:
        if self._core.config.excludes(run.project):
            raise Skip("disabled", "The project is excluded.")
        if self._core.config.withholds(run.project):
            hint = "`learnctl projects merge FROM INTO` says whose it was."
            raise Skip("disabled", f"This worktree is gone, and may be an excluded one's. {hint}")
        if not run.settings.enabled:
            raise Skip("disabled", "It is switched off in the config.")
        if schedule.paused_until(run.store):
            raise Skip("disabled", "learnctl is paused: see `learnctl resume`.")

    def _after_failure(self, run: Run, failed: Failed) -> None:
        if run.part != run.result.name:
            run.result.detail = f"In {run.part}: {failed.detail}"
        if failed.reason in _BACKEND_PAUSES:
            seconds = min(failed.retry_after, 7 * DAY) or _BACKEND_PAUSES[failed.reason]
            limits.pause_backend(self._core, failed.detail, seconds)
        of_chunk = failed.reason in ("invalid_reply", "too_long") and not run.options.dry_run
        if of_chunk and run.chunk and chunks.strike(run.store, run.chunk):
            log.warning("chunk.parked", name=run.part, project=run.project.id)
            run.result.report.append("These turns were parked after three failed tries.")

    def _record(self, run: Run, retry_after: float) -> None:
        result, now = run.result, self._core.clock()
        key = (run.model.account.name, run.project.id)
        last = schedule.last_attempt(run.store, *key) or Attempt(*key, now)
        if run.options.requested or result.outcome != "skipped" or result.reason != last.reason:
            write = log.warning if result.outcome == "failed" else log.info
            write(
                f"run.{result.outcome}",
                **{"pass": result.name, "project": result.project},
                reason=result.reason,
                detail=result.detail,
            )
        if run.options.dry_run:
            return
        if result.outcome == "failed":
            back_off = min(FIRST_BACK_OFF * 2 ** min(last.failures, 16), LONGEST_BACK_OFF)
            last.failures += 1
            if result.reason not in _BACKEND_PAUSES:  # the pause ends as soon as it is put right
                last.retry_at = now + max(back_off, min(retry_after, DAY))
        elif result.reason in _FINISHED:
            last.failures, last.retry_at = 0, 0
            if result.name == run.model.account.name:
                last.finished_at, last.more = now, result.more
        last.at, last.outcome, last.reason = now, result.outcome, result.reason
        last.detail = result.detail
        schedule.save(run.store, last)
