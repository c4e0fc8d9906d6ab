"""The gate through which every pass makes a change: at once, or as a proposal of its own."""

from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from learnctl_learning.proposals import policy
from learnctl_learning.proposals.policy import Autonomy, ChangeKind
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes, FileChange
from learnctl_state.proposals import proposals
from learnctl_state.proposals.suggestion import Suggestion
from learnctl_state.settings import Settings
from learnctl_state.store import Store

Verdict = Literal["applied", "queued", "ruled_out"]
Stage = Callable[[Changes], object]


def is_direct(settings: Settings, suggestion: Suggestion) -> bool:
    return not suggestion.doubt and applies_directly(settings, suggestion.kind, suggestion.skill)


def applies_directly(settings: Settings, kind: ChangeKind, skill: str = "") -> bool:
    """Whether the policy lets a change of this kind skip review, if nothing is in doubt."""
    is_allowed = kind != "instruction" or settings.allow_instruction_edits
    return is_allowed and autonomy_for(settings, skill) in policy.DIRECT[kind]


def autonomy_for(settings: Settings, skill: str) -> Autonomy:
    own = settings.skills.get(skill)
    return (own and own.autonomy) or settings.autonomy


def submit(
    changes: Changes,
    settings: Settings,
    suggestion: Suggestion,
    prepare: Stage | None = None,
    *,
    revises: int = 0,
) -> Verdict:
    """Stage a suggestion on `changes`, or have it filed as a proposal when they are committed.

    A `Prepared` intent needs `prepare`, which stages its files on the `Changes` that it is given.
    If staging raises, nothing of the suggestion is left on `changes`.
    It takes the place of the proposal that it `revises`, if that still waits.
    """
    if changes.store.ruled_out.has("item", suggestion.fingerprint):
        return "ruled_out"
    stage, trial = prepare or suggestion.stage, Changes(changes.store, base=changes)
    stage(trial)
    if is_direct(settings, suggestion):
        changes.take(trial)
        changes.effects += suggestion.effects()
        changes.fingerprints.append(suggestion.fingerprint)
        changes.report.append(suggestion.title)
        if earlier := proposals.find(changes.store, revises):
            changes.effects.append(proposals.Withdraw([earlier]))
        return "applied"

    def staged_again() -> list[FileChange]:
        """The run may have changed the files since. A failure here must not undo the run."""
        with suppress(Exception):
            stage(again := Changes(changes.store, base=changes))
            return again.files
        return trial.files

    changes.on_commit(_file, suggestion, staged_again, revises)
    changes.on_commit(proposals.trim, settings.review)
    changes.report.append(f"For review: {suggestion.title}")
    return "queued"


def submit_alone(store: Store, settings: Settings, suggestion: Suggestion) -> Verdict:
    """Submit one suggestion outside a run, and commit it as an operation of its own."""
    changes = Changes(store)
    verdict = submit(changes, settings, suggestion)
    operations.apply(changes, suggestion.actor, suggestion.project, suggestion.title)
    return verdict


def _file(
    store: Store, new: Suggestion, files: Callable[[], list[FileChange]], revises: int
) -> None:
    """Put a suggestion in the queue, unless the same one waits there and still fits its files."""
    for old in proposals.open_for(store, new.project, new.target):
        if new.fingerprint in old.fingerprints:
            if not proposals.changed(store, old):
                proposals.move(store, old, "waiting")
                return
            proposals.move(store, old, "merged")
    if (earlier := proposals.find(store, revises)) and earlier.is_open:
        proposals.revise(store, earlier, [new], files())
    else:
        proposals.add(store, [new], files())
