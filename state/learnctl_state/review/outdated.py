"""The lines of a project's instructions that name what is no longer there. It uses no model.

A path counts if git saw it deleted, or if the line has it read or run and its folder is there.
It does not count if git ignores it, or if any file in the repository ends with it.
"""

import os
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from learnctl_learning.redaction import redact
from learnctl_learning.repositories.place import is_within
from learnctl_learning.review import references
from learnctl_learning.review.references import Reference
from learnctl_learning.text import clip, fingerprint, one_line
from learnctl_state.files import read_text
from learnctl_state.lessons.instruction_intents import MendLine
from learnctl_state.proposals.suggestion import Suggestion
from learnctl_state.repositories.git import GitFailed, ask_git, head_of, is_ignored
from learnctl_state.repositories.resolver import Project
from learnctl_state.skills import inventory
from learnctl_state.store import Store

ACTOR = "instructions"
_FILE_LIMIT = 256 * 1024
_NAMES_LIMIT = 300
_RENAMES = ("-M", "--diff-filter=R", "--relative", "--name-status", "--format=")
_RETIRED = {"archived": "was archived", "orphaned": "is gone"}
_MANIFESTS = {"npm": r"package\.json", "make": r"(?:GNUm|[Mm])akefile|[^/\0]*\.mk"}
_OPEN_ENDED = re.compile(r"(?m)^(?:-?include\b|\.DEFAULT\b|[^\s#=]*[%$][^=\n]*:(?!=))")


class Gone(NamedTuple):
    why: str
    successor: str = ""
    path: str = ""
    """The missing path. If it comes back, the proposal is withdrawn."""


class _Checkout:
    def __init__(self, root: Path) -> None:
        self.root = root

    def git(self, *arguments: str) -> str:
        return os.fsdecode(ask_git(self.root, *arguments))

    @cached_property
    def files(self) -> str:
        """All paths, each between two slashes, so that a search can match whole parts only."""
        listed = self.git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return "/" + listed.replace("\0", "/\0/")

    def has(self, name: str, beside: Path) -> bool:
        return any(os.path.lexists(folder / name) for folder in (self.root, beside))

    def excuses(self, name: str) -> bool:
        """Whether the path is in another folder, or is ignored by git. This check is slow."""
        try:
            return f"/{name.rstrip('/')}/" in self.files or is_ignored(self.root, name, f"{name}/")
        except GitFailed:  # it cannot be told, so the line is left alone
            return True

    def lacks_script(self, kind: str, name: str) -> bool:
        """Whether the top folder has a manifest of this kind, and none anywhere has the name."""
        pattern = _MANIFESTS[kind]
        top = [each for each in os.listdir(self.root) if re.fullmatch(pattern, each)]
        if not top or any(_defines(kind, name, self.root / each) for each in top):
            return False
        below = re.findall(rf"\0/([^\0]*/(?:{pattern}))/(?=\0)", f"\0{self.files}")
        is_listed = self.files != "/"  # or nothing is known of the folders below
        return is_listed and not any(_defines(kind, name, self.root / each) for each in below)


def suggestions(store: Store, project: Project) -> list[Suggestion]:
    """One for each such line. It runs git."""
    root = Path(project.root)
    if not (project.root and root.is_dir()):
        return []
    named = [
        (file.path, each)
        for file in store.host.instructions(root)
        if file.in_force and file.kind in ("main", "rule") and file.path.is_relative_to(root)
        for each in _references(read_text(file.path))
    ]
    found: dict[tuple[Path, int], Suggestion] = {}
    for path, each, gone in _gone(store, project, named):
        found.setdefault((path, each.number), _suggestion(project, path, each, gone))
    return list(found.values())


