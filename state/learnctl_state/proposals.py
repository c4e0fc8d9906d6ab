"""Changes that wait for a person, and the gate through which every pass makes a change."""

from collections.abc import Callable, Sequence
from typing import Literal

import msgspec
from msgspec import Struct

from learnctl_learning.evidence import Evidence
from learnctl_learning.policy import ChangeKind, applies_directly
from learnctl_protocol.errors import Refusal
from learnctl_state import operations, snapshots
from learnctl_state.changes import Changes
from learnctl_state.database import to_json
from learnctl_state.settings import Settings
from learnctl_state.store import Store

State = Literal["waiting", "approved", "rejected", "stale", "expired"]
Verdict = Literal["applied", "queued", "ruled_out"]


class Suggestion(Struct, frozen=True):
    kind: ChangeKind
    actor: str
    project: str
    target: str
    """What it changes, such as a path. Waiting proposals with one target merge."""
    title: str
    fingerprint: str
    """Stays the same when the same thing is suggested again."""
    reason: str = ""
    evidence: Sequence[Evidence] = ()
    doubt: str = ""
    """From `Witness.doubt`. If set, it waits at any autonomy."""
    lesson: str = ""
    """The id of the lesson that it is about, if any."""
    skill: str = ""
    """The name of the skill that it is about, which may have an autonomy of its own."""


class Proposal(Struct):
    id: int
    at: float
    project: str
    target: str
    state: State
    suggestions: list[Suggestion]


def is_direct(settings: Settings, suggestion: Suggestion) -> bool:
    own = settings.skills.get(suggestion.skill)
    return applies_directly(
        suggestion.kind,
        own.autonomy if own and own.autonomy else settings.autonomy,
        doubted=bool(suggestion.doubt),
        allow_instruction_edits=settings.allow_instruction_edits,
    )


def submit(
    changes: Changes, settings: Settings, suggestion: Suggestion, stage: Callable[[Changes], object]
) -> Verdict:
    """Stage a change on `changes`, or have it filed as a proposal when they are committed.

    `stage` must read and write only through the `Changes` that it is given, and add no effects.
    """
    if changes.store.ruled_out.has("item", suggestion.fingerprint):
        return "ruled_out"
    if is_direct(settings, suggestion):
        stage(changes)
        changes.fingerprints.append(suggestion.fingerprint)
        changes.report.append(suggestion.title)
        return "applied"
    stage(Changes(changes.store, base=changes))  # so that it fails now, if it is going to
    changes.then(lambda: _file(changes, suggestion, stage))
    changes.report.append(f"For review: {suggestion.title}")
    return "queued"


def _file(base: Changes, suggestion: Suggestion, stage: Callable[[Changes], object]) -> None:
    store = base.store
    staged = Changes(store, base=base)
    where = "state = 'waiting' AND project = ? AND target = ?"
    earlier = _select(store, where, suggestion.project, suggestion.target)
    if earlier:
        proposal = earlier[0]
        if any(other.fingerprint == suggestion.fingerprint for other in proposal.suggestions):
            return
        staged.restore(snapshots.load(store, "proposal", proposal.id))
    stage(staged)
    proposal_id = store.db.insert(
        "proposals",
        replace=True,
        id=earlier[0].id if earlier else None,
        at=store.clock(),
        project=suggestion.project,
        target=suggestion.target,
        state="waiting",
        suggestions=to_json([*(earlier[0].suggestions if earlier else ()), suggestion]),
    )
    snapshots.save(store, "proposal", proposal_id, staged.files)


def approve(store: Store, proposal: Proposal) -> int | None:
    """Refuses, with the difference, if a file has changed since the proposal was made."""
    changes = Changes(store)
    changes.restore(snapshots.load(store, "proposal", proposal.id))
    changes.fingerprints += [suggestion.fingerprint for suggestion in proposal.suggestions]
    changes.then(lambda: _close(store, proposal, "approved"))
    summary = "; ".join(suggestion.title for suggestion in proposal.suggestions)
    return operations.apply(changes, operations.USER, proposal.project, summary)


def reject(store: Store, proposal: Proposal) -> None:
    store.ruled_out.add("item", (suggestion.fingerprint for suggestion in proposal.suggestions))
    with store.db.transaction():
        _close(store, proposal, "rejected")


def get(store: Store, proposal_id: int) -> Proposal:
    if found := _select(store, "id = ?", proposal_id):
        return found[0]
    raise Refusal(f"There is no proposal {proposal_id}.", "`learnctl review list` shows them.")


def waiting(store: Store, projects: Sequence[str] | None = None) -> list[Proposal]:
    found = _select(store, "state = 'waiting'")
    return [proposal for proposal in found if projects is None or proposal.project in projects]


def _close(store: Store, proposal: Proposal, state: State) -> None:
    store.db.run("UPDATE proposals SET state = ? WHERE id = ?", state, proposal.id)
    snapshots.drop(store, "proposal", proposal.id)


def _select(store: Store, where: str, *params: object) -> list[Proposal]:
    columns = "id, at, project, target, state, suggestions"
    rows = store.db.run(f"SELECT {columns} FROM proposals WHERE {where} ORDER BY id", *params)
    return [
        Proposal(id, at, project, target, state, msgspec.json.decode(data, type=list[Suggestion]))
        for id, at, project, target, state, data in rows
    ]
