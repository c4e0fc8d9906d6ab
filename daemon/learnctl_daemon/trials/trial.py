"""One trial: a skill's cases on two of its texts, under a run's limits.

The most that it can cost is reserved first. The host checks its own ceiling only between runs, so
it is given one run at a time, and none is started unless its own worst case fits in what is left.
"""

import shlex
import time
from dataclasses import dataclass
from pathlib import Path

from anyio.to_thread import run_sync

from learnctl_daemon import progress
from learnctl_daemon.backends import claude_eval
from learnctl_daemon.backends.base import Backend, Usage
from learnctl_daemon.backends.claude_eval import Ended, Evaluator
from learnctl_daemon.logs import log
from learnctl_daemon.runs import limits
from learnctl_daemon.runs.limits import Skip
from learnctl_daemon.runs.model_access import Failed
from learnctl_daemon.runs.run import Run
from learnctl_learning.redaction import redact
from learnctl_learning.skills.files import MAIN
from learnctl_learning.text import clip, count, one_line
from learnctl_learning.trials import suite, verdict
from learnctl_learning.trials.suite import Runnable
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.trials import CaseResult, RunCounts, TrialView
from learnctl_state.runs import schedule
from learnctl_state.runs.ledger import Cost
from learnctl_state.skills import suites
from learnctl_state.store import Store
from learnctl_state.trials import results
from learnctl_state.trials.subjects import Subject


class NoCases(Refusal):
    pass


def cases_of(store: Store, subject: Subject, *, shell: bool = False) -> tuple[list[Runnable], int]:
    """Those that can be run, and how many more would need a shell. Refuses if there are none."""
    if subject.before == subject.after:
        raise Refusal(f"There is no change in {subject.skill} to try.")
    found = subject.cases(store)
    if usable := [case for case in found if shell or not case.needs_shell]:
        return usable, len(found) - len(usable)
    if found:
        raise NoCases(f"Every case of {subject.skill} needs a shell.", "--shell gives it one.")
    folder = suites.folder(store, subject.project.id, subject.skill)
    hint = f"The scout writes them with a change. Yours go in {folder}/CASE/: see `--help`."
    raise NoCases(f"{subject.skill} has no cases.", hint)


