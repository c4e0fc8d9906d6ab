"""The projects that have been seen, and the folders that they were seen in."""

import difflib
import os
import threading
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from anyio.to_thread import run_sync
from msgspec.structs import replace

from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.projects import Place
from learnctl_state.config import names
from learnctl_state.projects import checkouts
from learnctl_state.repositories.resolver import (
    GLOBAL,
    Project,
    Resolver,
    Undecided,
    began_above,
    checkout_of,
    folder_of,
    project_at,
    upwards,
)
from learnctl_state.store import Store

_SELECT = "SELECT * FROM projects"


class Projects:
    def __init__(self, store: Store) -> None:
        self._db, self._library = store.db, store.library
        self._resolver = Resolver()
        self._seen: dict[str, Place] = {}
        """By root."""
        self._undecided: dict[str, Undecided] = {}
        self._answered: set[tuple[str, str]] = set()
        """The folders for which `look` has had an answer."""
        self.vouched: dict[str, Place] = {}
        """What a command or hook saw of the folders that are undecided here."""

    async def look(self, cwd: str, start: str = "") -> Project:
        """`resolve`, trying afresh. On the event loop, `resolve` goes by what this saw.

        It goes to a thread for git, and for a folder that is new, which may be slow to open.
        A known project that turns out to have moved is noted as it is now.
        """

        def afresh() -> Project:
            for each in filter(None, (cwd, start)):
                self._undecided.pop(folder_of(each), None)
            return self.resolve(cwd, start)

        project = self._at_once(cwd, start) or await run_sync(afresh)
        self._answered.add((cwd, start))
        if project.former and self.get(project.id) != project:
            self.note(project)
        return project

    def resolve(self, cwd: str, start: str = "") -> Project:
        """The project of a folder. Nothing is stored. Raises `Undecided`.

        `start` is where the session began: outside git, its subfolders belong to it.
        """
        folder = folder_of(cwd)
        for gone in takewhile(lambda each: not os.path.isdir(each), upwards(folder)):
            if known := self._recall(gone):
                return known
        place = self._place(folder)
        if began_above(place, cwd, start):
            return self.resolve(start)
        self._seen[place.root] = place
        found = replace(project_at(place), id=checkouts.identify(self._db, place).project)
        return _continued(self.get(found.id), found)

    def unseen(self) -> dict[str, Undecided]:
        """The folders whose project nobody could tell."""
        return {f: why for f, why in [*self._undecided.items()] if f not in self.vouched}

    def take_rival(self, project: Project) -> Project | None:
        """The old project that this new one may continue. It is returned only once."""
        place = self._seen.get(project.root)
        rival = self.get(checkouts.identify(self._db, place).rival if place else "")
        if not rival.root or rival.id == project.id:
            return None
        self.note(project)
        checkouts.settle(self._db, project.id)
        return rival

    def note(self, project: Project, cwd: str = "") -> None:
        """Remember a project, and that a folder belongs to it, for when the folder is gone."""
        if project == GLOBAL:
            return
        known = self._db.one(Project, f"{_SELECT} WHERE id = ?", project.id)
        # A second clone shares the id. The first stays the root for as long as it exists.
        if known is None or (known != project and not _has_another_root(known, project)):
            self._db.insert("projects", project, replace=True)
        place = self._seen.get(project.root)
        if place and checkouts.identify(self._db, place).project == project.id:
            checkouts.note(self._db, place, project.id)
        elif known is None and (project.root or project.remote):  # else its folder is yet to come
            checkouts.note(self._db, Place(project.root, project.remote), project.id)
        if cwd and os.path.isdir(cwd):
            folder = Path(folder_of(cwd))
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

    def remove(self, project_id: str) -> None:
        self._db.run("DELETE FROM projects WHERE id = ?", project_id)

    def is_known(self, project_id: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM projects WHERE id = ?", project_id))

    def folders_of(self, project_id: str) -> list[str]:
        return self._db.column("SELECT path FROM folders WHERE project = ?", project_id)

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
        if gone := self._recall(folder_of(path)):
            return gone
        near = difflib.get_close_matches(name, [p.name for p in known], 3)
        hint = f"Did you mean {' or '.join(near)}?" if near else "`learnctl projects` lists them."
        raise Refusal(f"There is no project {name}.", hint)

    def _at_once(self, cwd: str, start: str) -> Project | None:
        if (cwd, start) in self._answered and not self._undecided:
            guesses = self._resolver.guesses
            with suppress(Undecided):
                project = self.resolve(cwd, start)
                if guesses == self._resolver.guesses and not self._undecided:
                    return project
        return None

    def _place(self, folder: str) -> Place:
        if (why := self._undecided.get(folder)) is None:
            on_loop = threading.current_thread() is threading.main_thread()
            may_wait = not (on_loop or self._db.connection.in_transaction)
            try:
                return self._resolver.place(folder, may_wait=may_wait)
            except Undecided as error:
                self._undecided[folder] = why = error
        if folder not in self.vouched:
            raise why.with_traceback(None)
        return self.vouched[folder]

    def _recall(self, folder: str) -> Project | None:
        project_id = self._db.value("SELECT project FROM folders WHERE path = ?", folder)
        return self.get(project_id) if project_id else None


def _has_another_root(known: Project, found: Project) -> bool:
    return known.root != found.root and os.path.isdir(known.root)


def _continued(known: Project, found: Project) -> Project:
    before = [*known.former.split("\n"), known.remote]
    if not _has_another_root(known, found):
        before.append(known.root)
    former = (each for each in dict.fromkeys(before) if each not in ("", found.root, found.remote))
    return replace(found, former="\n".join(former))
