"""A skill's additions one by one: finding them, taking one out, and undoing one by itself."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from learnctl_learning.inert import inert_line
from learnctl_learning.skills import authoring, relocation
from learnctl_learning.skills.authoring import Added
from learnctl_learning.skills.files import MAIN, File
from learnctl_learning.text import fingerprint, fold
from learnctl_protocol.errors import Refusal
from learnctl_state.files import read_state, read_text
from learnctl_state.history.changes import Changes, FileChange
from learnctl_state.listing import entries
from learnctl_state.skills import provenance
from learnctl_state.skills.inventory import Skill
from learnctl_state.skills.provenance import Place
from learnctl_state.store import Store


class Found(NamedTuple):
    skill: str
    project: str
    """The part of the library that holds it."""
    file: str
    """Within that part."""
    added: Added


def in_part(store: Store, project: str) -> Iterator[Found]:
    root = store.folder(project)
    for place in provenance.places(root):
        yield from _in_file(store, place.name, place.main)
    for path in entries(root / "additions"):
        yield from _in_file(store, path.stem, path)


def of(store: Store, skill: Skill, projects: Iterable[str]) -> list[Found]:
    """Those that hold wherever the skill does, and then those of these projects."""
    own = [Place(store.folder(each), skill.name).additions for each in projects]
    paths = [skill.place.main, *own] if skill.scope == "global" else [skill.place.main]
    return [found for path in paths for found in _in_file(store, skill.name, path)]


def mark(project: str, skill: str, text: str, description: str = "") -> str:
    """What keeps an improvement from being suggested again."""
    return fingerprint("improve", project, skill, text, description)


def remove(changes: Changes, project: str, file: str, section: str) -> None:
    path = changes.store.folder(project) / file
    old = File(changes.read(path) or b"")
    if (text := authoring.without(old.text, section)) is None:
        raise Refusal(f"{path} no longer has that addition.")
    if text.strip():
        changes.write(path, old.holding(text).data)
    else:
        changes.remove(path)


def replacing_missing_steps(store: Store, skill: Skill, projects: Iterable[str]) -> list[Found]:
    """Those that replace a step which is no longer there."""
    found = of(store, skill, projects)
    if not (replacing := [each for each in found if each.added.supersedes]):
        return []
    text = read_text(skill.place.main)
    for each in found:
        text = authoring.without(text, each.added.section) or text
    steps = "\n".join([text, *(f"{each.added.title}\n{each.added.words}" for each in found)])
    present = fold(steps), fold(inert_line(steps))
    return [
        each
        for each in replacing
        if not any(fold(each.added.supersedes) in spelling for spelling in present)
    ]


def without_shared_fork(store: Store, files: Sequence[FileChange]) -> list[FileChange]:
    """An operation's files, without the making of a fork that later changes have come to rest on.

    The first addition to a skill also forks it. Undoing it then takes out the addition alone.
    """
    kept, by_path = list(files), {change.path: change for change in files}
    for path, before, after in files:
        if before or not after or not path.match(f"provenance/*/base/{MAIN}"):
            continue
        place = Place(path.parents[3], path.parents[1].name)
        staged = Changes(store)
        staged.restore(files)
        fork, main = provenance.read(staged, place).fork, by_path.get(place.main)
        if not (fork and main and main.after):
            continue
        base = relocation.apply({MAIN: File(after.data)}, fork.rewrites)[MAIN].data
        notes = {each.additions for each in provenance.in_projects(store, "global", place.name)}
        whole = [c for c in kept if {place.path, place.provenance} & set(c.path.parents)]
        own = [by_path[each] for each in notes & by_path.keys()]
        moved_on = any(read_state(c.path) != c.after for c in (*whole, *own))
        if moved_on or any(each.exists() for each in notes - by_path.keys()):
            if base != main.after.data:
                edit = main._replace(before=main.after._replace(data=base))
                kept = [*(c for c in kept if c not in whole), edit]
            elif own:
                kept = [c for c in kept if c not in whole]
    return [_as_an_edit(store, change) for change in kept]


def _as_an_edit(store: Store, change: FileChange) -> FileChange:
    """A project's first addition also makes the file that its later ones are in."""
    path, before, after = change
    is_list = path.parent.name == "additions" and store.project_of(path)
    if is_list and after and not before and read_state(path) not in (None, after):
        return change._replace(before=after._replace(data=b""))
    return change


def _in_file(store: Store, skill: str, path: Path) -> list[Found]:
    project = store.project_of(path) or ""
    file = str(path.relative_to(store.folder(project)))
    return [Found(skill, project, file, each) for each in authoring.added(read_text(path))]
