"""The projects that have been seen, and the folders that they were seen in."""

import difflib
import os
from pathlib import Path

from learnctl_protocol.errors import Refusal
from learnctl_state.config import names
from learnctl_state.projects.resolver import GLOBAL, Project, Resolver, checkout_of
from learnctl_state.store import Store

_SELECT = "SELECT id, name, root, remote FROM projects"


class Projects:
    def __init__(self, store: Store) -> None:
        self._db, self._library = store.db, store.library
        self._resolver = Resolver(self._recall)

    def resolve(self, cwd: str, start: str = "") -> Project:
        """The project of a folder. Nothing is stored."""
        return self._resolver.resolve(cwd, start)

    def note(self, project: Project, cwd: str = "") -> None:
        """Remember a project, and that a folder belongs to it, for when the folder is gone."""
        known = self._db.one(Project, f"{_SELECT} WHERE id = ?", project.id)
        # A second clone shares the id. The first stays the root for as long as it exists.
        if known is None or (known != project and not os.path.isdir(known.root)):
            self._db.insert("projects", project, replace=True)
        if cwd and os.path.isdir(cwd):
            folder = Path(os.path.realpath(cwd))
            checkout = checkout_of(folder)
            top = str(checkout.top if checkout else folder)
            if self._db.value("SELECT project FROM folders WHERE path = ?", top) != project.id:
                self._db.run("INSERT OR REPLACE INTO folders VALUES (?, ?)", top, project.id)

    def get(self, project_id: str) -> Project:
        """A project whose library outlived the database is known by its id until it is used."""
        if project_id == GLOBAL.id:
            return GLOBAL
        found = self._db.one(Project, f"{_SELECT} WHERE id = ?", project_id)
        return found or Project(project_id, project_id)

    def all(self) -> list[Project]:
        return self._db.rows(Project, f"{_SELECT} ORDER BY name, id")

    def everything(self) -> list[Project]:
        """Also those that are known only by their part of the library."""
        seen = self.all()
        ids = {path.name for path in self._library.glob("projects/*/")} - {p.id for p in seen}
        return [*seen, *(Project(each, each) for each in sorted(ids))]

    def find(self, name: str, cwd: str) -> Project:
        """The project that a person means by an id, a remote, a name or a path."""
        known = [GLOBAL, *self.everything()]
        matches = [p for p in known if names(name, p)] or [p for p in known if p.name == name]
        if len(matches) == 1:
            return matches[0]
        if matches:
            choices = ", ".join(f"{p.id} ({p.root})" for p in matches)
            raise Refusal(f"Several projects are called {name}.", f"Give an id: {choices}.")
        path = os.path.join(cwd, os.path.expanduser(name))
        if os.path.isdir(path):
            return self.resolve(path)
        if gone := self._recall(os.path.realpath(path)):
            return gone
        near = difflib.get_close_matches(name, [p.name for p in known], 3)
        hint = f"Did you mean {' or '.join(near)}?" if near else "`learnctl projects` lists them."
        raise Refusal(f"There is no project {name}.", hint)

    def _recall(self, folder: str) -> Project | None:
        project_id = self._db.value("SELECT project FROM folders WHERE path = ?", folder)
        return self.get(project_id) if project_id else None
