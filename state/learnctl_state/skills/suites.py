"""A skill's cases. They are kept by its name, so they outlast a merge and an adoption."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from learnctl_learning import frontmatter
from learnctl_learning.text import one_line
from learnctl_learning.trials import cases, suite
from learnctl_learning.trials.cases import Case
from learnctl_learning.trials.suite import Runnable
from learnctl_protocol.errors import Refusal
from learnctl_state.history.changes import Changes, FileChange
from learnctl_state.skills.provenance import Place
from learnctl_state.store import Store

FOLDER = "cases"


def folder(store: Store, project: str, skill: str) -> Path:
    return Place(store.folder(project), skill).cases


def stage(changes: Changes, project: str, skill: str, new: Sequence[Case], title: str = "") -> None:
    """One that is there already stays as it is, since a person may have edited it."""
    top = folder(changes.store, project, skill)
    for files in (cases.files(case, title) for case in new):
        if not any(changes.state(top / path) for path in files):
            for path, text in files.items():
                changes.write(top / path, text)


def read(changes: Changes, project: str, skill: str) -> list[Runnable]:
    """This project's and the global ones. Refuses if one cannot be used."""
    found: dict[Path, dict[str, bytes]] = defaultdict(dict)
    for part in dict.fromkeys((project, "global")):
        top = folder(changes.store, part, skill).resolve()
        for path in changes.tree(top):
            name, *inside = path.relative_to(top).parts
            if inside and not name.startswith(".") and (data := changes.read(path)) is not None:
                found[top / name]["/".join(inside)] = data
    usable = []
    for path, files in found.items():
        try:
            usable.append(suite.read(path.name, files))
        except ValueError as error:
            raise Refusal(f"{path}/{error}.", "Correct the case, or remove its folder.") from None
    return usable


def described(store: Store, files: Sequence[FileChange]) -> list[str]:
    """The cases among a proposal's files: each one's request, and what is checked."""
    found: dict[str, list[str]] = defaultdict(list)
    for path, _, after in files:
        project = store.project_of(path)
        top, *rest = path.relative_to(store.folder(project)).parts if project else ("",)
        if top == FOLDER and len(rest) > 2 and after:
            body = one_line(frontmatter.split(after.data.decode(errors="replace")).body)
            found[rest[1]].append(f"“{body}”" if path.name == "prompt.md" else body)
    return [f"{name}: {' '.join(parts)}" for name, parts in found.items()]
