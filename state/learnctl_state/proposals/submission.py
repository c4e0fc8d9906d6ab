"""The gate through which every pass makes a change: at once, or as a proposal of its own."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from learnctl_learning.proposals import policy
from learnctl_learning.proposals.policy import Autonomy, ChangeKind
from learnctl_state.history.changes import Changes, FileChange
from learnctl_state.history.effects import Bookkeeping
from learnctl_state.proposals import proposals
from learnctl_state.proposals.suggestion import Suggestion
from learnctl_state.settings import Review, Settings
from learnctl_state.store import Store

Verdict = Literal["applied", "queued", "ruled_out"]
Stage = Callable[[Changes], object]


def is_direct(settings: Settings, suggestion: Suggestion) -> bool:
    return not suggestion.doubt and applies_directly(settings, suggestion.kind, suggestion.skill)


def applies_directly(settings: Settings, kind: ChangeKind, skill: str = "") -> bool:
    """Whether the policy lets a change of this kind skip review, if nothing is in doubt."""
    return policy.applies_directly(
        kind,
        autonomy_for(settings, skill),
        allow_instruction_edits=settings.allow_instruction_edits,
    )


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
    changes.effects.append(
        _Filing(suggestion, stage, changes, trial.files, settings.review, revises)
    )
    changes.report.append(f"For review: {suggestion.title}")
    return "queued"


@dataclass(frozen=True)
class _Filing(Bookkeeping):
    """The suggestion is staged again, as the run may have changed its files since.

    A failure here must not undo the run, so at worst it is filed as it was first staged.
    """

    suggestion: Suggestion
    stage: Stage
    base: Changes
    first_staged: list[FileChange]
    limits: Review
    revises: int

    def apply(self, store: Store) -> None:
        self._file(store)
        proposals.trim(store, self.limits)

    def _file(self, store: Store) -> None:
        new = self.suggestion
        for old in proposals.open_for(store, new.project, new.target):
            if new.fingerprint in old.fingerprints:
                if not proposals.changed(store, old):
                    proposals.move(store, old, "waiting")
                    return
                proposals.move(store, old, "merged")
        files = self.first_staged
        with suppress(Exception):
            self.stage(staged := Changes(store, base=self.base))
            files = staged.files
        if (earlier := proposals.find(store, self.revises)) and earlier.is_open:
            proposals.revise(store, earlier, [new], files)
        else:
            proposals.add(store, [new], files)
