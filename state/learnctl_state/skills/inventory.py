"""Every skill that the agent can see in a project, and the state that it is in.

A state is worked out from the files each time and never stored, so it holds whoever last edited
them. Nothing here touches the database, so it can run in a thread.

| State       | When                                        | What serves           |
|-------------|---------------------------------------------|-----------------------|
| archived    | It was archived and not restored            | the original, if any  |
| quarantined | Its fork fails the gate and is not pinned   | the original          |
| orphaned    | Its fork's original is gone                 | nothing               |
| disabled    | Claude Code's settings switch it off        | nothing               |
| hidden      | Another of that name takes precedence       | the other             |
| active      | None of these                               | it, with any fork     |
"""

import difflib
import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

from learnctl_learning import frontmatter
from learnctl_learning.skills import gate
from learnctl_learning.skills.authoring import Kind
from learnctl_learning.skills.files import MAIN
from learnctl_learning.text import clip, fold, one_line
from learnctl_protocol.errors import Refusal
from learnctl_state.resolver import GLOBAL, Project
from learnctl_state.skills import folders, provenance
from learnctl_state.skills.originals import Origin, Original, commands_in, entries, originals
from learnctl_state.skills.provenance import Fork, Place, Record
from learnctl_state.store import Store

State = Literal["active", "quarantined", "orphaned", "disabled", "hidden", "archived"]
Owner = Literal["user", "plugin", "admin", "learnctl"]

_OWNERS: dict[Origin, Owner] = {"plugin": "plugin", "managed": "admin", "learned": "learnctl"}
_HEADER_LIMIT = 64 * 1024
_LISTING_LIMIT = 1536  # what Claude Code shows the model of a description


@dataclass(frozen=True)
class Skill:
    name: str
    kind: Kind
    origin: Origin
    """`learned` if learnctl wrote it; `library` if a person put it in the library."""
    scope: str
    """The project whose part of the library holds it or would hold its fork, or `global`."""
    place: Place
    record: Record
    original: Original | None = None
    forked: bool = False
    state: State = "active"
    reason: str = ""

    @property
    def owner(self) -> Owner:
        return _OWNERS.get(self.origin, "user")

    @property
    def pinned(self) -> bool:
        return self.record.pinned

    @property
    def in_library(self) -> bool:
        return self.forked or self.origin in ("learned", "library")

    @property
    def path(self) -> Path:
        """The library's copy if there is one, else the original."""
        return self.original.path if self.original and not self.forked else self.place.path

    @property
    def main(self) -> Path:
        """The file whose text is in force."""
        serving = self.forked and self.state == "active"
        return self.original.main if self.original and not serving else self.place.main

    @property
    def description(self) -> str:
        return _header(self.main)[1]

    @property
    def aliases(self) -> set[str]:
        """Other names by which the model can call it."""
        plugin = self.original and self.original.plugin
        short = {_header(self.main)[0], self.name.partition(":")[2] if plugin else ""} - {""}
        return (short | {f"{plugin.name}:{name}" for name in short if plugin}) - {self.name}


def inventory(store: Store, project: Project) -> list[Skill]:
    """By name. Of several with one name at most one is active, and it comes first."""
    scopes = dict.fromkeys((GLOBAL.id, project.id))
    held = {(scope, p.name): p for scope in scopes for p in places(store.folder(scope))}
    found = []
    checkout = Path(project.root) if project.root else None
    for original in originals(store.paths.claude, checkout, store.library):
        scope = project.id if original.origin == "project" else GLOBAL.id
        place = Place(store.folder(scope), original.name)
        skill = Skill(
            original.name, original.kind, original.origin, scope, place, Record(), original
        )
        if not original.enabled:
            skill = replace(skill, state="disabled", reason="Claude Code's settings switch it off")
        if (scope, skill.name) in held and _is_fork(place):
            del held[scope, skill.name]
            skill = _gated(skill)
        found.append(skill)
    found += [_own(scope, place) for (scope, _), place in held.items()]
    winners: dict[str, Skill] = {}
    for skill in sorted(found, key=_precedence):
        if skill.state in ("active", "quarantined"):
            winners.setdefault(skill.name, skill)
    listed = [_ranked(skill, winners.get(skill.name, skill)) for skill in found]
    return sorted(listed, key=lambda s: (s.name, s.state != "active", _precedence(s)))


def archived(store: Store, project: Project) -> list[Skill]:
    """The last one archived under each name."""
    latest = {}
    for scope in dict.fromkeys((GLOBAL.id, project.id)):
        kept = [path for path in entries(store.folder(scope) / "archive") if path.name.isdecimal()]
        for generation in sorted(kept, key=lambda path: int(path.name)):
            for place in places(generation):
                skill = replace(_own(scope, place), state="archived", reason="")
                latest[scope, place.name] = skill
    return list(reversed(latest.values()))


