"""Which pass runs when."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.pacing import paced
from learnctl_daemon.runs.limits import Skip
from learnctl_daemon.runs.passes import Pass
from learnctl_daemon.runs.run import Options, Run
from learnctl_daemon.runs.runner import Runner
from learnctl_protocol.messages.runs import RunResult
from learnctl_state.clock import MINUTE
from learnctl_state.locks import try_lock
from learnctl_state.repositories.resolver import GLOBAL, Project
from learnctl_state.runs import chunks, schedule
from learnctl_state.transcripts import turns

# How soon a skipped pass is tried again. Asking costs nothing: the limits are checked each time.
_RETRIES = {"no_backend": 15 * MINUTE, "daily_cap": 15 * MINUTE, "budget": 15 * MINUTE}


class Scheduler:
    def __init__(self, core: Core, runner: Runner, passes: Sequence[Pass]) -> None:
        self._core, self._runner, self._leaders = core, runner, passes
        self.passes = {each.name: each for leader in passes for each in (leader, *leader.parts)}

    def leaders(self, project: Project) -> list[Pass]:
        """The passes that have runs of their own."""
        return [each for each in self._leaders if project != GLOBAL or each.covers_global]

    def next_at(self, kind: Pass, project: Project) -> float | None:
        """When the schedule will next try a pass; None if as things stand it will not."""
        core, settings = self._core, self._core.settings(project)
        if (
            settings.schedule == "manual"
            or not kind.is_on(settings)
            or core.config.excludes(project)
        ):
            return None
        last = schedule.last_attempt(core.store, kind.name, project.id)
        due = kind.due(core, project, last)
        if due is None or last is None:
            return due
        return max(due, last.retry_at, last.at + _RETRIES.get(last.reason or "", MINUTE))

    async def tick(self) -> list[RunResult]:
        """Give each pass that is due one run. Projects in use go first, then who waited longest."""
        schedule.follow_clock(self._core.store)
        results = []
        async for kind, project in paced(self._core, await run_sync(self._due)):
            if self._is_due(kind, project):  # still: the earlier runs may have taken minutes
                results.append(await self.run(kind, project, Options()))
        return results

    def _due(self) -> list[tuple[Pass, Project]]:
        core = self._core
        due: list[tuple[bool, float, Pass, Project]] = []
        for project in [*core.projects.all(), GLOBAL]:
            quiet = turns.last_active(core.store, project.id) < core.clock() - chunks.FRESH
            for kind in self.leaders(project):
                if self._is_due(kind, project):
                    last = schedule.last_attempt(core.store, kind.name, project.id)
                    due.append((quiet, (last and last.finished_at) or 0, kind, project))
        return [(kind, project) for *_, kind, project in sorted(due, key=lambda each: each[:2])]

    async def run(self, kind: Pass, project: Project, options: Options) -> RunResult:
        """A part that is run by itself still counts against the pass that it belongs to."""
        leader = next((each for each in self._leaders if kind in each.parts), kind)
        cap = leader.cap(self._core.settings(project)) if leader.cap else None
        work = partial(_work, kind, kind.locks or leader.locks)
        return await self._runner.run(
            kind.name, project, options, work, counts_as=leader.name, cap=cap
        )

    def _is_due(self, kind: Pass, project: Project) -> bool:
        at = None if schedule.paused_until(self._core.store) else self.next_at(kind, project)
        return at is not None and at <= self._core.clock()


async def _work(kind: Pass, locks: bool, run: Run) -> None:
    if not kind.is_on(run.settings):
        raise Skip("disabled", "It is switched off in the config.")
    lock = run.store.paths.memory_lock
    with try_lock(lock) if locks else nullcontext(True) as held:
        if not held:
            raise Skip("locked", f"Something else holds {lock}.")
        worked = False
        for part in [kind, *kind.parts_on(run.settings)]:
            try:
                await run.do(part.name, part.work)
                worked = True
            except Skip as skip:
                if skip.reason == "nothing_new":
                    continue
                if not worked:
                    raise
                run.result.report.append(f"{run.part} has to wait. {skip.detail}")
                run.result.more = True
        if not worked:
            raise Skip("nothing_new")
