"""The lesson, mistake or draft that a person means by an id, or by some of its words."""

import difflib
from collections.abc import Callable, Sequence
from typing import NamedTuple

from learnctl_learning.drafts.draft_file import Draft
from learnctl_learning.mistakes.mistake import Mistake
from learnctl_learning.text import clip
from learnctl_protocol.errors import Refusal
from learnctl_state.drafts import drafts
from learnctl_state.guards import guards
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import lessons
from learnctl_state.lessons.lessons import Stored
from learnctl_state.mistakes import mistakes
from learnctl_state.projects.resolver import Project
from learnctl_state.settings import Settings
from learnctl_state.store import Store


class HeldDraft(NamedTuple):
    project: str
    name: str
    draft: Draft


def find(
    store: Store,
    settings: Callable[[Project], Settings],
    projects: Sequence[Project],
    wanted: str,
    *,
    ordered: bool,
) -> Stored | Mistake | HeldDraft:
    """If the projects are `ordered`, the first that has the id wins. Otherwise only one may.

    An archived lesson, such as the one left behind by a move to `global`, yields to any other.
    """
    wanted = clip(wanted.strip(), 200)
    found: list[tuple[Project, Stored | Mistake | HeldDraft]] = []
    for project in projects:
        if stored := lessons.named(store, project.id, wanted):
            found.append((project, stored))
        if (name := drafts.named(store, project.id, wanted)) and (
            draft := drafts.read(Changes(store), project.id, name)
        ):
            found.append((project, HeldDraft(project.id, name, draft)))
        mistake = mistakes.with_id(store, settings(project), project.id, wanted)
        if mistake and not any(each.project == mistake.project for _, each in found):
            found.append((project, mistake))
    found = [each for each in found if not _is_archived(each[1])] or found
    if len(found) > 1 and not ordered:
        names = ", ".join(project.name for project, _ in found)
        raise Refusal(f"{wanted} is in several projects: {names}.", "Name one with --project.")
    if found:
        return found[0][1]
    known = lessons.ids(store) | {each.id for each in guards.listed(store, None)}
    if wanted not in known and len(wanted.encode()) > 2:
        worded = lessons.with_words(store, [project.id for project in projects], wanted)
        if len(worded) == 1:
            return worded[0]
        if worded:
            listed = "\n".join(f"{each.lesson.id}: {each.lesson.line}" for each in worded[:10])
            raise Refusal(f"{len(worded):,} lessons have those words.", "Give an id.", listed)
        for project in projects:
            if len(alike := mistakes.with_words(store, settings(project), project.id, wanted)) == 1:
                return alike[0]
    near = difflib.get_close_matches(wanted.lower(), known, 3, 0.5)
    hint = f"Did you mean {' or '.join(near)}?" if near else "`learnctl search TEXT` finds ids."
    if any(each.id == wanted for each in guards.listed(store, [p.id for p in projects])):
        hint = f"It is a guard: `learnctl guard remove {wanted}`."
    elif wanted in known:
        hint = "Another project has it: add --all."
    raise Refusal(f"There is no lesson or fix {wanted} here.", hint)


def _is_archived(item: Stored | Mistake | HeldDraft) -> bool:
    if isinstance(item, HeldDraft):
        return item.draft.status != "draft"
    return isinstance(item, Stored) and item.lesson.status == "archived"