def find(skills: list[Skill], name: str) -> Skill:
    """The one that a person or a model means by a name, in any letter case, or by an alias."""
    wanted = fold(name).removeprefix("/")
    found = (
        [skill for skill in skills if skill.name == name]
        or [skill for skill in skills if fold(skill.name) == wanted]
        or [skill for skill in skills if wanted in map(fold, skill.aliases)]
    )
    names = sorted({skill.name for skill in found})
    if len(names) == 1:
        return found[0]
    near = names or difflib.get_close_matches(name, sorted({skill.name for skill in skills}), 3)
    hint = f"Did you mean {' or '.join(near)}?" if near else "`learnctl skills list` shows them."
    raise Refusal(f"{'Several skills answer to' if names else 'There is no skill'} {name}.", hint)


def effective_text(store: Store, skill: Skill, project: str) -> str:
    """All that the agent is told when it runs the skill in this project."""
    parts = [read_text(skill.main), project_additions(store, skill, project)]
    return "\n".join(part for part in parts if part)


def project_additions(store: Store, skill: Skill, project: str) -> str:
    in_force = skill.state == "active" and skill.in_library and skill.scope != project
    return read_text(Place(store.folder(project), skill.name).additions) if in_force else ""


def losses(place: Place, fork: Fork) -> dict[str, str]:
    """Why a fork fails the gate, by file."""
    sizes = folders.sizes(place.path)
    data = place.main.read_bytes() if MAIN in sizes else b""
    # Most forks were only appended to, and hooks should not wait for those to be parsed.
    size = fork.sizes.get(MAIN, 0)
    intact = fork.copy.get(MAIN, "").endswith(hashlib.sha256(data[:size]).hexdigest())
    headings = [] if intact else fork.headings
    return gate.losses(fork.sizes, headings, sizes, data.decode(errors="replace"))


def places(root: Path) -> Iterator[Place]:
    """What one part of the library holds. A fork counts even if its whole folder was deleted."""
    forks = {path.name for path in entries(root / "provenance") if _is_fork(Place(root, path.name))}
    skills = {path.name for path in entries(root / "skills") if os.path.isfile(path / MAIN)}
    kinds: tuple[Kind, ...] = ("agent", "command")
    for kind in kinds:
        yield from (Place(root, name, kind) for name, _ in commands_in(root / f"{kind}s", 0))
    yield from (Place(root, name) for name in sorted(forks | skills))


def read_text(path: Path, limit: int = folders.BYTE_LIMIT) -> str:
    try:
        with path.open("rb") as file:
            return file.read(limit).decode("utf-8-sig", "replace")
    except OSError:
        return ""


def _is_fork(place: Place) -> bool:
    return place.kind == "skill" and os.path.isdir(place.base)


def _record(place: Place) -> Record:
    return provenance.decode(place, read_text(place.record).encode())


def _own(scope: str, place: Place) -> Skill:
    try:
        record = _record(place)
    except Refusal:
        record = Record()
    origin: Origin = "library" if record.learned_at is None else "learned"
    skill = Skill(place.name, place.kind, origin, scope, place, record)
    if not _is_fork(place):
        return skill
    origin = record.fork.origin if record.fork else origin
    return _gated(replace(skill, origin=origin, state="orphaned", reason="its original is gone"))


def _gated(skill: Skill) -> Skill:
    try:
        skill = replace(skill, forked=True, record=_record(skill.place))
        if skill.record.fork is None or not (skill.place.base / MAIN).is_file():
            reason = f"its record or base in {skill.place.provenance} is gone"
        else:
            lost = losses(skill.place, skill.record.fork)
            waived = skill.pinned and skill.place.main.is_file()
            reason = "" if waived else "; ".join(lost.values())
    except Refusal as refusal:
        reason = refusal.message.removesuffix(".")
    except OSError as error:
        reason = f"cannot read {error.filename}: {error.strerror}"
    return replace(skill, forked=True, state="quarantined", reason=reason) if reason else skill


def _precedence(skill: Skill) -> tuple[bool, ...]:
    """Claude Code's order. A link of ours cannot take the place of an original."""
    in_project, ours = skill.scope != GLOBAL.id, skill.original is None
    return skill.origin == "plugin", skill.kind != "skill", in_project, ours


def _ranked(skill: Skill, winner: Skill) -> Skill:
    if winner is skill or skill.state != "active":
        return skill
    return replace(skill, state="hidden", reason=f"{winner.main} takes precedence")


def _header(main: Path) -> tuple[str, str]:
    """Its declared name, and the description that the model is shown."""
    try:
        found = main.stat()
    except OSError:
        return "", ""
    return _read_header(main, found.st_mtime_ns, found.st_size)


@lru_cache(maxsize=2048)
def _read_header(main: Path, mtime: int, size: int) -> tuple[str, str]:
    document = frontmatter.split(read_text(main, _HEADER_LIMIT))
    description = document.text("description") or document.body.lstrip().partition("\n")[0]
    return document.text("name"), clip(one_line(description.lstrip("# ")), _LISTING_LIMIT)
