"""The links through which the hosts load what the library holds.

- Links follow from the library and are never part of an operation: undo a skill and its link goes.
- Only a link that points into the library is ever replaced or removed.
- A link inside a repository is listed in git's `info/exclude` before it is made.
- A shadow is linked in the personal folder, unless some project switches its plugin off or only
  some switch it on. It is then linked in each project that has the plugin.
- `links.json` says where links were made, so that they can be removed without the database.
"""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from learnctl_protocol.paths import Paths
from learnctl_state.config import Config
from learnctl_state.files import LINK, FileState, read_state, write_state
from learnctl_state.hosts.host import Host
from learnctl_state.hosts.installed import Hosts
from learnctl_state.listing import entries, is_ours, names_in
from learnctl_state.repositories.main_checkout import main_checkout
from learnctl_state.repositories.resolver import GLOBAL, Project, checkout_of, repository_around
from learnctl_state.skills import provenance
from learnctl_state.skills.inventory import Skill
from learnctl_state.skills.provenance import Place
from learnctl_state.store import SKILL_FOLDERS, Store

_FOLDERS = ("skills", "commands", "agents")
_OPEN, _CLOSE = "# learnctl: links to learned skills\n", "# learnctl: end\n"
_BLOCK = re.compile(f"{_OPEN}.*?{_CLOSE}".replace("\n", r"\r?\n"), re.DOTALL)


class Site(Struct):
    """One of a host's folders: a personal one, or a checkout's `.claude` or `.agents`."""

    project: str
    excluded: dict[str, list[str]] = {}
    """Patterns, by exclude file."""
    created: list[str] = []
    """Folders that were made for the links, and go with them."""
    refused: list[str] = []
    """The shadows whose plugins this project switches off."""


def candidates(store: Store, project: Project) -> set[str]:
    """The names that could need a link in a project's sites. Only a plugin's has a colon."""
    root = store.folder(project.id)
    own = {name for name in provenance.names(root) if not Place(root, name).is_fork()}
    return own | {name for name in provenance.names(store.folder(GLOBAL.id)) if ":" in name}


def are_needed(store: Store, project: Project) -> bool:
    """Whether there is anything to link for a project, or any link to take away."""
    folders = (store.folder(each.id) for each in (GLOBAL, project))
    held = (name for folder in folders for name in names_in(folder))
    return not SKILL_FOLDERS.isdisjoint(held) or bool(_sites(store.paths))


def update(paths: Paths, project: Project, skills: list[Skill], cwd: str = "") -> list[Path]:
    """Refresh a project's sites, and that of a session's folder. Returns the links that changed.

    What a project refuses bears on the personal folder, so `global` is best updated last.
    """
    plain, library = paths.plain_library, paths.library.resolve()
    if plain.resolve() != library:  # forks name their files through it
        write_state(plain, FileState(bytes(library), LINK))
    known, hosts = _sites(paths), Hosts(paths).all
    refused = {
        name for site in known.values() if site.project != project.id for name in site.refused
    }
    wanted = _wanted(skills, refused, personal=project == GLOBAL)
    off = [
        skill.name
        for skill in skills
        if skill.shadows and skill.state == "disabled" and _is_everywhere(skill)
    ]
    changed = []
    for site, users in _served(known, hosts, project, cwd).items():
        targets = {
            name: skill.place.path
            for name, skill in wanted.items()
            for host in users
            if host.loads(skill.name, skill.kind, shadow=skill.shadows, project=project)
            and (project == GLOBAL or _may_hold(paths, host, site, name))
        }
        after = Site(project.id, refused=off if users and site.is_dir() else [])
        changed += _refresh(paths, site, after, targets)
    return changed


def _served(
    known: dict[str, Site], hosts: list[Host], project: Project, cwd: str
) -> dict[Path, list[Host]]:
    """A project's sites, each with the hosts that read it. One that has none is to be emptied.

    Where one site's `skills/` is a link to another's, the first stands for both.
    """
    found = [Path(path) for path, site in known.items() if site.project == project.id]
    checkout = checkout_of(Path(os.path.realpath(cwd))) if cwd else None
    tops = [main_checkout(project), checkout and checkout.top, *(site.parent for site in found)]
    roots = [None] if project == GLOBAL else list(filter(None, tops))
    personal = {(host.home(None) / "skills").resolve() for host in hosts if project != GLOBAL}
    first: dict[Path, Path] = {}
    served: dict[Path, list[Host]] = {}
    for host, site in ((host, host.home(root)) for host in hosts for root in roots):
        if (real := (site / "skills").resolve()) not in personal:
            users = served.setdefault(first.setdefault(real, site), [])
            if host not in users:
                users.append(host)
    unused = (site for site in found if (site / "skills").resolve() not in {*first, *personal})
    return {site: [] for site in unused} | served


def remove_all(paths: Paths) -> list[Path]:
    """Take every link and exclude line away. It needs no daemon and no database."""
    if paths.plain_library.is_symlink():
        paths.plain_library.unlink()
    sites = dict.fromkeys([*(str(host.home(None)) for host in Hosts(paths).all), *_sites(paths)])
    return [link for site in sites for link in _refresh(paths, Path(site), Site(""), {})]


