"""`trial`: the changes that wait, and then the additions of forks whose originals have moved on."""

from collections.abc import Iterator
from contextlib import suppress

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.runs.limits import Skip
from learnctl_daemon.runs.passes import Pass
from learnctl_daemon.runs.run import Run
from learnctl_daemon.trials.trial import Trial, cases_of
from learnctl_learning.skills.files import MAIN
from learnctl_learning.trials.cases import WENT_WRONG, tag_for
from learnctl_protocol.errors import Refusal
from learnctl_state.clock import MINUTE
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.proposals import proposals
from learnctl_state.repositories.resolver import GLOBAL, Project
from learnctl_state.runs.schedule import Attempt
from learnctl_state.skills import additions, removals, suites
from learnctl_state.skills.additions import Found
from learnctl_state.skills.provenance import Place
from learnctl_state.store import Store
from learnctl_state.trials import results, subjects
from learnctl_state.trials.subjects import Subject


async def work(run: Run) -> None:
    """One trial. One that is over the budget makes way for the next."""
    untried, skipped = await run_sync(list, _untried(run.store, run.project)), Skip("nothing_new")
    for place, (subject, addition) in enumerate(untried, 1):
        run.result.more = place < len(untried)
        try:
            return await _try(run, subject, addition)
        except Skip as skip:
            if skip.reason != "budget":
                raise
            skipped = skip
    raise skipped


async def _try(run: Run, subject: Subject, addition: Found | None) -> None:
    trial, changes = await Trial.plan(run, subject), Changes(run.store)
    if run.options.dry_run:
        run.result.report.append(
            f"Would try {subject.skill}, for ${trial.view.most_usd:.2f} at most."
        )
        return
    run.model.admit()
    result = await trial.carry_out(when_idle=not run.options.requested)
    changes.report.append(f"Tried {subject.skill} {subject.compared}: {result.summary}.")
    needless = result.verdict == "same" and result.before.passed == result.before.runs
    if addition and (needless or result.verdict == "worse"):
        finding = "passes its cases without it" if needless else "does worse with it"
        reason = f"Since its original changed, {subject.skill} {finding}. Trial: {result.summary}."
        removals.offer(changes, run.settings, addition, run.part, reason)
    await run.commit(changes)


def _untried(store: Store, project: Project) -> Iterator[tuple[Subject, Found | None]]:
    for proposal in proposals.waiting(store, [project.id]):
        with suppress(Refusal, OSError):
            if proposal.latest.actor != TRIAL.name and not results.of_proposal(store, proposal):
                cases_of(store, subject := results.subject_of(store, proposal))
                yield subject, None
    for found in additions.in_part(store, project.id):
        tag, merged_at = tag_for(found.added.title), _last_merge(store, project, found.skill)
        with suppress(Refusal, OSError):
            if merged_at and not results.was_tried(store, project.id, found.skill, tag, merged_at):
                subject = subjects.of_addition(store, project, found, tag)
                # Other cases would pass without it whether or not it is needed.
                own = [c for c in cases_of(store, subject)[0] if {tag, WENT_WRONG} <= {*c.tags}]
                if own and _is_older(store, project, subject.skill, own[0].name, merged_at):
                    yield subject, found


def _last_merge(store: Store, project: Project, skill: str) -> float:
    """When the fork's base was last renewed. The first time was its making."""
    bases = [Place(store.folder(each), skill).base / MAIN for each in (project.id, GLOBAL.id)]
    renewals = operations.touching(store, bases)[1:]
    return renewals[-1].at if renewals else 0


def _is_older(store: Store, project: Project, skill: str, case: str, than: float) -> bool:
    """An addition that came after the merge was written for the new original."""
    written = operations.touching(
        store, [suites.folder(store, project.id, skill) / case / "prompt.md"]
    )
    return not written or written[0].at <= than


def _due(core: Core, project: Project, last: Attempt | None) -> float | None:
    return core.started_at if last is None else last.at + (0 if last.more else 15 * MINUTE)


TRIAL = Pass(name="trial", work=work, due=_due, covers_global=True)
