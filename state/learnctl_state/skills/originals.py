"""The skills and commands that Claude Code finds outside the library. Nothing here writes."""

import os
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from learnctl_learning.skills.authoring import Kind
from learnctl_learning.skills.files import MAIN
from learnctl_state.files import read_text
from learnctl_state.hosts.claude_code.plugins import Plugin, commands_of, plugins, skills_of
from learnctl_state.projects.resolver import GLOBAL, Project
from learnctl_state.skills import listing
from learnctl_state.skills.listing import Table, Wanted, read_json

Origin = Literal["managed", "personal", "project", "plugin", "learned", "library"]

MANAGED = Path(
    "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
)


@dataclass(frozen=True)
class Original:
    name: str
    origin: Origin
    path: Path
    """A skill's folder, or a command's file."""
    kind: Kind
    plugin: Plugin | None = None

    @property
    def main(self) -> Path:
        return self.path / MAIN if self.kind == "skill" else self.path


class Host(NamedTuple):
    """Where Claude Code looks in one project, and its settings there, the weakest first."""

    claude: Path
    homes: list[tuple[Origin, Path]]
    settings: list[Table]

    @property
    def switched_off(self) -> set[str]:
        tables = (listing.table(each, "skillOverrides") for each in self.settings)
        merged = {name: value for table in tables for name, value in table.items()}
        return {name for name, value in merged.items() if value == "off"}


def host(claude: Path, project: Project) -> Host:
    homes: list[tuple[Origin, Path]] = [("managed", MANAGED / ".claude"), ("personal", claude)]
    files = [claude / "settings.json"]
    checkout = main_checkout(project)
    # Started in the home folder, Claude Code takes `.claude` for what it is.
    if checkout and os.path.realpath(checkout / ".claude") != os.path.realpath(claude):
        homes.append(("project", checkout / ".claude"))
        files += [checkout / f".claude/settings{kind}.json" for kind in ("", ".local")]
    return Host(claude, homes, [*map(read_json, (*files, MANAGED / "managed-settings.json"))])


def main_checkout(project: Project) -> Path | None:
    """A bare repository has none. The worktree of its default branch stands in, else the first."""
    if not project.root:
        return None
    root = Path(project.root)
    git = root / ".git" if os.path.isdir(root / ".git") else root
    worktrees = listing.entries(git / "worktrees")
    if worktrees and re.search(r"(?m)^\s*bare\s*=\s*true", read_text(git / "config")):
        head = read_text(git / "HEAD")
        for each in sorted(worktrees, key=lambda each: read_text(each / "HEAD") != head):
            if (marker := each / read_text(each / "gitdir").strip()).is_file():
                return marker.parent.resolve()
    return root


def originals(host: Host, library: Path, wanted: Wanted = None) -> list[Original]:
    """In order of precedence: of several with one name, the first is the one that runs."""
    found = _in_homes(host.homes, library, wanted)
    if wanted is None or any(":" in name for name in wanted):
        for plugin in plugins(host.claude, host.settings):
            found += _held_by(plugin, listing.below(wanted, plugin.name))
    return found


def real_paths(claude: Path, projects: Iterable[Project], library: Path) -> set[Path]:
    """Where all the originals really are. One that is linked in can lie anywhere."""
    found = originals(host(claude, GLOBAL), library)
    for project in projects:
        own = [home for home in host(claude, project).homes if home[0] == "project"]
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
