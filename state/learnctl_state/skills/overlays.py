"""What the hook adds when a skill is invoked. Like the inventory, it needs no database."""

from typing import NamedTuple

from learnctl_learning.skills import overlay, relocation
from learnctl_state.resolver import GLOBAL, Project
from learnctl_state.skills import folders, inventory
from learnctl_state.skills.inventory import Skill
from learnctl_state.skills.originals import entries
from learnctl_state.skills.provenance import Place
from learnctl_state.store import Store


class Overlay(NamedTuple):
    text: str
    too_long: bool = False
    """The text only says which files to read."""


def of(store: Store, skill: Skill, project: str) -> Overlay:
    """A shadow or a learned skill is loaded itself, and lacks only this project's additions."""
    parts, paths = [], []
    original, fork = skill.original, skill.record.fork
    if skill.state == "active" and original and fork and not original.shadowed:
        base = relocation.apply(folders.read(skill.place.base), fork.rewrites)
        parts = overlay.differences(base, folders.read(skill.path), str(skill.path))
        paths = [skill.place.main] if parts else []
    if added := inventory.project_additions(store, skill, project).strip():
        parts.append(added)
        paths.append(Place(store.folder(project), skill.name).additions)
    text = overlay.render(skill.name, parts)
    if overlay.fits(text):
        return Overlay(text)
    return Overlay(overlay.pointer(skill.name, [str(path) for path in paths]), too_long=True)


def invoked(store: Store, project: Project, name: str) -> Skill | None:
    """The library's skill that has just run under this name or alias, if it is one."""
    scopes = (store.folder(scope) for scope in (GLOBAL.id, project.id))
    if not any(entries(root / part) for root in scopes for part in ("provenance", "additions")):
        return None
    skills = [skill for skill in inventory.inventory(store, project) if skill.kind != "agent"]
    named = [skill for skill in skills if skill.name == name]
    found = named or [skill for skill in skills if skill.in_library and name in skill.aliases]
    return found[0] if found and found[0].in_library else None
