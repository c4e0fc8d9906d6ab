"""The skills and commands that Claude Code finds outside the library. Nothing here writes."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from learnctl_learning.skills.authoring import Kind
from learnctl_state import listing
from learnctl_state.hosts.claude_code import managed
from learnctl_state.hosts.claude_code.plugins import commands_of, plugins, skills_of
from learnctl_state.hosts.originals import Origin, Original, Plugin
from learnctl_state.listing import Table, Wanted, read_json
from learnctl_state.repositories.main_checkout import main_checkout
from learnctl_state.repositories.resolver import GLOBAL, Project


class View(NamedTuple):
    """Where Claude Code looks in one project, and its settings there, the weakest first."""

    claude: Path
    homes: list[tuple[Origin, Path]]
    settings: list[Table]

    @property
    def switched_off(self) -> set[str]:
        tables = (listing.table(each, "skillOverrides") for each in self.settings)
        merged = {name: value for table in tables for name, value in table.items()}
        return {name for name, value in merged.items() if value == "off"}


def view(claude: Path, project: Project) -> View:
    homes: list[tuple[Origin, Path]] = [
        ("managed", managed.FOLDER / ".claude"),
        ("personal", claude),
    ]
    files = [claude / "settings.json"]
    checkout = main_checkout(project)
    # In the home folder, `.claude` is the personal folder and not a project's.
    if checkout and os.path.realpath(checkout / ".claude") != os.path.realpath(claude):
        homes.append(("project", checkout / ".claude"))
        files += [checkout / f".claude/settings{kind}.json" for kind in ("", ".local")]
    return View(claude, homes, [*map(read_json, files), *managed.settings()])


def originals(here: View, library: Path, wanted: Wanted = None) -> list[Original]:
    """In order of precedence: of several with one name, the first is the one that runs."""
    found = _in_homes(here.homes, library, wanted)
    if wanted is None or any(":" in name for name in wanted):
        for plugin in plugins(here.claude, here.settings):
            found += _held_by(plugin, listing.below(wanted, plugin.name))
    return found


def real_paths(claude: Path, projects: Iterable[Project], library: Path) -> set[Path]:
    """Where all the originals really are. One that is linked in can lie anywhere."""
    found = originals(view(claude, GLOBAL), library)
    for project in projects:
        own = [home for home in view(claude, project).homes if home[0] == "project"]
        found += _in_homes(own, library, None)
    return {path.resolve() for each in found for path in (each.path, each.main)}


def _in_homes(homes: list[tuple[Origin, Path]], library: Path, wanted: Wanted) -> list[Original]:
    return [
        Original(name, origin, path, _kind(path))
        for folder, find in (("skills", listing.skills_in), ("commands", listing.commands_in))
        for origin, home in homes
        for name, path in find(home / folder, wanted)
        if not listing.is_ours(path, library)
    ]


def _held_by(plugin: Plugin, wanted: Wanted) -> list[Original]:
    if wanted is not None and not wanted:
        return []
    found: dict[str, Original] = {}
    for short, path in (*skills_of(plugin, wanted), *commands_of(plugin, wanted)):
        name = f"{plugin.name}:{short}"
        also_personal = path == plugin.root and path.parent.name == "skills"
        if "/" not in name and not also_personal:
            found.setdefault(name, Original(name, "plugin", path, _kind(path), plugin))
    return list(found.values())


def _kind(path: Path) -> Kind:
    return "skill" if os.path.isdir(path) else "command"
