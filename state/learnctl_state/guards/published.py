"""The guards in force as one small file, and the disk as a check sees it.

The hook decides from these when the daemon does not answer. So nothing here starts git, or opens
the database or the config.
"""

import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import Struct

from learnctl_learning.guards.decision import Entry, Rulebook
from learnctl_learning.guards.surroundings import Location
from learnctl_learning.repositories.place import is_within
from learnctl_state.config import Config, Table
from learnctl_state.files import read_text
from learnctl_state.repositories.resolver import (
    GLOBAL,
    Project,
    branch_at,
    checkout_of,
    project_id,
    remote_key,
)
from learnctl_state.repositories.spelling import on_disk

FILE = "guards.json"
"""In the `run` folder. It is empty while there is no guard, which the hook sees by its size."""
_ORIGIN = re.compile(r'\[remote "origin"\][^[]*?\burl\s*=\s*(\S+)')


class Published(Struct, dict=True):
    entries: list[Entry] = []
    projects: dict[str, Project] = {}
    """By each folder that they were seen in."""
    switches: Table = {}
    project_switches: dict[str, Table] = {}
    """These two are the keys of the config that say where learnctl is off."""

    @cached_property
    def rulebook(self) -> Rulebook:
        return Rulebook(self.entries)

    @cached_property
    def config(self) -> Config:
        return Config(self.switches, self.project_switches)

    @cached_property
    def by_remote(self) -> dict[str, Project]:
        return {project.remote: project for project in self.projects.values() if project.remote}


def read(run: Path) -> Published:
    """Raises OSError or ValueError."""
    return msgspec.json.decode((run / FILE).read_bytes() or b"{}", type=Published)


class Disk:
    """The surroundings of one call of a session that began in the folder `start`."""

    def __init__(self, published: Published, start: str) -> None:
        self._published, self._start = published, _real(start)
        self._homes: dict[str, tuple[str, Project] | None] = {}
        self._ignore_rules: dict[str, str] = {}

    @cached_property
    def start(self) -> Location | None:
        top, project = self._home(self._start) or ("", GLOBAL)
        is_off = self._published.config.is_off(project, self._start)
        return None if is_off else Location(project.id, top, "")

    def locate(self, path: str) -> list[Location]:
        """A link is located both where it lies and where it leads."""
        folder, name = os.path.split(path)
        found = []
        for each in dict.fromkeys((_real(path), os.path.join(_real(folder), name))):
            nearest = self._within(each, self._home(each))
            outer = self._within(each, self._home(self._start))  # as around a submodule
            if nearest:
                found.append(nearest)
            if nearest and outer and nearest.project != outer.project:
                found.append(outer)
        return found

    def top(self, folder: str) -> str:
        home = self._home(_real(folder))
        return home[0] if home else folder

    def branch(self, folder: str) -> str | None:
        return branch_at(self.top(folder))

    def text(self, path: str) -> str:
        return read_text(Path(path)) if os.path.isfile(path) else ""

    def ignore_rules(self, top: str) -> str:
        if top not in self._ignore_rules:
            self._ignore_rules[top] = self.text(f"{top}/.gitignore")
        return self._ignore_rules[top]

    def has_branch(self, folder: str, name: str) -> bool:
        checkout = checkout_of(Path(_real(folder)))
        if checkout is None:
            return False
        refs = f"refs/heads/{name}", f"refs/remotes/origin/{name}"
        packed = read_text(checkout.git_dir / "packed-refs")
        return any(f" {r}\n" in packed or os.path.isfile(f"{checkout.git_dir}/{r}") for r in refs)

    def exists(self, path: str) -> bool:
        return os.path.lexists(path)

    def _within(self, path: str, home: tuple[str, Project] | None) -> Location | None:
        if home is None or not is_within(path, home[0].rstrip("/")):
            return None
        top, project = home
        is_own = self.start is not None and self.start.project == project.id
        if not is_own and self._published.config.is_off(project, path):
            return None
        return Location(project.id, top, path[len(top) :].lstrip("/"))

    def _home(self, path: str) -> tuple[str, Project] | None:
        """The top of its checkout or, outside git, of the session's folder, with the project."""
        if path not in self._homes:
            self._homes[path] = None
            if checkout := checkout_of(Path(path)):
                project = self._project(_real(str(checkout.main)), checkout.git_dir)
                self._homes[path] = str(checkout.top), project
            elif is_within(path, self._start.rstrip("/")):
                self._homes[path] = self._start, self._project(self._start, None)
        return self._homes[path]

    def _project(self, root: str, git_dir: Path | None) -> Project:
        """A clone that the daemon has not seen yet is known by the URL of its origin."""
        if known := self._published.projects.get(root):
            return known
        origin = _ORIGIN.search(read_text(git_dir / "config")) if git_dir else None
        remote = remote_key(origin[1]) if origin else ""
        new = Project(project_id(remote or root), root, root, remote)
        return msgspec.structs.replace(self._published.by_remote.get(remote, new), root=root)


def _real(path: str) -> str:
    with suppress(ValueError):  # no file can have such a name
        return on_disk(path)
    return "/"
