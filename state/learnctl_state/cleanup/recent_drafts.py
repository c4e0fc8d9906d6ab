"""The drafts that still wait, as one document with a unit for each lesson."""

from collections.abc import Sequence

from learnctl_learning import frontmatter
from learnctl_learning.cleanup import dates
from learnctl_learning.cleanup.edits import Edit
from learnctl_learning.cleanup.units import Document
from learnctl_learning.drafts import draft_file
from learnctl_state.drafts import drafts
from learnctl_state.history.changes import Changes
from learnctl_state.store import Store


def document(store: Store, project: str, since: str) -> Document:
    """Drafts dated before `since` are left out."""
    folder, changes = str(store.folder(project) / "drafts"), Changes(store)
    about = "lessons that wait for review"
    found = Document("drafts", about, path=folder, project=project, closed=True)
    for name, draft in drafts.listed(changes, project).items():
        if draft.status == "draft" and not draft.problem:
            day = dates.days(frontmatter.split(_text(changes, project, name)).text("date"))
            if not day or day[0] >= since:
                found.add_record(name, draft.lesson)
    return found


def holds(changes: Changes, edit: Edit) -> bool:
    project = edit.target.document.project
    now = ((unit, drafts.read(changes, project, unit.name)) for unit in (edit.target, *edit.units))
    return all(draft and (draft.status, draft.lesson) == ("draft", u.text) for u, draft in now)


def stage(changes: Changes, edits: Sequence[Edit]) -> None:
    """Merges only. An absorbed draft is archived whole, with its account of what happened."""
    for edit in edits:
        project = edit.target.document.project
        for unit in edit.units:
            drafts.set_status(changes, project, unit.name, "archived")
        if edit.text:
            text = draft_file.with_lesson(_text(changes, project, edit.target.name), edit.text)
            changes.write(drafts.path_of(changes.store, project, edit.target.name), text)


def _text(changes: Changes, project: str, name: str) -> str:
    return changes.text(drafts.path_of(changes.store, project, name))