def _gone(
    store: Store, project: Project, named: list[tuple[Path, Reference]]
) -> Iterator[tuple[Path, Reference, Gone]]:
    checkout = _Checkout(Path(project.root))
    skills = {e.name for _, e in named if e.kind == "skill"}
    retired: dict[str, str] = {}
    if skills:
        known = inventory.inventory(store, project)
        skills -= {name for s in known if s.state != "orphaned" for name in (s.name, *s.aliases)}
        retired = {
            each.name: each.state
            for each in (*known, *inventory.archived(store, project))
            if each.origin == "learned" or each.state == "orphaned"
        }
    home = store.host.home(checkout.root).relative_to(checkout.root)
    places = {
        name: (f"{home}/skills/{name}/SKILL.md", f"{home}/commands/{name}.md") for name in skills
    }
    missing = {
        e.name for path, e in named if e.kind == "path" and not checkout.has(e.name, path.parent)
    }
    sought = sorted([*missing, *(place for both in places.values() for place in both)])
    head = head_of(checkout.root) if sought else None
    fates = _fates(checkout.root, head[0], tuple(sought[:_NAMES_LIMIT])) if head else {}
    for path, each in named:
        gone, name = None, each.name
        if each.kind == "path" and name in missing:
            whole = checkout.root / name
            absent = each.opened and "/" in name and whole.parent.is_dir()
            gone = fates.get(name) or (Gone("is not there", path=str(whole)) if absent else None)
            gone = None if gone and checkout.excuses(name) else gone
        elif each.kind == "skill" and name in skills:
            why = next((fates[place].why for place in places[name] if place in fates), "")
            why = why or _RETIRED.get(retired.get(name, ""), "")
            gone = Gone(why) if why else None
        elif each.kind in _MANIFESTS and checkout.lacks_script(each.kind, name):
            gone = Gone(f"is in no {'package.json' if each.kind == 'npm' else 'Makefile'} here")
        if gone:
            yield path, each, gone


@lru_cache(maxsize=64)
def _references(text: str) -> list[Reference]:
    found = references.find(text) if len(text) <= _FILE_LIMIT else ()
    return [each for each in found if redact(each.line) == each.line]


@lru_cache(maxsize=64)
def _fates(root: Path, head: str, names: tuple[str, ...]) -> dict[str, Gone]:
    """What became of those paths that were deleted or moved in the last two years."""
    git, found = _Checkout(root).git, dict[str, Gone]()
    options = ("--since=2.years", "--diff-filter=D", "--no-renames", "--relative", "--name-only")
    for entry in git("log", *options, "--format=%x00%h %cs", "--", *names).split("\0")[1:]:
        commit, day, *deleted = entry.split()
        for name in (name for name in names if name not in found):
            if any(is_within(each, name.rstrip("/")) for each in deleted):
                moves = git("show", *_RENAMES, commit)
                moved = re.search(rf"(?m)^R\d+\t{re.escape(name)}\t([\w./-]+)$", moves)
                new = moved[1] if moved and (root / moved[1]).exists() else ""
                what = f"became {new}" if new else "was removed"
                found[name] = Gone(f"{what} in commit {commit}, on {day}", new, str(root / name))
    return found


def _defines(kind: str, name: str, path: Path) -> bool:
    text = read_text(path)
    word = rf'"{re.escape(name)}"' if kind == "npm" else rf"(?<![\w-]){re.escape(name)}(?![\w-])"
    return not text or bool(re.search(word, text) or (kind == "make" and _OPEN_ENDED.search(text)))


def _suggestion(project: Project, path: Path, each: Reference, gone: Gone) -> Suggestion:
    new = references.renamed(each, gone.successor) if gone.successor else references.without(each)
    verb = "Check" if new == each.line else "Mend" if new else "Remove"
    what = {"path": "", "skill": "The skill "}.get(each.kind, "The script ")
    where = f"line {each.number} of {path.relative_to(project.root)}"
    return Suggestion(
        intent=MendLine(str(path), each.line, new, gone.path),
        kind="judgement",
        actor=ACTOR,
        project=project.id,
        target=str(path),
        title=f"{verb} {where}: {clip(one_line(each.line), 200)}",
        fingerprint=fingerprint("outdated", project.id, path.name, each.line),
        reason=f"{what}{each.name} {gone.why}.",
    )
