"""What enters and leaves the library: creating, pinning, archiving, restoring and adopting."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from learnctl_learning.skills import authoring
from learnctl_learning.skills.authoring import Kind
from learnctl_learning.skills.files import MAIN
from learnctl_learning.text import fold
from learnctl_protocol.errors import Refusal
from learnctl_state.history.changes import Changes
from learnctl_state.listing import commands_in, is_ours
from learnctl_state.projects.projects import Projects
from learnctl_state.skills import folders, forks, provenance
from learnctl_state.skills.inventory import Skill
from learnctl_state.skills.provenance import Place, Record, places


def free_name(changes: Changes, project: str, wanted: str) -> str:
    """A valid name that hides nothing and that nothing hides. A global one is free everywhere."""
    store, known = changes.store, Projects(changes.store)
    taken = {"learnctl"}
    for each in [
        known.get("global"),
        *(known.all() if project == "global" else [known.get(project)]),
    ]:
        homes = store.host.homes(each)
        agents = (found for home in homes for found in commands_in(home / "agents"))
        taken |= {fold(found.name) for found in store.host.originals(each)}
        taken |= {fold(name) for name, path in agents if not is_ours(path, store.library)}
        taken |= {fold(place.name) for place in places(store.folder(each.id))}
    stem = authoring.valid_name(wanted)
    numbered = (f"{stem[:58].rstrip('-')}-{number}" for number in itertools.count(2))
    return next(
        name
        for name in itertools.chain([stem], numbered)
        if name not in taken and not changes.state(Place(store.folder(project), name).record)
    )


def create(
    changes: Changes, project: str, kind: Kind, name: str, description: str, steps: Sequence[str]
) -> Place:
    """A learned skill, command or agent, under `free_name`. It never replaces anything."""
    place = Place(changes.store.folder(project), free_name(changes, project, name), kind)
    changes.write(place.main, authoring.compose(kind, place.name, description, steps))
    provenance.stage(changes, place, Record(learned_at=changes.store.clock()))
    return place


def pin(changes: Changes, skill: Skill, pinned: bool) -> None:
    _require_held(skill)
    record = provenance.read(changes, skill.place)
    provenance.stage(changes, skill.place, replace(record, pinned=pinned))


def archive(changes: Changes, skill: Skill) -> None:
    """Put away a learned or hand-written skill, or a fork, with every project's additions."""
    _require_held(skill)
    if not skill.path.is_symlink():
        folders.sizes(skill.path)
    generation = next(n for n in itertools.count(1) if not _holds(changes, skill.place.archived(n)))
    for live, kept in _pairs(changes, skill.scope, skill.place, generation):
        _move(changes, live, kept)


def restore(changes: Changes, skill: Skill) -> None:
    """Bring back one of `inventory.archived`."""
    place = Place(changes.store.folder(skill.scope), skill.name, skill.place.kind)
    if _holds(changes, place):
        raise Refusal(
            f"The library has another {skill.name} now, at {place.path}.",
            f"Copy what you need from the archived one, at {skill.path}.",
        )
    for live, kept in _pairs(changes, skill.scope, place, int(skill.place.root.name)):
        _move(changes, kept, live)


def adopt(changes: Changes, skill: Skill, project: str) -> None:
    """Write a fork, with this project's additions, over the user's own original.

    The fork is then archived, unless other projects' additions still need it.
    """
    original = skill.original
    if skill.forked and original is None:
        raise Refusal(
            f"The original of {skill.name} is gone, so there is nothing to adopt into.",
            f"Copy what you need from {skill.path}.",
        )
    if original is None or skill.owner != "user":
        raise Refusal(
            f"{skill.name} is not a personal or project skill, so there is nothing to adopt into.",
            "It takes effect as it is.",
        )
    if skill.state == "quarantined":
        raise Refusal(
            f"The fork of {skill.name} is quarantined: {skill.reason}.",
            skill.hint or f"{skill.place.command('restore')} puts back what it lost.",
        )
    before, files = forks.sides(changes, skill)
    if drift := forks.drift(changes, skill):
        if drift.merge.conflicts:
            raise Refusal(
                f"The original of {skill.name} has changes that conflict with its fork.",
                f"Run {skill.place.command('sync')} first.",
            )
        before, files = dict(drift.theirs), drift.merge.files
    if not before[MAIN].utf8:
        raise Refusal(
            f"{original.main} is not saved as UTF-8, and would end up in two encodings.",
            "Save it as UTF-8, which is what the agent reads.",
        )
    changes.report.append(f"Wrote the fork of {skill.name} into {original.path}")
    here = Place(changes.store.folder(project), skill.name).additions
    if skill.scope != project and (added := changes.text(here).removeprefix("\ufeff")):
        text = authoring.append(files[MAIN].text, added)
        files[MAIN] = files[MAIN].holding(text)
        changes.remove(here)
        changes.report.append("This project's additions now apply wherever the skill does.")
    differing = [name for name in sorted({*before, *files}) if before.get(name) != files.get(name)]
    if not differing:
        raise Refusal(f"The fork of {skill.name} has nothing that its original lacks.")
    for name in differing:
        linked = any(side[name].link for side in (before, files) if name in side)
        if linked or (original.kind != "skill" and name != MAIN):
            raise Refusal(
                f"{name} cannot be adopted: it is a link, or the original is a single file.",
                f"Move it out of {skill.path}, or change the original yourself.",
            )
        path = original.main if name == MAIN else original.path / name
        changes.allow(path, adopting=True)
        changes.put(path, folders.state_of(files[name]) if name in files else None)
    others = provenance.in_projects(changes.store, skill.scope, skill.name)
    if any(changes.state(each.additions) for each in others):
        forks.stage(changes, skill, files, files)
    else:
        archive(changes, skill)


def _require_held(skill: Skill) -> None:
    if not skill.in_library:
        raise Refusal(
            f"{skill.name} is an original with no fork, and learnctl leaves those alone.",
            f"{skill.place.command('fork')} makes a fork.",
        )


def _holds(changes: Changes, place: Place) -> bool:
    return bool(_files(changes, place.path) or _files(changes, place.provenance))


def _pairs(changes: Changes, scope: str, place: Place, number: int) -> Iterator[tuple[Path, Path]]:
    yield place.path, place.archived(number).path
    yield place.provenance, place.archived(number).provenance
    if not place.is_fork():  # whose original still serves, and keeps its cases
        yield place.cases, place.archived(number).cases
    for other in provenance.in_projects(changes.store, scope, place.name):
        yield other.additions, other.archived(number).additions


def _files(changes: Changes, path: Path) -> list[Path]:
    return [path] if changes.state(path) else changes.tree(path)


def _move(changes: Changes, source: Path, target: Path) -> None:
    for path in _files(changes, source):
        changes.move(path, target / path.relative_to(source))
