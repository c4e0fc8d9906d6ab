"""Every skill that the agent can see in a project, and the state that it is in.

A state is worked out from the files each time and never stored, so it holds whoever last edited
them.

| State       | When                                        | What serves           |
|-------------|---------------------------------------------|-----------------------|
| archived    | It was archived and not restored            | the original, if any  |
| quarantined | Its fork fails the gate and is not pinned   | the original          |
| orphaned    | Its fork's original is gone                 | nothing               |
| disabled    | Claude Code's settings switch it off        | nothing               |
| unreadable  | It is the library's own, and not UTF-8      | nothing               |
| hidden      | Another of that name takes precedence       | the other             |
| active      | None of these                               | it, with any fork     |
"""

import difflib
import hashlib
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from learnctl_learning.skills import gate
from learnctl_learning.skills.authoring import Kind
from learnctl_learning.skills.files import MAIN, File
from learnctl_learning.text import fold
from learnctl_protocol.errors import Refusal
from learnctl_state.files import read_text
from learnctl_state.hosts.headers import header
from learnctl_state.hosts.originals import Origin, Original
from learnctl_state.listing import Wanted, commands_in, entries, skills_in
from learnctl_state.repositories.main_checkout import main_checkout
from learnctl_state.repositories.resolver import GLOBAL, Project
from learnctl_state.skills import folders, provenance
from learnctl_state.skills.provenance import Fork, Place, Record, places
from learnctl_state.store import Store

State = Literal["active", "quarantined", "orphaned", "disabled", "hidden", "archived", "unreadable"]
Owner = Literal["user", "plugin", "admin", "learnctl"]

_OWNERS: dict[Origin, Owner] = {"plugin": "plugin", "managed": "admin", "learned": "learnctl"}
_SWITCHED_OFF = "Claude Code's settings switch it off"
_NOT_TEXT = f"{MAIN} is no longer saved as UTF-8, which is what the agent reads"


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
    hint: str = ""
    """What helps a quarantined fork, where `skills restore` would not."""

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
    def shadows(self) -> bool:
        """Whether it has a fork that replaces the original, rather than adding an overlay.

        One whose paths lead into a version of its plugin that is gone is an overlay until merged.
        """
        fork = self.record.fork
        if fork is None or not fork.shadow:
            return False
        return not (self.original and fork.rewrites) or os.path.isdir(fork.source)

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
    def loaded(self) -> Path:
        """The file that Claude Code itself reads, and whose frontmatter therefore counts."""
        return self.original.main if self.original and not self.shadows else self.main

    @property
    def description(self) -> str:
        return header(self.loaded).description

    @property
    def aliases(self) -> set[str]:
        """Other names by which the model can call it."""
        plugin, _, own = self.name.partition(":") if self.origin == "plugin" else ("", "", "")
        short = {header(self.loaded).name, own} - {""}
        return (short | {f"{plugin}:{name}" for name in short if plugin}) - {self.name}


def inventory(store: Store, project: Project, wanted: Wanted = None) -> list[Skill]:
    """The skills, sorted by name. Of several with one name, the active one comes first."""
    roots = {scope: store.folder(scope) for scope in (GLOBAL.id, project.id)}
    held = {(scope, p.name): p for scope, root in roots.items() for p in places(root, wanted)}
    found, off = [], store.host.switched_off(project)
    for original in store.host.originals(project, wanted):
        name, plugin = original.name, original.plugin
        scope = project.id if original.origin == "project" else GLOBAL.id
        place = Place(roots[scope], name)
        skill = Skill(name, original.kind, original.origin, scope, place, Record(), original)
        enabled = plugin.enabled if plugin else name not in off
        if not enabled:
            skill = replace(skill, state="disabled", reason=_SWITCHED_OFF)
        if (scope, name) in held and place.is_fork():
            del held[scope, name]
            skill = _gated(skill)
        found.append(skill)
    for (scope, name), place in held.items():
        skill = _own(scope, place)
        if name in off and skill.state == "active" and skill.kind != "agent" and not skill.forked:
            skill = replace(skill, state="disabled", reason=_SWITCHED_OFF)
        found.append(skill)
    winners: dict[str, Skill] = {}
    for skill in sorted(found, key=_precedence):
        if skill.state in ("active", "quarantined"):
            winners.setdefault(skill.name, skill)
    listed = [_ranked(skill, winners.get(skill.name, skill)) for skill in found]
    return sorted(listed, key=lambda s: (s.name, s.state != "active", _precedence(s)))


