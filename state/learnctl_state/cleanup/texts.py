"""Markdown files as documents. Their BOM, line endings, mode and links all stay."""

from collections.abc import Sequence
from pathlib import Path

from learnctl_learning.cleanup import layout
from learnctl_learning.cleanup.edits import Edit
from learnctl_learning.cleanup.units import Document, split
from learnctl_learning.cleanup.weave import renumbered
from learnctl_protocol.errors import Refusal
from learnctl_state.history.changes import Changes

FILE_LIMIT = 256 * 1024


def load(changes: Changes, like: Document) -> Document:
    """Raises `Refusal` or `OSError` for a file that has to be left alone."""
    return split(read(changes, like), like)


def read(changes: Changes, document: Document) -> str:
    path = Path(document.path)
    if not path.is_relative_to(changes.store.library):
        changes.allow(path)
    if len(changes.read(path) or b"") > FILE_LIMIT:
        raise Refusal(f"It is over the limit of {FILE_LIMIT // 1024} KiB.")
    return changes.text(path)


def is_unchanged(changes: Changes, document: Document) -> bool:
    try:
        return read(changes, document) == document.text
    except (Refusal, OSError):
        return False


def holds(changes: Changes, edit: Edit) -> bool:
    return all(is_unchanged(changes, document) for document in edit.documents)


def stage(changes: Changes, edits: Sequence[Edit]) -> None:
    """Raises `Invalid` if the files have moved on too far."""
    if not all(holds(changes, edit) for edit in edits):
        documents = {document for edit in edits for document in edit.documents}
        now = [load(changes, document) for document in documents]
        edits = [layout.relocated(edit, now) for edit in edits]
    for before, after in layout.apply(edits).items():
        # Only a skill is closed. The numbers in a person's own files stay as they are.
        changes.write(Path(before.path), renumbered(after) if before.closed else after.text)
