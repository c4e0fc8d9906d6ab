"""What the hook adds when a skill is invoked."""

from typing import NamedTuple

from learnctl_learning.skills import overlay, relocation
from learnctl_learning.skills.files import MAIN, File
from learnctl_state.hosts.headers import header
from learnctl_state.repositories.resolver import GLOBAL, Project
from learnctl_state.skills import folders, inventory, provenance
from learnctl_state.skills.inventory import Skill
from learnctl_state.skills.provenance import Fork, Place
from learnctl_state.store import Store


class Overlay(NamedTuple):
    text: str
    too_long: bool = False
    """The text only says which files to read."""


def of(store: Store, skill: Skill, project: str) -> Overlay:
    """A shadow or a learned skill is loaded itself, and lacks only this project's additions."""
    parts, paths = [], []
    if skill.state == "active" and skill.record.fork and not skill.shadows:
        parts = _differences(store, skill.place, skill.record.fork)
        paths = [skill.place.main] if parts else []
    if added := inventory.project_additions(store, skill, project).strip():
        parts.append(added)
        paths.append(Place(store.folder(project), skill.name).additions)
    text = overlay.render(skill.name, parts)
    if overlay.fits(text):
        return Overlay(text)
    return Overlay(overlay.pointer(skill.name, [str(path) for path in paths]), too_long=True)


def invoked(store: Store, project: Project, name: str) -> Skill | None:
    """The library's skill that runs under this name or alias, if it is one."""
    roots = [store.folder(scope) for scope in (GLOBAL.id, project.id)]
    held = {each for root in roots for each in provenance.names(root)}
    if not held:
        return None
    found = [s for s in inventory.inventory(store, project, {name}) if s.kind != "agent"]
    if not found:
        short = name.rpartition(":")[2]
        maybe = {
            place.name
            for place in (Place(root, each) for root in roots for each in held)
            if place.name.endswith(f":{short}")
            or short in (header(place.main).name, header(place.base / MAIN).name)
        }
        skills = inventory.inventory(store, project, maybe)
        found = [skill for skill in skills if skill.kind != "agent" and name in skill.aliases]
    return found[0] if found and found[0].in_library else None


def _differences(store: Store, place: Place, fork: Fork) -> list[str]:
    base = relocation.apply({MAIN: File((place.base / MAIN).read_bytes())}, fork.rewrites)[MAIN]
    changed = [
        name
        for name, size in sorted(folders.sizes(place.path).items())
        if name != MAIN
        and (
            size != fork.sizes.get(name)
            or fork.copy.get(name) != folders.fingerprint(f"{place.path}/{name}")
        )
    ]
    before, after = (data.decode(errors="replace") for data in (base.data, place.main.read_bytes()))
    return overlay.differences(before, after, changed, str(store.plainly(place.path)))
