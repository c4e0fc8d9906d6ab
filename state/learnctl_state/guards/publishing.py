"""Working out the guards in force, and writing them where the hook finds them."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import msgspec

from learnctl_learning.guards.decision import Entry
from learnctl_learning.guards.guard import Guard
from learnctl_learning.lessons.lesson import id_from
from learnctl_learning.repositories.place import GLOBAL
from learnctl_learning.team.item import SharedItem
from learnctl_state.config import Config, Table
from learnctl_state.files import FileState, read_state, write_state
from learnctl_state.guards import guards, published
from learnctl_state.guards.guards import Kept
from learnctl_state.guards.published import Published
from learnctl_state.projects.projects import Projects
from learnctl_state.store import Store

Offers = Mapping[tuple[str, str], Mapping[str, str]]
"""By project and checkout, the paths of the items that it offers, by their digests.

The checkout "" is the main one.
"""
Accepted = Iterable[tuple[str, SharedItem, Guard, Path]]
"""The team's guards that the person accepted, each with its project and the approval's file."""


def in_force(
    store: Store,
    config: Config,
    own: list[Kept],
    accepted: Accepted,
    offers: Offers,
    last: Published,
) -> Published:
    """The guards to publish. This starts no git.

    For a checkout that is not in `offers` yet, what was published `last` still holds.
    """
    projects = Projects(store)

    def not_in(kept: Kept) -> list[str]:
        others = projects.all() if kept.project == GLOBAL and kept.guard.lesson else ()
        return [each.id for each in others if guards.why_not(store, kept, each.id)]

    entries = [
        Entry(kept.id, kept.project, kept.guard, str(kept.path), not_in=not_in(kept))
        for kept in own
        if not guards.why_not(store, kept, kept.project)
    ]
    entries += _shared(accepted, {entry.key for entry in entries}, offers, last)
    homes = {entry.project for entry in entries}
    off = {each for each in homes - {GLOBAL} if config.is_off(projects.get(each))}
    if homes == off:
        return Published()
    # One that is off is listed only if the config may name it by a former folder or remote.
    known = [each for each in projects.all() if each.former or not config.is_off(each)]
    folders = {each.root: each for each in known if each.root}
    folders |= {folder: each for each in known for folder in projects.folders_of(each.id)}
    return Published(
        [entry for entry in entries if entry.project not in off],
        folders,
        {"enabled": config.settings.enabled, "exclude": [*config.settings.exclude]},
        {name: _switches(table) for name, table in config.projects.items() if _switches(table)},
    )


def _switches(table: Table) -> Table:
    return {key: value for key, value in table.items() if key in ("enabled", "excluded")}


def _shared(accepted: Accepted, own: set[str], offers: Offers, last: Published) -> Iterator[Entry]:
    """The team's guards that were accepted. The person's own for the same calls wins."""
    earlier = {entry.file: entry for entry in last.entries}
    for project, item, guard, path in accepted:
        if own & {f"{home}/{guard.fingerprint}" for home in (project, GLOBAL)}:
            continue
        file = str(path)
        was = earlier.get(file, Entry(item.id, project, guard))
        paths = {
            top: found.get(item.digest) for (of, top), found in offers.items() if of == project
        }
        name = next((id_from(Path(path).stem) for path in paths.values() if path), was.id)
        offered = was.offered | {top: path is not None for top, path in paths.items()}
        yield Entry(name, project, guard, file, True, offered)


def write(run: Path, guards_in_force: Published) -> None:
    state = FileState(
        msgspec.json.encode(guards_in_force) if guards_in_force.entries else b"", 0o600
    )
    if read_state(run / published.FILE) != state:
        write_state(run / published.FILE, state)
