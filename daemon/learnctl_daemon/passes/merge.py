"""Bringing originals' changes into their forks.

- What merges by line or by section is applied at once, with no model.
- What still conflicts goes to the model, and failing that to review. The fork serves meanwhile.
- Unless a person asks, a merge that waits, was rejected or was undone is not tried again.
"""

from collections.abc import Mapping, Sequence

from anyio.to_thread import run_sync

from learnctl_daemon.app import App
from learnctl_daemon.logs import log
from learnctl_daemon.runs import Options, Pass, Run
from learnctl_learning.policy import ChangeKind
from learnctl_learning.skills import conflicts
from learnctl_learning.skills.sections import Conflict
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.skills import Synced
from learnctl_state import operations, proposals
from learnctl_state.changes import Changes
from learnctl_state.proposals import Suggestion
from learnctl_state.resolver import Project
from learnctl_state.skills import forks
from learnctl_state.skills.inventory import Skill

NAME = "merge"


async def sync(
    app: App, project: Project, skills: Sequence[Skill], requested: bool
) -> list[Synced]:
    """`skills` are forks in one part of the library."""
    results: list[Synced] = []
    questions: list[tuple[Skill, list[Conflict]]] = []
    may_ask = requested or app.settings(project).schedule == "auto"
    for skill in skills:
        found = await _merge(app, project, skill, requested, None if may_ask else {})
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
        kind = Pass(name=NAME, work=work, switch=lambda settings: True)
        ran = await app.scheduler.run(kind, project, Options(requested))
        for skill, _ in questions:
            # From the files again: a person may have edited them while the model was asked.
            found = await _merge(app, project, skill, requested, answers)
            assert isinstance(found, Synced)
            if found.outcome == "review" and ran.detail:
                found.notes.append(f"The model gave no answer. {ran.detail}")
            results.append(found)
    return results


async def _merge(
    app: App,
    project: Project,
    skill: Skill,
    requested: bool,
    answers: Mapping[Conflict, str] | None,
) -> Synced | list[Conflict]:
    """Without `answers`, it returns any conflicts that the model should first be asked about."""
    result, changes = Synced(skill.name, project.id, "skipped"), Changes(app.store)
    if skill.state in ("quarantined", "orphaned"):
        result.notes.append(f"It is {skill.state}: {skill.reason}.")
        return result
    try:
        drift = await run_sync(forks.drift, changes, skill)
        if drift is None:
            return Synced(skill.name, project.id, "unchanged")
        if requested:
            app.store.ruled_out.remove("item", [drift.fingerprint])
        elif app.store.ruled_out.has("item", drift.fingerprint):
            raise Refusal("Its original has changed, and that merge was undone or rejected.")
        elif _waits(app, project, drift.fingerprint):
            return Synced(skill.name, project.id, "review")
        if answers is None and (asked := conflicts.askable(drift.merge)):
            return asked
        _submit(app, project, skill, changes, drift, answers or {}, result)
    except Refusal as refusal:
        result.notes.append(refusal.message)
    return result


def _submit(
    app: App,
    project: Project,
    skill: Skill,
    changes: Changes,
    drift: forks.Drift,
    answers: Mapping[Conflict, str],
    result: Synced,
) -> None:
    settings, files = app.settings(project), drift.merge.settled(answers)
    own = settings.skills.get(skill.name)
    kind: ChangeKind = "cleanup"
    notes = list(drift.merge.notes)
    for name, conflict in drift.merge.conflicts:
        where = f'{name}, under "{conflict.section}"' if conflict.section else name
        if conflict not in answers:
            kind = "judgement"
            notes.append(f"Both sides changed {where}; the proposal keeps both wordings")
        else:
            if kind == "cleanup" and ((own and own.autonomy) or settings.autonomy) == "strict":
                kind = "skill"
            notes.append(f"The model settled a conflict in {where}")
    suggestion = Suggestion(
        kind=kind,
        actor=NAME,
        project=project.id,
        target=f"merge into {skill.place.path}",
        title=f"Merge the original's changes into the fork of {skill.name}",
        fingerprint=drift.fingerprint,
        reason="\n".join(notes),
        skill=skill.name,
    )
    verdict = proposals.submit(
        changes,
        settings,
        suggestion,
        lambda staged: forks.stage(staged, skill, drift.theirs, files),
    )
    changes.report = notes
    result.operation = operations.apply(changes, NAME, project.id, suggestion.title)
    result.outcome, result.notes = "merged" if verdict == "applied" else "review", notes
    log.info("skills.merged", name=skill.name, outcome=result.outcome, notes=notes)


def _waits(app: App, project: Project, fingerprint: str) -> bool:
    waiting = proposals.waiting(app.store, [project.id])
    return any(each.fingerprint == fingerprint for one in waiting for each in one.suggestions)