def particular(store: Store, project: Project, *, shared: bool = False) -> list[Skill]:
    """For going through many projects: only the skills that this one has something of its own for.

    With `shared`, also those that all projects have.
    """
    if shared or project == GLOBAL:
        return inventory(store, project)
    folder, root = store.folder(project.id), main_checkout(project)
    names = {place.name for place in places(folder)}
    names |= {path.stem for path in entries(Place(folder, "any").additions.parent)}
    for home in (home for home in store.host.homes(project) if root and home.is_relative_to(root)):
        found = (*skills_in(home / "skills"), *commands_in(home / "commands"))
        names.update(name for name, _ in found)
    return inventory(store, project, names) if names else []


def archived(store: Store, project: Project) -> list[Skill]:
    """The last one archived under each name."""
    latest = {}
    for scope in dict.fromkeys((GLOBAL.id, project.id)):
        kept = [path for path in entries(store.folder(scope) / "archive") if path.name.isdecimal()]
        for generation in sorted(kept, key=lambda path: int(path.name)):
            for place in places(generation):
                skill = replace(_own(scope, place), state="archived", reason="", hint="")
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
    lost = gate.losses(fork.sizes, headings, sizes, data.decode(errors="replace"))
    if File(data).binary or (not File(data).utf8 and File((place.base / MAIN).read_bytes()).utf8):
        lost[MAIN] = _NOT_TEXT
    return lost


def _own(scope: str, place: Place) -> Skill:
    try:
        record = provenance.load(place)
    except Refusal:
        record = Record()
    origin: Origin = "library" if record.learned_at is None else "learned"
    skill = Skill(place.name, place.kind, origin, scope, place, record)
    if not place.is_fork():
        fault = header(place.main).fault
        return replace(skill, state="unreadable", reason=fault) if fault else skill
    origin = record.fork.origin if record.fork else origin
    return _gated(replace(skill, origin=origin, state="orphaned", reason="its original is gone"))


def _gated(skill: Skill) -> Skill:
    """A skill with its fork, which is quarantined if it fails the gate."""
    place, record, hint = skill.place, Record(), ""
    try:
        record = provenance.load(place)
        if record.fork is None or not (place.base / MAIN).is_file():
            raise provenance.damaged(place, f"Its record or base in {place.provenance} is gone.")
        lost = losses(place, record.fork)
        waived = record.pinned and place.main.is_file() and lost.get(MAIN) != _NOT_TEXT
        reason = "" if waived else "; ".join(lost.values())
    except Refusal as refusal:
        reason, hint = refusal.message.removesuffix("."), refusal.hint
    except OSError as error:
        reason = f"cannot read {error.filename}: {error.strerror}"
        hint = "Check its owner and permissions."
    skill = replace(skill, forked=True, record=record)
    return replace(skill, state="quarantined", reason=reason, hint=hint) if reason else skill


def _precedence(skill: Skill) -> tuple[bool, ...]:
    """Claude Code's order. A link of ours cannot take the place of an original."""
    in_project, ours = skill.scope != GLOBAL.id, skill.original is None
    unmanaged, plugin = skill.origin != "managed", skill.origin == "plugin"
    return unmanaged, plugin, skill.kind != "skill", in_project, ours


def _ranked(skill: Skill, winner: Skill) -> Skill:
    if winner is skill or skill.state != "active":
        return skill
    return replace(skill, state="hidden", reason=f"{winner.loaded} takes precedence")
