"""A proposal as a person is shown it."""

from collections.abc import Sequence
from pathlib import Path

from learnctl_learning.diffs import unified
from learnctl_state import drafts, promotion, proposals, queue, snapshots
from learnctl_state.changes import Changes, FileChange
from learnctl_state.proposals import Proposal
from learnctl_state.store import Store


def diff(store: Store, files: Sequence[FileChange]) -> str:
    """A new fork is compared with its base, so that what was learned stands out from the copy.

    The records under `provenance/` reach no agent, and are left out.
    """
    by_path = {change.path: change for change in files}
    parts = []
    for path, before, after in files:
        name = path
        if project := store.project_of(path):
            name = path.relative_to(store.folder(project))
            if name.parts[0] == "provenance":
                continue
            if name.parts[0] == "skills" and len(name.parts) > 2 and before is None:
                base = Path("provenance", name.parts[1], "base", *name.parts[2:])
                twin = by_path.get(store.folder(project) / base)
                before = twin.after if twin else None
        parts.append(unified(str(name), *(s.data if s else None for s in (before, after))))
    return "".join(parts)


def problem(store: Store, proposal: Proposal) -> str:
    """What a person should know is wrong with it, if anything is."""
    if proposal.latest.draft:
        draft = drafts.read(Changes(store), proposal.project, proposal.latest.draft)
        if draft and draft.problem:
            return f"The draft is flagged: {draft.problem}."
        try:
            if not proposals.files(store, proposal):
                queue.staged(store, proposal.suggestions)
        except queue.UNUSABLE as error:
            return str(error)
    if proposal.state == "stale":
        names = ", ".join(str(change.path) for change in proposals.changed(store, proposal)[:3])
        renew = f" `learnctl review renew {proposal.id}` works it out against the file as it is."
        renewable = all(map(promotion.is_restageable, proposal.suggestions))
        return f"{names} has changed since, so this cannot be approved.{renew * renewable}"
    return ""


def written(store: Store, operation: int | None) -> list[str]:
    """A line for each file of an operation that a person would open."""
    paths = snapshots.paths(store, "operation", operation) if operation else []
    shown = (p for p in map(Path, paths) if p.name == "ideas.md" or not store.project_of(p))
    return [f"Wrote {path}" for path in shown]