@dataclass
class Trial:
    run: Run
    subject: Subject
    cases: list[Runnable]
    runs: int
    backend: Backend
    evaluator: Evaluator
    view: TrialView

    @classmethod
    async def plan(
        cls, run: Run, subject: Subject, *, runs: int = verdict.LEAST_RUNS, shell: bool = False
    ) -> "Trial":
        """Spends nothing. Raises `Refusal` or `Skip` if it cannot be run."""
        cases, left_out = await run_sync(lambda: cases_of(run.store, subject, shell=shell))
        backend, settings = await run.model.backend(), run.settings.model
        try:
            account = backend.account(settings)
            binary = await run_sync(claude_eval.program, settings)
        except ValueError as error:
            raise Skip("no_backend", str(error)) from None
        notes = [f"Left out {count(left_out, 'case')} for want of --shell."] if left_out else []
        view = TrialView(
            skill=subject.skill,
            compared=subject.compared,
            before=RunCounts(),
            after=RunCounts(),
            cases=[CaseResult(case.name, RunCounts(), RunCounts()) for case in cases],
            notes=notes,
            model=settings.deep,
            most_usd=0,
        )
        evaluator = Evaluator(binary, settings, account, backend.shares_quota, shell)
        trial = cls(run, subject, cases, runs, backend, evaluator, view)
        dearest = max(trial._worst(case).usd for case in cases)
        ceiling = run.settings.limits.trial_usd
        if dearest > ceiling or not ceiling:
            message = f"One run could take ${dearest:.2f}, and limits.trial_usd is ${ceiling:.2f}."
            raise Skip("budget", message)
        view.most_usd = trial._most().usd
        return trial

    async def carry_out(
        self, *, backlog: bool = False, when_idle: bool = False, attended: bool = False
    ) -> TrialView:
        """Run the trial and store its result, even if it is cut short.

        An `attended` trial stops when its command is interrupted.
        """
        run, view, most = self.run, self.view, self._most()
        run.model.require_on()
        limits.check_shared_quota(run.core, self.backend, history=when_idle)
        entry, spent = run.model.reserve(view.model, most, backlog=backlog), Cost()
        deadline = time.monotonic() + run.settings.limits.deep_timeout_seconds
        order = [
            (case, texts, tallies)
            for _ in range(self.runs)
            for case, counts in zip(self.cases, view.cases, strict=True)
            for texts, tallies in (
                (self.subject.before, [counts.before, view.before]),
                (self.subject.after, [counts.after, view.after]),
            )
        ]
        ended, setup = Ended(), self._setup()
        for done, (case, texts, tallies) in enumerate(order):
            worst = self._worst(case)
            await progress.report(f"Trying {view.skill}", done, len(order))
            left = "The command was interrupted." if attended and not progress.sink.get() else ""
            if reason := left or self._why_stop(spent.plus(worst), most, deadline):
                view.notes.append(f"Stopped after {done} of {len(order)} runs. {reason}")
                break
            plugin = await run_sync(suite.plugin, view.skill, texts, case, setup)
            ended = await self.evaluator.run(plugin, deadline - time.monotonic())
            spent = spent.plus(self._cost(ended.usage) if ended.usage else worst)
            self._count(case, ended, tallies)
            if ended.failure in ("auth", "quota"):
                break
        run.model.settle(entry, spent)
        if ended.failure in ("auth", "quota"):
            raise Failed(ended.failure, ended.error)
        return self._conclude(spent)

    def _count(self, case: Runnable, ended: Ended, tallies: list[RunCounts]) -> None:
        for tally in tallies:
            if ended.error:
                tally.errors += 1
            else:
                tally.runs += 1
                tally.passed += int(ended.passed)
        note = f"{case.name}: {clip(one_line(redact(ended.error)), 300)}"
        if ended.error and note not in self.view.notes:
            self.view.notes.append(note)

    def _conclude(self, spent: Cost) -> TrialView:
        view = self.view
        counts = [
            ((c.before.passed, c.before.runs), (c.after.passed, c.after.runs)) for c in view.cases
        ]
        view.verdict = verdict.judge(counts)
        echoing = [case.name for case in self.cases if case.echoes(self.subject.added)]
        telling = [
            each for each, case in zip(counts, self.cases, strict=True) if case.name not in echoing
        ]
        if view.verdict == "better" and verdict.judge(telling) != "better":
            view.verdict = "inconclusive"
            view.notes.append(f"{', '.join(echoing)} only checks for words that the new text has.")
        view.tested = _what_was_tested(self.cases)
        view.usd, view.at = spent.usd, self.run.core.clock()
        results.save(self.run.store, self.subject, view)
        log.info("trial.ended", skill=view.skill, verdict=view.verdict, **spent._asdict())
        return view

    def _why_stop(self, at_worst: Cost, most: Cost, deadline: float) -> str:
        try:
            self.run.model.require_on()
        except Skip as skip:
            return skip.detail
        if schedule.paused_until(self.run.store):
            return "learnctl was paused."
        if time.monotonic() >= deadline:
            return "The time of limits.deep_timeout_seconds was up."
        dear = at_worst.usd > most.usd or at_worst.tokens > most.tokens
        return "The next could have passed limits.trial_usd." if dear else ""

    def _cost(self, usage: Usage) -> Cost:
        return self.run.model.cost(self.backend, self.view.model, usage)

    def _worst(self, case: Runnable) -> Cost:
        sides = (self.subject.before, self.subject.after)
        size = max(
            len((side.get(MAIN, "") + case.request + case.system).encode()) for side in sides
        )
        return self._cost(claude_eval.worst_case(size, case.turns))

    def _most(self) -> Cost:
        """Every run at its worst or, if that is less, what the ceiling buys."""
        each, ceiling = [*map(self._worst, self.cases)], self.run.settings.limits.trial_usd
        tokens = 2 * self.runs * sum(cost.tokens for cost in each)
        usd = 2 * self.runs * sum(cost.usd for cost in each)
        if usd <= ceiling:
            return Cost(tokens, usd)
        cheapest = self._cost(Usage(input_tokens=1)).usd
        return Cost(min(tokens, int(ceiling / cheapest)) if cheapest else tokens, ceiling)

    def _setup(self) -> str:
        """With a shell, the work folder is a copy of the last commit, with no way back to it."""
        if not self.evaluator.shell:
            return ""
        root = self.subject.project.root
        if not (root and Path(root, ".git").exists()):
            return "true\n"
        return f"set -o pipefail\ngit -C {shlex.quote(root)} archive HEAD | tar -xf -\n"


def _what_was_tested(cases: list[Runnable]) -> str:
    if any(case.rehearsed for case in cases):
        return (
            "It tested which commands the agent runs, in a stand-in shell. It did not test what"
            " they do, or any step that is no command."
        )
    if all(case.words_wanted for case in cases):
        return "It tested only the words of the agent's answer, and nothing that the agent does."
    return "It tested the calls and files that the cases name, and nothing else."
