"""The learned skills of one part of the library, and the only changes that `curate` makes to them.

`guarded` gives the `Changes` that it stages on. Every other skill in the library is protected
there, and originals lie outside the library, so no reply can lead to a write to either.
"""

from collections.abc import Sequence

from learnctl_learning.cleanup.edits import Invalid
from learnctl_learning.cleanup.survey import Group
from learnctl_learning.cleanup.units import Document
from learnctl_learning.cleanup.weave import renumbered, weave
from learnctl_learning.skills import authoring
from learnctl_learning.skills.files import MAIN
from learnctl_state.cleanup import texts
from learnctl_state.clock import DAY
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.skills import folders, library, provenance, usage
from learnctl_state.skills.inventory import Skill
from learnctl_state.skills.provenance import Place
from learnctl_state.store import Store
from learnctl_state.transcripts import turns

UNUSED_DAYS = 90
UNUSED_SESSIONS = 10


def is_curated(skill: Skill, project: str) -> bool:
    ours = skill.origin == "learned" and not skill.forked and not skill.pinned
    return ours and skill.scope == project and skill.state == "active"


def guarded(store: Store, skills: Sequence[Skill], project: str) -> Changes:
    others = (s.place for s in skills if s.in_library and not is_curated(s, project))
    return Changes(store, protect=[path for p in others for path in (p.path, p.provenance)])


def document(changes: Changes, skill: Skill) -> Document:
    """Raises `Refusal` or `OSError` for one that has to be left alone."""
    return texts.load(changes, Document(skill.name, "a skill", path=str(skill.main), closed=True))


def merge(changes: Changes, group: Group, skills: Sequence[Skill]) -> None:
    """`skills` are the group's members, the survivor first. Raises `Invalid` or `Refusal`."""
    survivor, *others = skills
    woven = weave([document(changes, skill) for skill in skills])
    files = folders.staged(changes, survivor.place.path)
    for other in others:
        if f"skills/{other.name}/" in woven.text:
            raise Invalid(
                f"A step names a path in the folder of {other.name}, which would be gone."
            )
        for name, file in folders.staged(changes, other.place.path).items():
            if name != MAIN and files.setdefault(name, file) != file:
                raise Invalid(f"{survivor.name} and {other.name} each have their own {name}.")
        # What a project added to a global skill goes on applying to the one that replaces it.
        for place in provenance.in_projects(changes.store, other.scope, other.name):
            if added := changes.text(place.additions).removeprefix("\ufeff"):
                path = Place(place.root, survivor.name).additions
                changes.write(path, authoring.append(changes.text(path), added))
        library.archive(changes, other)
    text = authoring.describe(renumbered(woven), group.description)
    folders.stage(changes, survivor.place.path, files | {MAIN: files[MAIN].holding(text)})


def describe(changes: Changes, skill: Skill, description: str) -> None:
    changes.write(skill.main, authoring.describe(document(changes, skill).text, description))


def unused_since(store: Store, skill: Skill) -> float | None:
    """When it was last used or written, if that is long ago and much work has been done since."""
    written = [
        each.at for each in operations.touching(store, [skill.main]) if each.actor != "curate"
    ]
    since = max(usage.of(store, skill).last_used_at or 0, skill.record.learned_at or 0, *written)
    idle = skill.kind != "agent" and store.clock() - since > UNUSED_DAYS * DAY
    return (
        since if idle and turns.begun_since(store, skill.scope, since) >= UNUSED_SESSIONS else None
    )
