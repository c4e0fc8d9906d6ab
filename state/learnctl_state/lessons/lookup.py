"""The lesson or the fix that a person means by an id."""

import difflib
from collections.abc import Callable, Sequence

from learnctl_learning.mistakes.mistake import Mistake
from learnctl_learning.text import clip
from learnctl_protocol.errors import Refusal
from learnctl_state.guards import guards
from learnctl_state.lessons import lessons
from learnctl_state.lessons.lessons import Stored
from learnctl_state.mistakes import fixes
from learnctl_state.projects.resolver import Project
from learnctl_state.settings import Settings
from learnctl_state.store import Store


def find(
    store: Store,
    settings: Callable[[Project], Settings],
    projects: Sequence[Project],
    wanted: str,
    *,
    ordered: bool,
) -> Stored | Mistake:
    """If the projects are `ordered`, the first that has the id wins. Otherwise only one may.

    An archived lesson, such as the one left behind by a move to `global`, yields to any other.
    """
    wanted = clip(wanted.strip(), 200)
    found: list[tuple[Project, Stored | Mistake]] = []
    known = lessons.ids(store) | {each.id for each in guards.listed(store, None)}
    for project in projects:
        if stored := lessons.named(store, project.id, wanted):
            found.append((project, stored))
        for fix in (
            fixes.of(store, settings(project), project.id) if "fix" in wanted.lower() else ()
        ):
            known.add(fix.id)
            if fix.id == wanted.lower() and not any(
                each.project == fix.project for _, each in found
            ):
                found.append((project, fix))
    found = [each for each in found if not _is_archived(each[1])] or found
    if len(found) > 1 and not ordered:
        names = ", ".join(project.name for project, _ in found)
        raise Refusal(f"{wanted} is in several projects: {names}.", "Name one with --project.")
    if found:
        return found[0][1]
    near = difflib.get_close_matches(wanted.lower(), known, 3, 0.5)
    hint = f"Did you mean {' or '.join(near)}?" if near else "`learnctl search TEXT` finds ids."
    if any(each.id == wanted for each in guards.listed(store, [p.id for p in projects])):
        hint = f"It is a guard: `learnctl guard remove {wanted}`."
    elif wanted in known:
        hint = "Another project has it: add --all."
    raise Refusal(f"There is no lesson or fix {wanted} here.", hint)


def _is_archived(item: Stored | Mistake) -> bool:
    return not isinstance(item, Mistake) and item.lesson.status == "archived"
