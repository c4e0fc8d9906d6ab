"""What `consolidate`, `curate` and `tidy` share: ask for edits, confirm them, stage what holds.

A run has two halves. First it asks, which takes minutes, and stages nothing. Then it reads its
files afresh, drops what concerns one that has changed, and commits without giving way.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol, TypeVar

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.runs.limits import Skip
from learnctl_daemon.runs.model_access import Failed
from learnctl_daemon.runs.passes import daily
from learnctl_daemon.runs.run import Run
from learnctl_learning.cleanup import batch, checks, confirm, layout
from learnctl_learning.cleanup.confirm import ConfirmReply, Question
from learnctl_learning.cleanup.edits import Edit, EditsReply, Invalid
from learnctl_learning.cleanup.units import Document
from learnctl_learning.proposals.policy import ChangeKind
from learnctl_learning.redaction import redact
from learnctl_learning.text import count
from learnctl_state.cleanup import seen, texts
from learnctl_state.clock import DAY
from learnctl_state.history.changes import Changes
from learnctl_state.proposals import submission
from learnctl_state.proposals.intent import Prepared
from learnctl_state.proposals.submission import Stage
from learnctl_state.proposals.suggestion import Suggestion
from learnctl_state.repositories.resolver import Project
from learnctl_state.runs import ledger, schedule
from learnctl_state.runs.schedule import Attempt

Reply = TypeVar("Reply")
Result = TypeVar("Result")

BACKLOG_RUNS = 3
"""A day. More would spend on old text the budget that is meant for new work."""
STRIKES = 3
REPEATS_A_RUN = 200


class Pile(Protocol):
    """A module that changes one kind of document: `texts`, `lesson_pile` or `recent_drafts`."""

    def holds(self, changes: Changes, edit: Edit) -> bool:
        """Whether the edit's units are still as they were read."""

    def stage(self, changes: Changes, edits: Sequence[Edit]) -> None: ...


@dataclass
class Plan:
    documents: Sequence[Document]
    seen: set[str]
    direct: list[Edit] = field(default_factory=list)
    waiting: list[Edit] = field(default_factory=list)
    after: dict[Document, Document] = field(default_factory=dict)


def due(core: Core, project: Project, last: Attempt | None) -> float | None:
    if last is None:
        return daily(core, project, last)
    idle = last.reason == "no_backend" and core.settings(project).model.backend == "none"
    spent = last.more and ledger.runs_today(core.store, last.name, project.id) >= BACKLOG_RUNS
    return last.at + DAY if idle or spent else daily(core, project, last)


