"""Changes to files, staged in memory until they become an operation or a proposal.

Rules that this module keeps:

- Reads see what is staged. A file's state is pinned when it is first read, so a change that
  someone else makes after that is noticed, not overwritten.
- Only the library can be written, whatever links and `..` a path holds, and outside it only the
  files named to `allow`.
- An original skill or command cannot be allowed, wherever its files really are, except for
  `skills adopt`. Nor can a file that its owner has made read-only.
"""

import os
import stat
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVarTuple

from learnctl_learning.diffs import carried, unified
from learnctl_protocol.errors import Refusal
from learnctl_state.files import LINK, FileState, read_state
from learnctl_state.history.effects import Effect, Write
from learnctl_state.projects.projects import Projects
from learnctl_state.store import Store

Args = TypeVarTuple("Args")


class FileChange(NamedTuple):
    path: Path
    before: FileState | None
    after: FileState | None

    def diff(self) -> str:
        old, new = (state.data if state else None for state in (self.before, self.after))
        return unified(str(self.path), old, new)

    def rebased(self) -> "FileChange":
        """The same edit of the file as it is now, unless that has changed in the same lines."""
        before, after, now = self.before, self.after, read_state(self.path)
        if not (before and after and now) or now in (before, after):
            return self
        if LINK in (before.mode, after.mode, now.mode):
            return self
        data = carried(before.data, after.data, now.data)
        mode = now.mode if before.mode == after.mode else after.mode
        return self if data is None else FileChange(self.path, now, FileState(data, mode))


class Changes:
    def __init__(
        self, store: Store, *, protect: Iterable[Path] = (), base: "Changes | None" = None
    ) -> None:
        """Nothing under `protect` can be written. With a `base`, these changes follow those."""
        self.store = store
        self.effects: list[Effect] = []
        self.fingerprints: list[str] = []
        """What is ruled out if the person undoes these changes."""
        self.rules_out: list[str] = []
        """What is ruled out for as long as they stand."""
        self.report: list[str] = []
        """What they do, in lines for a person."""
        self._base = base
        self._protected: list[Path] = [path.resolve() for path in protect]
        self._allowed: dict[Path, Path] = {}
        self._files: dict[Path, FileChange] = {}
        self._originals: set[Path] | None = base._originals if base else None
        if base:
            self._protected += base._protected
            self._allowed |= base._allowed

    @property
    def files(self) -> list[FileChange]:
        return [change for change in self._files.values() if change.before != change.after]

    def diff(self) -> str:
        return "".join(change.diff() for change in self.files)

    def on_commit(
        self, write: Callable[[Store, *Args], object], *args: *Args, undoable: Sequence[str] = ()
    ) -> None:
        """Call `write(store, *args)` in the transaction that commits.

        `undo` leaves what it wrote, except in the tables that are `undoable`.
        """
        self.effects.append(Write(lambda store: write(store, *args), undoable))

    def allow(self, path: Path, *, adopting: bool = False) -> None:
        """Open one file outside the library. If it is a link, its target is read and written."""
        real = path.resolve()
        outside = not real.is_relative_to(self.store.library)
        if outside and not adopting and self._is_original(path):
            raise Refusal(
                f"{path} is part of an original skill, which learnctl never writes.",
                "`learnctl skills fork NAME` makes a copy that can be improved.",
            )
        if outside and real.is_file() and not real.stat().st_mode & stat.S_IWUSR:
            raise Refusal(f"{path} is read-only.", "Make it writable, or pick another target.")
        self._allowed[_located(path)] = self._allowed[real] = real

    def state(self, path: Path) -> FileState | None:
        path = self._key(path)
        if path not in self._files:
            found = self._base.state(path) if self._base else read_state(path)
            self._files[path] = FileChange(path, found, found)
        return self._files[path].after

    def read(self, path: Path) -> bytes | None:
        state = self.state(path)
        return None if state is None or state.mode == LINK else state.data

    def text(self, path: Path) -> str:
        """A file that is to be edited, with any BOM. Empty if there is none."""
        try:
            return (self.read(path) or b"").decode()
        except UnicodeDecodeError:
            raise Refusal(f"{path} is not saved as UTF-8.", "Save it as UTF-8 first.") from None

    def tree(self, folder: Path) -> list[Path]:
        """Every file and link below a folder, as it will be. Links are not followed."""
        folder = folder.resolve()
        found = set(self._base.tree(folder)) if self._base else set(_walk(folder))
        for path, change in self._files.items():
            if change.after is None:
                found.discard(path)
            elif path.is_relative_to(folder):
                found.add(path)
        return sorted(found)

    def put(self, path: Path, state: FileState | None) -> None:
        path = self._key(path)
        if any(path.is_relative_to(folder) for folder in self._protected):
            raise Refusal(f"{path} is read-only to this change.")
        if path not in self._allowed and not path.is_relative_to(self.store.library):
            raise Refusal(f"{path} is outside the library.")
        self.state(path)
        self._files[path] = self._files[path]._replace(after=state)

    def write(self, path: Path, data: bytes | str) -> None:
        """An existing file keeps its mode."""
        state = FileState(data.encode() if isinstance(data, str) else data)
        old = self.state(path)
        self.put(path, state._replace(mode=old.mode) if old and old.mode != LINK else state)

    def remove(self, path: Path) -> None:
        self.put(path, None)

    def move(self, source: Path, target: Path) -> None:
        state = self.state(source)
        self.remove(source)
        self.put(target, state)

    def restore(self, files: Iterable[FileChange]) -> None:
        """Take over changes that passed the rules when they were first staged."""
        self._files.update((change.path, change) for change in files)

    def take(self, later: "Changes") -> None:
        """Take over the files of changes that had these as their `base`."""
        self._allowed |= later._allowed
        for path, before, after in later._files.values():
            first = self._files.get(path)
            self._files[path] = FileChange(path, first.before if first else before, after)

    def _is_original(self, path: Path) -> bool:
        if self._originals is None:
            projects = Projects(self.store).all()
            self._originals = self.store.host.real_originals(projects)
        real = path.resolve()
        linked_in = not self._originals.isdisjoint([real, *real.parents])
        return linked_in or any(
            _looks_original(self.store, each) for each in (path.absolute(), real)
        )

    def _key(self, path: Path) -> Path:
        located = _located(path)
        return self._allowed.get(located, located)


def _located(path: Path) -> Path:
    """Where a path really is, without following its last part."""
    return path.resolve() if path.name == ".." else path.parent.resolve() / path.name


def _looks_original(store: Store, path: Path) -> bool:
    """Knows an original by its path alone, as in a checkout that is no project's main one."""
    in_commands = any(
        path.is_relative_to(store.host.home(top) / "commands") for top in path.parents
    )
    in_skill = any(
        (parent / "SKILL.md").exists() and parent.parent.name == "skills" for parent in path.parents
    )
    return in_commands or in_skill or path.name.lower() == "skill.md"


def _walk(folder: Path) -> Iterable[Path]:
    for parent, folders, names in os.walk(folder):
        links = [name for name in folders if os.path.islink(os.path.join(parent, name))]
        yield from (Path(parent, name) for name in (*names, *links))