def remove_unused(paths: Paths) -> list[Path]:
    """Take the links out of the sites that no host reads any more."""
    known, hosts = _sites(paths), Hosts(paths).all
    projects = dict.fromkeys(site.project for site in known.values())
    served = (
        _served(known, hosts, GLOBAL if p == GLOBAL.id else Project(p, "", ""), "")
        for p in projects
    )
    unused = [site for sites in served for site, users in sites.items() if not users]
    return [link for site in unused for link in _refresh(paths, site, Site(""), {})]


def withdraw(paths: Paths, config: Config, project_of: Callable[[str, str], Project]) -> None:
    """Take the links away wherever learnctl is off. `project_of` takes an id and a folder."""
    for path, site in _sites(paths).items():
        folder = os.path.dirname(path)
        if site.project == GLOBAL.id:
            off = config.is_off_everywhere()
        else:
            off = config.is_off(project_of(site.project, folder), folder)
        if off:
            with suppress(PermissionError):  # `doctor` names the folders that cannot be entered
                _refresh(paths, Path(path), Site(site.project), {})


def linked_projects(paths: Paths) -> set[str]:
    return {site.project for site in _sites(paths).values()}


def _may_hold(paths: Paths, host: Host, site: Path, name: str) -> bool:
    """Whether a link may be made in this site.

    In Claude Code, a worktree with no `.claude/skills` is served from the main checkout's, links
    included. Making that folder would hide the user's untracked skills. Commands work the same way.
    """

    def has_own(home: Path) -> bool:
        found = entries(home / Path(name).parent)
        return not all(is_ours(path, paths.library.resolve()) for path in found)

    checkout = checkout_of(site.parent)
    in_worktree = checkout and checkout.top == site.parent
    borrows = checkout and in_worktree and not has_own(site) and has_own(host.home(checkout.main))
    return site.parent.is_dir() and not (borrows and host.lends_to_worktrees)


def _wanted(skills: list[Skill], refused: set[str], *, personal: bool) -> dict[str, Skill]:
    """By the link's path within a site."""
    found = {}
    for skill in skills:
        # One of ours that the settings switch off keeps its link, so that it can be switched on.
        own = not skill.original and skill.state in ("active", "disabled")
        everywhere = _is_everywhere(skill) and skill.name not in refused
        if (own or (skill.shadows and skill.state == "active")) and everywhere == personal:
            found[str(skill.place.path.relative_to(skill.place.root))] = skill
    return found


def _is_everywhere(skill: Skill) -> bool:
    plugin = skill.original and skill.original.plugin
    return plugin.everywhere if plugin else skill.scope == GLOBAL.id


def _sites(paths: Paths) -> dict[str, Site]:
    try:
        return msgspec.json.decode(paths.links.read_bytes(), type=dict[str, Site])
    except (FileNotFoundError, msgspec.DecodeError):
        return {}


def _refresh(paths: Paths, site: Path, after: Site, targets: dict[str, Path]) -> list[Path]:
    """Make a site hold exactly these links."""
    library, known = paths.library.resolve(), _sites(paths)
    found = (path for folder in _FOLDERS for path in entries(site / folder))
    present = {path: path.readlink() for path in found if is_ours(path, library)}
    links = {site / name: target for name, target in targets.items()}
    links = {path: links[path] for path in links if path in present or not os.path.lexists(path)}
    stale = [path for path, target in present.items() if links.get(path) != target]
    new = [path for path, target in links.items() if present.get(path) != target]
    for path in stale:
        path.unlink()

    before = known.pop(str(site), Site(after.project))
    missing = {str(folder) for path in new for folder in (site, path.parent) if not folder.exists()}
    created = sorted({*before.created, *missing}, reverse=True)
    for folder in created:
        with suppress(OSError):
            os.rmdir(folder)
    after.created = created if links else []
    for path in sorted(links):
        real = path.parent.resolve() / path.name
        if checkout := repository_around(real.parent):
            pattern = re.sub(r"[\\*?\[ ]", r"\\\g<0>", f"/{real.relative_to(checkout.top)}")
            after.excluded.setdefault(str(checkout.git_dir / "info/exclude"), []).append(pattern)
    if links or after.refused:
        known[str(site)] = after
    for file in {*before.excluded, *after.excluded}:
        _exclude(Path(file), {p for each in known.values() for p in each.excluded.get(file, ())})
    if known != _sites(paths):
        write_state(paths.links, FileState(msgspec.json.encode(known)))

    for path in new:
        path.parent.resolve().mkdir(parents=True, exist_ok=True)
        path.symlink_to(links[path])
    return sorted({*stale, *new})


def _exclude(file: Path, patterns: set[str]) -> None:
    if not file.parent.parent.is_dir():  # the repository is gone
        return
    file = file.resolve()
    old = read_state(file) or FileState(b"")
    text = os.fsdecode(old.data)
    block = _OPEN + "".join(f"{p}\n" for p in sorted(patterns)) + _CLOSE if patterns else ""
    # At the top, where the user's own last line need not end in a newline.
    new = _BLOCK.sub(lambda _: block, text) if _BLOCK.search(text) else block + text
    if new != text:
        write_state(file, old._replace(data=os.fsencode(new)))
