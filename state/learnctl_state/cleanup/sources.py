"""The files that `tidy` works on, what each is for, and who reads it."""

import glob
import os
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from learnctl_learning import frontmatter
from learnctl_learning.cleanup import dates
from learnctl_learning.cleanup.units import Document
from learnctl_learning.skills.files import is_prose
from learnctl_protocol.errors import Refusal
from learnctl_state.cleanup import texts
from learnctl_state.history.changes import Changes
from learnctl_state.hosts.host import InstructionFile
from learnctl_state.hosts.installed import Hosts
from learnctl_state.repositories.git import is_ignored
from learnctl_state.repositories.resolver import GLOBAL, Project
from learnctl_state.store import Store

RECENT_DAYS = 14
MATCH_LIMIT = 2000

_ABOUT = {
    "main": "standing instructions",
    "rule": "standing instructions on one topic",
    "memory_index": "the index of the agent's memory, one line for each topic file",
    "memory_topic": "the agent's notes",
}


def documents(
    store: Store, project: Project, patterns: Sequence[str], since: str
) -> tuple[list[Document], list[str]]:
    """The files to tidy, and why others are left alone. Notes dated before `since` are left out."""
    host, root = store.host, Path(project.root) if project != GLOBAL else None
    known = {file.path: file for file in host.instructions(root)}
    changes = Changes(store)
    notes: list[str] = []
    found: dict[str, Document] = {}
    for path in [*known, *_matches(root, patterns, notes)]:
        name, real, file = _name(path, root, host), os.path.realpath(path), known.get(path)
        day = "" if file and file.kind != "memory_topic" else "".join(dates.days(path.name)[:1])
        if real in found or (day and day < since):
            continue
        try:
            _require_editable(store, path)
            if root and file and file.shared and _is_private(root, path):
                file = file._replace(shared=False)
            document = texts.load(changes, Document(name, path=real))
        except (Refusal, OSError) as error:
            notes.append(f"Left {name} alone. {getattr(error, 'strerror', None) or error}")
            continue
        if day:
            document.about, document.scope = "dated notes", f"notes in {os.path.dirname(name)}/"
        elif file:
            document.about, document.scope = _ABOUT[file.kind], _scope(file, document, root)
        else:
            document.about, document.scope = "notes, a journal or a persona", f"read as {name}"
        document.about += f"; {document.scope}"
        found[real] = document
    return list(found.values()), notes


def _scope(file: InstructionFile, document: Document, root: Path | None) -> str:
    readers = "shared" if file.shared else "private"
    if file.readers:
        readers += f" to {file.readers}"
    if paths := file.kind == "rule" and frontmatter.split(document.head).fields.get("paths"):
        return f"{readers}, loaded for {paths}"
    if file.kind == "memory_index":
        return f"{readers}, the memory index"
    if file.kind == "memory_topic":
        return f"{readers}, read on demand as {file.path.name}"
    if root and not Path(document.path).is_relative_to(root.resolve()):
        return f"linked from {document.path}"
    if "AGENTS.md" in (file.path.name, os.path.basename(document.path)):
        return f"{readers}, read by other agents too"
    return f"{readers}, always loaded"


def _require_editable(store: Store, path: Path) -> None:
    real = path.resolve()
    if real.is_relative_to(store.library):
        raise Refusal("It is in learnctl's library, which `consolidate` and `curate` look after.")
    if real.suffix and not is_prose(real.name):
        raise Refusal("It is not a Markdown or text file.")


def _matches(root: Path | None, patterns: Sequence[str], notes: list[str]) -> Iterator[Path]:
    """The files that the patterns name. Each is a file, a folder of Markdown files, or a glob."""
    for pattern in patterns:
        wanted = os.path.expanduser(pattern)
        if root is None and not os.path.isabs(wanted):
            continue
        base = root or Path("/")
        if os.path.exists(base / wanted):
            wanted = glob.escape(wanted) + ("/**/*.md" if os.path.isdir(base / wanted) else "")
        names = list(islice(glob.iglob(wanted, root_dir=base, recursive=True), MATCH_LIMIT + 1))
        if len(names) > MATCH_LIMIT:
            notes.append(f"tidy.paths: {pattern} matches over {MATCH_LIMIT:,} files. Narrow it.")
        elif names:
            yield from (base / name for name in sorted(names) if (base / name).is_file())
        else:
            notes.append(f"tidy.paths: {pattern} matches nothing.")


def _name(path: Path, root: Path | None, host: Hosts) -> str:
    if root and path.is_relative_to(memory := host.memory(root).folder):
        return f"memory/{path.relative_to(memory)}"
    if root and path.is_relative_to(root):
        return str(path.relative_to(root))
    return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)


def _is_private(root: Path, path: Path) -> bool:
    """A rule is private if git ignores it, or if it lies outside the repository behind a link.

    Raises `GitFailed`, and the file is then left alone.
    """
    root, real = root.resolve(), path.resolve()
    return not real.is_relative_to(root) or is_ignored(root, str(real.relative_to(root)))
