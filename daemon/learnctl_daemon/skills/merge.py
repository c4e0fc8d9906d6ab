"""Bringing originals' changes into their forks.

- What merges by line or by section is applied at once, with no model.
- What still conflicts goes to the model, and failing that to review. The fork serves meanwhile.
- Unless a person asks, a merge that waits, was rejected or was undone is not tried again.
- A fork has at most one merge in review, which is made again when either side changes.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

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
    job = _Merging(core, project, requested)
    may_ask = requested or core.settings(project).schedule == "auto"
    results = {skill.name: await job.merge(skill, may_ask=may_ask) for skill in skills}
    if job.questions:
        ran = await runner.run(NAME, project, Options(requested=requested), job.ask)
        for skill in (skill for skill in skills if skill.name in job.questions):
            # From the files again: a person may have edited them while the model was asked.
            found = results[skill.name] = await job.merge(skill)
            if found.outcome == "review" and ran.detail:
                found.notes.append(f"The model gave no answer. {ran.detail}")
    for skill in (skill for skill in skills if skill.state == "active"):
        results[skill.name].notes += await _offer_outdated_additions(core, project, skill)
    return list(results.values())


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


class _Merging:
    def __init__(self, core: Core, project: Project, requested: bool) -> None:
        self._core, self._project, self._requested = core, project, requested
        self.questions: dict[str, list[Conflict]] = {}
        """By skill. They share one run, as a second run would meet the cooldown."""
        self._answers: dict[Conflict, str] = {}

    async def ask(self, run: Run) -> None:
        for asked in self.questions.values():
            prompt = conflicts.prompt(asked)
            reply = await run.ask(conflicts.SYSTEM, prompt, conflicts.ConflictsReply)
            self._answers |= conflicts.check(reply, asked)

    async def merge(self, skill: Skill, *, may_ask: bool = False) -> Synced:
        """Merge one fork or, if the model is to be asked first, only add to the `questions`."""
        store, result = self._core.store, partial(Synced, skill.name, skill.scope)
        if skill.state in ("quarantined", "orphaned"):
            return result("skipped", [f"It is {skill.state}: {skill.reason}."])
        try:
            drift = await run_sync(forks.drift, changes := Changes(store), skill)
            offered = _withdraw_outdated(store, skill, drift, replacing=bool(self._answers))
            if drift is None:
                return result("unchanged")
            if self._requested:
                store.ruled_out.remove("item", [drift.fingerprint])
            elif store.ruled_out.has("item", drift.fingerprint):
                raise Refusal("Its original has changed, and that merge was undone or rejected.")
            elif offered and offered.state == "waiting":
                return result("review")
            elif offered:  # each time that a person saves the fork, it is offered again at no cost
                may_ask = False
            if may_ask and (asked := conflicts.askable(drift.merge)):
                self.questions[skill.name] = asked
                return result("review")
            done = self._submit(changes, skill, drift)
        except Refusal as refusal:
            return result("skipped", [*filter(None, (refusal.message, refusal.hint))])
        except OSError as error:
            return result("skipped", [f"Cannot use {error.filename}: {error.strerror}."])
        if drift.partial and done.outcome == "merged":
            rest = await self.merge(skill)
            return replace(rest, notes=done.notes + rest.notes)
        return done

    def _submit(self, changes: Changes, skill: Skill, drift: forks.Drift) -> Synced:
        settings, files = self._core.settings(self._project), drift.merge.settled(self._answers)
        kind: ChangeKind = "cleanup"
        notes = list(drift.merge.notes)
        for name, conflict in drift.merge.conflicts:
            where = f'{name}, under "{conflict.section}"' if conflict.section else name
            if conflict not in self._answers:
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
            project=skill.scope,
            target=f"merge into {skill.place.path}",
            title=f"Merge the original's changes into the fork of {skill.name}",
            fingerprint=drift.fingerprint,
            reason="\n".join(notes),
        )
        stage = partial(forks.stage, skill=skill, base=drift.theirs, files=files)
        applied = submission.submit(changes, settings, suggestion, stage) == "applied"
        changes.report = notes
        operation = operations.apply(changes, NAME, skill.scope, suggestion.title)
        done = Synced(skill.name, skill.scope, "merged" if applied else "review", notes, operation)
        log.info("skills.merged", name=skill.name, outcome=done.outcome, notes=notes)
        return done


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
