"""What a person has done about a mistake: approved or written its words, archived or forgotten it.

A decision is a file in the library, `fixes/<id>.md`. Its body is what the agent is told, and its
header may say `status: archived`. So it is applied and undone like any other change, and outlives
the database.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from learnctl_learning import frontmatter
from learnctl_learning.inert import inert_line
from learnctl_learning.mistakes.diagnosis import SENTENCE_LIMIT
from learnctl_learning.mistakes.mistake import Decision, Mistake, id_of
from learnctl_learning.redaction import redact
from learnctl_learning.repositories.place import GLOBAL
from learnctl_learning.text import one_line
from learnctl_protocol.errors import Refusal
from learnctl_state.files import read_text
from learnctl_state.history.changes import Changes
from learnctl_state.mistakes import failures
from learnctl_state.store import Store


def path_of(store: Store, project: str, name: str) -> Path:
    return store.folder(project) / "fixes" / f"{name}.md"


def paths(store: Store, mistake: Mistake) -> list[Path]:
    """Where its decision is written, and then any other file that holds one about it."""
    first = path_of(store, mistake.project, mistake.id)
    return list(dict.fromkeys([first, *_existing(store, mistake.found_in, mistake.marks)]))


def read(store: Store, project: str, marks: Sequence[str]) -> Decision:
    """Earlier releases kept an approval for each cure of one error. All of them are told."""
    files = [frontmatter.split(read_text(path)) for path in _existing(store, project, marks)]
    texts = dict.fromkeys(filter(None, (one_line(file.body) for file in files)))
    archived = any(file.text("status").lower() == "archived" for file in files)
    return Decision(". ".join(texts), archived)


def reword(changes: Changes, mistake: Mistake, text: str) -> str:
    """Stage the person's own words, which also ends any archiving. Returns them as stored."""
    words = checked(text)
    _write(changes, mistake, f"{words}\n")
    return words


def checked(text: str) -> str:
    words = inert_line(redact(text))
    if not words or len(words) > SENTENCE_LIMIT:
        message = f"That has {len(words):,} characters."
        raise Refusal(message, f"A mistake is told in 1 to {SENTENCE_LIMIT}.")
    return words


def archive(changes: Changes, mistake: Mistake) -> None:
    """Stage its archiving, which `undo` reverses."""
    _write(changes, mistake, frontmatter.compose({"status": "archived"}, mistake.decision.text))


def forget(store: Store, mistake: Mistake) -> None:
    """Delete its failures and its decision for good, and never tell of it again."""
    store.ruled_out.add("item", mistake.marks)
    failures.delete(store, mistake.failures)
    for path in paths(store, mistake):
        path.unlink(missing_ok=True)


def _write(changes: Changes, mistake: Mistake, text: str) -> None:
    first, *others = paths(changes.store, mistake)
    changes.write(first, text)
    for path in others:
        changes.remove(path)


def _existing(store: Store, project: str, marks: Sequence[str]) -> list[Path]:
    folders = [f"{store.folder(owner)}/fixes" for owner in dict.fromkeys((project, GLOBAL))]
    files = (f"{folder}/{id_of(mark)}.md" for folder in folders for mark in marks)
    return [Path(file) for file in files if os.path.isfile(file)]
