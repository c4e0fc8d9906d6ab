"""Which pass runs when, one run at a time, and what is made of how a run ended."""

from contextlib import nullcontext
from typing import TYPE_CHECKING

import anyio

from learnctl_daemon.logs import log
from learnctl_daemon.runs import limits
from learnctl_daemon.runs.limits import Skip
from learnctl_daemon.runs.run import Failed, Options, Pass, Run
from learnctl_learning.redaction import redact
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.runs import RunResult
from learnctl_state.clock import DAY, HOUR, MINUTE
from learnctl_state.locks import try_lock
from learnctl_state.projects.resolver import GLOBAL, Project
from learnctl_state.runs import chunks, schedule
from learnctl_state.runs.schedule import Attempt

if TYPE_CHECKING:
    from learnctl_daemon.app import App

FIRST_BACK_OFF = 2 * MINUTE
LONGEST_BACK_OFF = 6 * HOUR
_BACKEND_PAUSES = {"auth": 6 * HOUR, "quota": HOUR}
_FINISHED = (None, "nothing_new", "too_few_turns")
# How soon a skipped pass is tried again. Asking costs nothing: the limits are checked each time.
_RETRIES = {"no_backend": 15 * MINUTE, "daily_cap": 15 * MINUTE, "budget": 15 * MINUTE}


class Scheduler:
    def __init__(self, app: "App") -> None:
        self._app = app
        self.passes = {each.name: each for feature in app.features for each in feature.passes}
        self.lock = anyio.Lock()
        """Held for a whole run. Hold it to do something that no run may overlap."""
        self.current: str | None = None

    def leaders(self, project: Project) -> list[Pass]:
        """The passes that have runs of their own."""
        own = (each for each in self.passes.values() if not each.within)
        return [each for each in own if project != GLOBAL or each.covers_global]

    def followers(self, leader: Pass, project: Project) -> list[Pass]:
        settings = self._app.settings(project)
        return [p for p in self.passes.values() if p.within == leader.name and p.is_on(settings)]

    def next_at(self, kind: Pass, project: Project) -> float | None:
        """When the schedule will next try a pass; None if as things stand it will not."""
        app, settings = self._app, self._app.settings(project)
        if (
            settings.schedule == "manual"
            or not kind.is_on(settings)
            or app.config.excludes(project)
        ):
            return None
        last = schedule.last_attempt(app.store, kind.name, project.id)
        due = kind.due(app, project, last)
        if due is None or last is None:
            return due
        return max(due, last.retry_at, last.at + _RETRIES.get(last.reason or "", MINUTE))

    async def tick(self) -> list[RunResult]:
        """Give each pass that is due one run. Projects in use go first, then who waited longest."""
        app = self._app
        due: list[tuple[bool, float, Pass, Project]] = []
        for project in [*app.projects.all(), GLOBAL]:
            sql = "SELECT max(last_at) FROM sessions WHERE project = ?"
            quiet = (app.store.db.value(sql, project.id) or 0) < app.clock() - chunks.FRESH
            for kind in self.leaders(project):
                if self._is_due(kind, project):
                    last = schedule.last_attempt(app.store, kind.name, project.id)
                    due.append((quiet, (last and last.finished_at) or 0, kind, project))
            await app.give_way()
        results = []
        for _, _, kind, project in sorted(due, key=lambda entry: entry[:2]):
            if self._is_due(kind, project):  # still: the earlier runs may have taken minutes
                results.append(await self.run(kind, project, Options()))
                await app.give_way()
        return results

    async def run(self, kind: Pass, project: Project, options: Options) -> RunResult:
        """Also for a `Pass` that is in no feature, made for one command that needs the model."""
        if self.current:
            await self._app.progress(f"Waiting for {self.current}")
        async with self.lock:
            run = Run(self._app, self.passes.get(kind.within, kind), project, options)
            result, retry_after = run.result, 0.0
            result.name, self.current = kind.name, f"{kind.name} for {project.name}"
            try:
                await self._work(run, kind)
            except Skip as skip:
                result.outcome, result.reason, result.detail = "skipped", skip.reason, skip.detail
            except Failed as failed:
                result.outcome, result.reason, result.detail = (
                    "failed",
                    failed.reason,
                    failed.detail,
                )
                retry_after = failed.retry_after
                self._after_failure(run, failed)
            except Exception as error:
                if not isinstance(error, Refusal):
                    self._app.failed("run.crashed", error, name=kind.name)
                result.outcome, result.reason, result.detail = "failed", "error", redact(str(error))
            finally:
                self.current = None
            self._record(run, retry_after)
            return result

    def _is_due(self, kind: Pass, project: Project) -> bool:
        at = None if schedule.paused_until(self._app.store) else self.next_at(kind, project)
        return at is not None and at <= self._app.clock()

    async def _work(self, run: Run, kind: Pass) -> None:
        app = self._app
        if app.config.excludes(run.project):
            raise Skip("disabled", "The project is excluded.")
        if not kind.is_on(run.settings):
            raise Skip("disabled", "It is switched off in the config.")
        if schedule.paused_until(app.store):
            raise Skip("disabled", "learnctl is paused: see `learnctl resume`.")
        locks = kind.locks or run.leader.locks
        with try_lock(app.paths.memory_lock) if locks else nullcontext(True) as held:
            if not held:
                raise Skip("locked", f"Something else holds {app.paths.memory_lock}.")
            worked = False
            for part in [kind, *self.followers(kind, run.project)]:
                run.part, run.chunk = part, None
                try:
                    await part.work(run)
                    worked = True
                except Skip as skip:
                    if skip.reason == "nothing_new":
                        continue
                    if not worked:
                        raise
                    run.result.report.append(f"{run.part.name} has to wait. {skip.detail}")
                    run.result.more = True
            if not worked:
                raise Skip("nothing_new")

    def _after_failure(self, run: Run, failed: Failed) -> None:
        if run.part.name != run.result.name:
            run.result.detail = f"In {run.part.name}: {failed.detail}"
        if failed.reason in _BACKEND_PAUSES:
            seconds = min(failed.retry_after, 7 * DAY) or _BACKEND_PAUSES[failed.reason]
            limits.pause_backend(self._app, failed.detail, seconds)
        of_chunk = failed.reason in ("invalid_reply", "too_long") and not run.options.dry_run
        if of_chunk and run.chunk and chunks.strike(run.store, run.chunk):
            log.warning("chunk.parked", name=run.part.name, project=run.project.id)
            run.result.report.append("These turns were parked after three invalid replies.")

    def _record(self, run: Run, retry_after: float) -> None:
        result, now = run.result, self._app.clock()
        key = (run.leader.name, run.project.id)
        last = schedule.last_attempt(run.store, *key) or Attempt(
            *key, now, "", None, "", finished_at=None, more=False, failures=0, retry_at=0
        )
        if run.options.requested or result.outcome != "skipped" or result.reason != last.reason:
            (log.warning if result.outcome == "failed" else log.info)(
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
            if result.name == run.leader.name:
                last.finished_at, last.more = now, result.more
        last.at, last.outcome, last.reason = now, result.outcome, result.reason
        last.detail = result.detail
        schedule.save(run.store, last)
