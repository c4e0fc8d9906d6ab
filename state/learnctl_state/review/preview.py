"""A proposal as a person is shown it."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from learnctl_learning.diffs import unified
from learnctl_state.history import operations, snapshots
from learnctl_state.history.changes import FileChange
from learnctl_state.lessons import lessons
from learnctl_state.proposals import proposals
from learnctl_state.proposals.proposals import Proposal
from learnctl_state.proposals.suggestion import staged
from learnctl_state.review import held, queue
from learnctl_state.store import Store

_Versions = tuple[str, bytes | None, bytes | None]


def diff(store: Store, files: Sequence[FileChange]) -> str:
    """What changes for the agent or in the user's files, which come first.

    The library's own records, such as a draft's status, are shown only if nothing else changes.
    """
    written = {path: after.data for path, _, after in files if after}
    outer: list[_Versions] = []
    inner: list[_Versions] = []
    records: list[_Versions] = []
    for path, before, after in files:
        old, new = (state.data if state else None for state in (before, after))
        if not (project := store.project_of(path)):
            outer.append((str(path), old, new))
            continue
        name = path.relative_to(store.folder(project))
        top = name.parts[0]
        if top == "skills" and len(name.parts) > 2 and before is None:
            # A new fork is compared with its base, so that what was learned stands out.
            base = Path("provenance", name.parts[1], "base", *name.parts[2:])
            old = written.get(store.folder(project) / base)
        is_record = top in ("provenance", "drafts", "archive", "cases")
        if top in lessons.FOLDERS.values():
            with suppress(ValueError):
                told = _told(old, path), _told(new, path)
                is_record = told[0] == told[1]
                old, new = (old, new) if is_record else told
        (records if is_record else inner).append((str(name), old, new))
    return "".join(unified(*each) for each in outer + inner or records)


def _told(data: bytes | None, path: Path) -> bytes | None:
    """The line that a lesson's file gives the agent, if it is in use."""
    lesson = None if data is None else lessons.parse(data, path)
    return lesson.line.encode() if lesson and lesson.status == "active" else None


def problem(store: Store, proposal: Proposal) -> str:
    """What a person should know is wrong with it, if anything is."""
    if item := held.behind(store, proposal):
        if flaw := item.flaw():
            return flaw
        try:
            if not proposals.files(store, proposal):
                staged(store, proposal.suggestions)
        except held.UNUSABLE as error:
            return str(error)
    if proposal.state == "stale":
        names = ", ".join(str(change.path) for change in proposals.changed(store, proposal)[:3])
        stale = f"{names} has changed since, so this cannot be approved."
        renew = f" `learnctl review renew {proposal.id}` works it out against the file as it is."
        return stale + renew if proposal.is_renewable or queue.carried(store, proposal) else stale
    return ""


def written(store: Store, operation: int | None) -> list[str]:
    """A line for each file of an operation that a person would open, and what else it did."""
    paths = snapshots.paths(store, "operation", operation) if operation else []
    shown = (p for p in map(Path, paths) if p.name == "ideas.md" or not store.project_of(p))
    besides = operations.get(store, operation).report if operation else []
    return [*(f"Wrote {path}" for path in shown), *besides]
