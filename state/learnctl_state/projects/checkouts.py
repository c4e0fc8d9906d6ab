"""Which known project a checkout is, whatever has happened to its path and its remote since.

- A repository that was renamed, or whose remote was added, changed or removed, keeps its project.
- Clones of one remote are one project. One that leaves the others for a new remote starts its own,
  and a project that has left a remote does not claim the next clone of it. So two repositories
  that began from one template stay two.
- Where a new project may well be an old one, that is its `rival`, and the person is told.
"""

import os
from itertools import count
from typing import NamedTuple

from msgspec import Struct

from learnctl_protocol.messages.projects import Place
from learnctl_state.database import Database
from learnctl_state.repositories.resolver import is_still_there, project_id
from learnctl_state.repositories.spelling import same


class Known(Struct):
    number: int
    project: str
    root: str
    remote: str
    born: int
    landed: int
    inode: int
    rival: str

    @property
    def place(self) -> Place:
        return Place(self.root, self.remote, self.born, self.landed, self.inode)


class Identity(NamedTuple):
    project: str
    was: Known | None = None
    """The same checkout, as it was last seen."""
    rival: str = ""


def identify(db: Database, place: Place) -> Identity:
    sql = "SELECT rowid, project, root, remote, born, landed, inode, rival FROM checkouts"
    as_it_was = (place.root, place.remote, place.born, place.landed, place.inode)
    unchanged = f"{sql} WHERE (root, remote, born, landed, inode) = (?, ?, ?, ?, ?)"
    rows = db.run(unchanged, *as_it_was).fetchall() or db.run(sql)  # every hook comes by here
    known = [Known(*row) for row in rows]
    was = _as_last_seen(known, place)
    if was and was.remote == place.remote:
        return Identity(was.project, was, was.rival)
    left = was.project if was else ""
    clone = next((each for each in known if each.remote == place.remote), None)
    if clone and place.remote:
        return Identity(clone.project, was, "" if left == clone.project else left)
    if was and not any(_is_clone(each, was) and is_still_there(each.place) for each in known):
        return Identity(was.project, was, was.rival)
    key, taken = place.remote or place.root, {each.project for each in known}
    if not (place.in_git or place.inode):  # gone, and so what had this path before
        return Identity(project_id(key))
    ids = (project_id(f"{key}#{number}" if number else key) for number in count())
    new = next(each for each in ids if each not in taken)
    return Identity(new, was, left or _rival(known, place))


def note(db: Database, place: Place, project: str) -> None:
    _, was, rival = identify(db, place)
    row = (project, place.root, place.remote, place.born, place.landed, place.inode, rival)
    if was and Known(was.number, *row) == was:
        return
    with db.transaction():
        if was:
            db.run("DELETE FROM checkouts WHERE rowid = ?", was.number)
        if was and was.project == project and was.remote != place.remote:
            sql = "SELECT rowid AS number, * FROM checkouts WHERE project = ? AND remote = ?"
            for each in db.rows(Known, sql, project, was.remote):
                if not is_still_there(each.place):  # or it would claim the old remote's next clone
                    db.run("DELETE FROM checkouts WHERE rowid = ?", each.number)
        db.run("INSERT INTO checkouts VALUES (?, ?, ?, ?, ?, ?, ?)", *row)


def settle(db: Database, project: str) -> None:
    """Clear a project's rival, once the person has been told of it."""
    db.run("UPDATE checkouts SET rival = '' WHERE project = ?", project)


def _as_last_seen(known: list[Known], place: Place) -> Known | None:
    here = [each for each in known if same(each.root, place.root)]
    if place.born:
        for each in here:
            if each.born == place.born:
                return each
        for each in known:
            renamed = (each.born, each.landed) == (place.born, place.landed)
            if renamed and not is_still_there(each.place):
                return each
        here = [each for each in here if not each.born]
    # With no times to go by, it is the same unless it has left a remote.
    return next((e for remote in (place.remote, "") for e in here if e.remote == remote), None)


def _is_clone(each: Known, of: Known) -> bool:
    return (
        each is not of
        and (each.project, each.remote) == (of.project, of.remote)
        and bool(of.remote)
    )


def _rival(known: list[Known], place: Place) -> str:
    """The project that was at this path before, or a similar one whose folder is gone."""
    for each in reversed(known):
        alike = (
            (place.born and each.born == place.born)
            or (place.inode and each.inode == place.inode)
            or os.path.basename(each.root) == os.path.basename(place.root)
        )
        if same(each.root, place.root) or (alike and not is_still_there(each.place)):
            return each.project
    return ""