class Cleaning:
    def __init__(self, run: Run, is_worthwhile: Callable[[Edit], bool] = lambda edit: True) -> None:
        self.run = run
        self._is_worthwhile = is_worthwhile
        self._asked = False
        self._skip: Skip | None = None

    @contextmanager
    def if_possible(self) -> Iterator[None]:
        """Wraps work that needs the model. If that is skipped, the run goes on with the rest."""
        try:
            yield
        except Skip as skip:
            self._skip = skip

    async def ask(
        self,
        system: str,
        prompt: str,
        reply: type[Reply],
        check: Callable[[Reply], Result],
        give_up: dict[str, set[str]],
    ) -> Result:
        """Ask, and check the reply. A reply that is refused gets one more try.

        After three runs that fail so, the keys in `give_up` are stored as seen.
        """
        run = self.run
        try:
            try:
                return await run_sync(check, await self._call(system, prompt, reply))
            except Invalid as refused:
                prompt = batch.again(prompt, str(refused))
                return await run_sync(check, await self._call(system, prompt, reply))
        except Invalid as refused:
            failure = Failed("invalid_reply", f"The reply was refused whole. {refused}")
        except Failed as failed:
            failure = failed
        last = schedule.last_attempt(run.store, run.part, run.project.id)
        out = last and last.reason == failure.reason and (last.failures + 1) % STRIKES == 0
        if out and failure.reason in ("invalid_reply", "too_long") and not run.options.dry_run:
            changes = Changes(run.store)
            changes.on_commit(seen.keep, give_up)
            await run.commit(changes)
            run.result.report.append("After three such runs, this text is left as it is.")
        raise failure

    async def confirmed(self, questions: Sequence[Question]) -> list[bool]:
        if not questions:
            return []
        prompt = await run_sync(confirm.prompt, questions)
        verdicts = confirm.confirmed(
            await self._call(confirm.SYSTEM, prompt, ConfirmReply), questions
        )
        if rejected := verdicts.count(False):
            self.say(f"Left out {count(rejected, 'edit')} that the second call did not confirm.")
        return verdicts

    async def plan(self, documents: Sequence[Document]) -> Plan:
        plan = Plan(documents, seen.keys(self.run.store, (each.path for each in documents)))
        found = (edit for document in documents for edit in layout.repeats(document))
        repeats = self._allowed(await run_sync(list, found))
        edits, gone = repeats[:REPEATS_A_RUN], {unit for edit in repeats for unit in edit.units}
        self.run.result.more |= len(edits) < len(repeats)
        units = [unit for document in documents for unit in document.units if unit not in gone]
        shown = await run_sync(batch.choose, units, plan.seen)
        if shown.fresh and sum(not unit.level for unit in shown.units.values()) > 1:
            with self.if_possible():
                edits += await self._edits(plan, shown)
                plan.seen |= {unit.key for unit in shown.fresh}
                self.run.result.more |= shown.more
        plan.waiting = [edit for edit in edits if edit.doubt]
        plan.direct = await run_sync(layout.feasible, [edit for edit in edits if not edit.doubt])
        plan.after = await run_sync(layout.apply, plan.direct)
        if self._asked and (left := len(edits) - len(plan.waiting) - len(plan.direct)):
            self.say(f"Left out {count(left, 'edit')} that would have changed how the rest reads.")
        return plan

    def carry_out(self, changes: Changes, plan: Plan, records: Pile = texts) -> None:
        """`records` changes the documents that are no Markdown file, but a folder of them."""

        def pile(edit: Edit) -> Pile:
            return records if edit.target.kind == "record" else texts

        late = [e for e in (*plan.direct, *plan.waiting) if not pile(e).holds(changes, e)]
        if late:
            plan.direct = layout.feasible([edit for edit in plan.direct if edit not in late])
            plan.after = layout.apply(plan.direct)
            plan.seen -= {unit.key for edit in late for unit in (edit.target, *edit.units)}
            self.left_alone(*dict.fromkeys(each.name for edit in late for each in edit.documents))
        for each in dict.fromkeys(map(pile, plan.direct)):
            each.stage(changes, [edit for edit in plan.direct if pile(edit) is each])
        changes.fingerprints += [each for edit in plan.direct for each in edit.fingerprints]
        changes.report += [edit.title for edit in plan.direct]
        for before, after in plan.after.items():
            changes.report.append(_sizes(before, after))
            plan.seen |= _keys(after) - _keys(before)
        for edit in (edit for edit in plan.waiting if edit not in late):
            path, stage = edit.changed[0].document.path, partial(pile(edit).stage, edits=[edit])
            target = f"{path}/{edit.changed[0].name}".rstrip("/")
            self.submit(changes, edit.title, edit.fingerprints[0], stage, target, edit.doubt)
        changes.on_commit(seen.keep, _shown(plan))

    def submit(
        self,
        changes: Changes,
        title: str,
        fingerprint: str,
        stage: Stage,
        target: str = "",
        doubt: str = "",
        kind: ChangeKind = "cleanup",
        skill: str = "",
    ) -> None:
        """With a `doubt` it waits for a person, who is given that as the reason."""
        run, title = self.run, redact(title)
        suggestion = Suggestion(
            intent=Prepared(skill),
            kind="judgement" if doubt else kind,
            actor=run.part,
            project=run.project.id,
            target=target,
            title=title,
            fingerprint=fingerprint,
            reason=doubt,
        )
        try:
            submission.submit(changes, run.settings, suggestion, stage)
        except Invalid as invalid:
            self.say(f"Left out: {title}. {invalid}")

    def is_ruled_out(self, fingerprints: Iterable[str]) -> bool:
        return any(self.run.store.ruled_out.has("item", each) for each in fingerprints)

    def say(self, line: str) -> None:
        """Add a line to the run's report, which is shown even if the run changes nothing."""
        self.run.result.report.append(line)

    def left_alone(self, *names: str) -> None:
        self.say(f"Changed during the run, and left for the next: {', '.join(names)}.")

    async def commit(self, changes: Changes, summary: str) -> None:
        if not self._asked and not changes.report:
            raise self._skip or Skip("nothing_new")
        if self._skip:
            self.say(f"What needs the model has to wait. {self._skip.detail}")
            self.run.result.more = True
        await self.run.commit(changes, summary)

    async def _call(self, system: str, prompt: str, reply: type[Reply]) -> Reply:
        answer = await self.run.ask(system, prompt, reply)
        self._asked = True
        return answer

    async def _edits(self, plan: Plan, shown: batch.Batch) -> list[Edit]:
        found = await self.ask(
            batch.system(self.run.part),
            await run_sync(batch.prompt, shown),
            EditsReply,
            lambda reply: checks.check(reply, shown.units),
            _shown(Plan(plan.documents, plan.seen | {u.key for u in shown.fresh})),
        )
        allowed = self._allowed(found)
        resolutions = [edit for edit in allowed if edit.kind == "resolve"]
        others = [edit for edit in allowed if edit.kind != "resolve"]
        verdicts = await self.confirmed([confirm.about(edit) for edit in others])
        return resolutions + [edit for edit, same in zip(others, verdicts, strict=True) if same]

    def _allowed(self, edits: Sequence[Edit]) -> list[Edit]:
        return [
            e for e in edits if self._is_worthwhile(e) and not self.is_ruled_out(e.fingerprints)
        ]


def _shown(plan: Plan) -> dict[str, set[str]]:
    """The seen units' keys by path. Those from before the edits stay, so an undo costs no call."""
    return {
        each.path: (_keys(each) | _keys(plan.after.get(each, each))) & plan.seen
        for each in plan.documents
    }


def _keys(document: Document) -> set[str]:
    return {unit.key for unit in document.units}


def _sizes(before: Document, after: Document) -> str:
    sizes = f"{len(before.text):,} → {len(after.text):,} characters"
    if before.units[0].kind == "record":
        sizes = f"{len(before.units):,} → {len(after.units):,}, {sizes}"
    return f"{before.name}: {sizes}"
