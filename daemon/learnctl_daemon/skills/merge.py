"""Bringing originals' changes into their forks.

- What merges by line or by section is applied at once, with no model.
- What still conflicts goes to the model, and failing that to review. The fork serves meanwhile.
- Unless a person asks, a merge that waits, was rejected or was undone is not tried again.
- A fork has at most one merge in review, which is made again when either side changes.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from anyio.to_thread import run_sync
from msgspec.structs import replace

from learnctl_daemon.core import Core
from learnctl_daemon.logs import log
from learnctl_daemon.runs.run import Options, Run
from learnctl_daemon.runs.runner import Runner
from learnctl_learning.proposals.policy import ChangeKind
from learnctl_learning.skills import conflicts
from learnctl_learning.skills.sections import Conflict
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.skills import Synced
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.proposals import proposals, submission
from learnctl_state.proposals.intent import Prepared
from learnctl_state.proposals.proposals import Proposal
from learnctl_state.proposals.suggestion import Suggestion
from learnctl_state.repositories.resolver import Project
from learnctl_state.skills import additions, forks, removals
from learnctl_state.skills.inventory import Skill
from learnctl_state.skills.provenance import Place
from learnctl_state.store import Store

NAME = "merge"
SYNC_ACTOR = "sync"


async def sync(
    runner: Runner, core: Core, project: Project, skills: Sequence[Skill], requested: bool
) -> list[Synced]:
    """`skills` are forks in one part of the library."""
    results: list[Synced] = []
    questions: list[tuple[Skill, list[Conflict]]] = []
    may_ask = requested or core.settings(project).schedule == "auto"
    for skill in skills:
        found = await _merge(core, project, skill, requested, None if may_ask else {})
        if isinstance(found, Synced):
            results.append(found)
        else:
            questions.append((skill, found))
    answers: dict[Conflict, str] = {}

    async def work(run: Run) -> None:
        for _, asked in questions:
            prompt = conflicts.prompt(asked)
            reply = await run.ask(conflicts.SYSTEM, prompt, conflicts.ConflictsReply)
            answers.update(conflicts.check(reply, asked))

    if questions:
        ran = await runner.run(NAME, project, Options(requested=requested), work)
        for skill, _ in questions:
            # From the files again: a person may have edited them while the model was asked.
            found = await _merge(core, project, skill, requested, answers)
            assert isinstance(found, Synced)
            if found.outcome == "review" and ran.detail:
                found.notes.append(f"The model gave no answer. {ran.detail}")
            results.append(found)
    for skill, result in ((s, r) for s in skills for r in results if r.name == s.name):
        if skill.state == "active":
            result.notes += await _offer_outdated_additions(core, project, skill)
    return results


async def _offer_outdated_additions(core: Core, project: Project, skill: Skill) -> list[str]:
    changes, others = Changes(core.store), [each.id for each in core.projects.all()]
    for found in await run_sync(additions.replacing_missing_steps, core.store, skill, others):
        reason = (
            f'It replaces the step "{found.added.supersedes}", which {skill.name} no longer has.'
        )
        with suppress(Refusal):
            removals.offer(changes, core.settings(project), found, SYNC_ACTOR, reason)
    if changes.effects:
        operations.apply(changes, NAME, project.id, "")
    return changes.report


def withdraw_abandoned(store: Store) -> None:
    """The merges in review whose forks were archived, adopted or undone."""
    for proposal in _in_review(store):
        if not Place(store.folder(proposal.project), proposal.latest.skill).is_fork():
            proposals.move(store, proposal, "withdrawn")


async def _merge(
    core: Core,
    project: Project,
    skill: Skill,
    requested: bool,
    answers: Mapping[Conflict, str] | None,
) -> Synced | list[Conflict]:
    """Merge one fork. With `answers` None, conflicts for the model are returned instead."""
    result, changes = Synced(skill.name, project.id, "skipped"), Changes(core.store)
    if skill.state in ("quarantined", "orphaned"):
        result.notes.append(f"It is {skill.state}: {skill.reason}.")
        return result
    try:
        drift = await run_sync(forks.drift, changes, skill)
        offered = _withdraw_outdated(core.store, skill, drift, replacing=bool(answers))
        if drift is None:
            return Synced(skill.name, project.id, "unchanged")
        if requested:
            core.store.ruled_out.remove("item", [drift.fingerprint])
        elif core.store.ruled_out.has("item", drift.fingerprint):
            raise Refusal("Its original has changed, and that merge was undone or rejected.")
        elif offered and offered.state == "waiting":
            return Synced(skill.name, project.id, "review")
        # Each time that a person saves the fork, its merge is offered again, and at no cost.
        may_ask = answers is None and (requested or not offered)
        if may_ask and (asked := conflicts.askable(drift.merge)):
            return asked
        _submit(core, project, skill, changes, drift, answers or {}, result)
        if drift.partial and result.outcome == "merged":
            rest = await _merge(core, project, skill, requested, {})
            assert isinstance(rest, Synced)
            return replace(rest, notes=result.notes + rest.notes)
    except Refusal as refusal:
        result.notes += filter(None, (refusal.message, refusal.hint))
    except OSError as error:
        result.notes.append(f"Cannot use {error.filename}: {error.strerror}.")
    return result


def _submit(
    core: Core,
    project: Project,
    skill: Skill,
    changes: Changes,
    drift: forks.Drift,
    answers: Mapping[Conflict, str],
    result: Synced,
) -> None:
    settings, files = core.settings(project), drift.merge.settled(answers)
    kind: ChangeKind = "cleanup"
    notes = list(drift.merge.notes)
    for name, conflict in drift.merge.conflicts:
        where = f'{name}, under "{conflict.section}"' if conflict.section else name
        if conflict not in answers:
            kind = "judgement"
            notes.append(f"Both sides changed {where}; the proposal keeps both wordings")
        else:
            if kind == "cleanup" and submission.autonomy_for(settings, skill.name) == "strict":
                kind = "skill"
            notes.append(f"The model settled a conflict in {where}")
    suggestion = Suggestion(
        intent=Prepared(skill.name),
        kind=kind,
        actor=NAME,
        project=project.id,
        target=f"merge into {skill.place.path}",
        title=f"Merge the original's changes into the fork of {skill.name}",
        fingerprint=drift.fingerprint,
        reason="\n".join(notes),
    )
    verdict = submission.submit(
        changes,
        settings,
        suggestion,
        lambda staged: forks.stage(staged, skill, drift.theirs, files),
    )
    changes.report = notes
    result.operation = operations.apply(changes, NAME, project.id, suggestion.title)
    result.outcome, result.notes = "merged" if verdict == "applied" else "review", notes
    log.info("skills.merged", name=skill.name, outcome=result.outcome, notes=notes)


def _withdraw_outdated(
    store: Store, skill: Skill, drift: forks.Drift | None, *, replacing: bool
) -> Proposal | None:
    """Returns the proposal that was made for this very drift, even if it is withdrawn now."""
    offered = None
    for proposal in _in_review(store):
        if (proposal.project, proposal.latest.skill) == (skill.scope, skill.name):
            if drift and drift.fingerprint in proposal.fingerprints:
                offered = proposal
            if proposal is not offered or replacing or proposals.changed(store, proposal):
                proposals.move(store, proposal, "withdrawn")
    return offered


def _in_review(store: Store) -> list[Proposal]:
    return [proposal for proposal in proposals.queued(store) if proposal.latest.actor == NAME]
