"""Codex as a host."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from learnctl_learning.hosts.codex import hooks, wire
from learnctl_learning.hosts.events import HookEvent
from learnctl_learning.skills.files import MAIN
from learnctl_protocol.messages.status import Problem
from learnctl_protocol.paths import Paths
from learnctl_state import listing
from learnctl_state.files import read_text
from learnctl_state.hosts.codex import hook_file
from learnctl_state.hosts.host import WHOLE, InstructionFile, Watching
from learnctl_state.hosts.originals import Origin, Original
from learnctl_state.hosts.profiles import Profile
from learnctl_state.listing import Wanted
from learnctl_state.repositories.main_checkout import main_checkout
from learnctl_state.repositories.resolver import GLOBAL, Project

_SHARED = ".agents"
_LINES_BYTES = 2**20
_PROJECT_DOC_SETTING = re.compile(r"(?m)^\s*project_doc_max_bytes\s*=\s*(\d[\d_]{0,15})")


def read_event(payload: bytes, folders: Sequence[Path]) -> HookEvent:
    """`folders` are those of the profiles."""
    event = hooks.read_event(payload, lambda path: _part(path, end=True))
    if event.name in ("UserPromptSubmit", "Stop"):
        event.automated = not event.transcript  # as with `codex exec --ephemeral`
        with suppress(ValueError, RecursionError):
            meta = wire.read_line(_part(event.transcript, end=False).partition(b"\n")[0]).payload
            event.automated = meta is not None and wire.is_automated(meta)
    tops = (Path(event.cwd), *Path(event.cwd).parents, Path.home())
    homes = [*(top / _SHARED for top in tops), *folders]
    event.mentions = [
        name
        for name in event.mentions[:20]
        if any(os.path.isfile(home / "skills" / name / MAIN) for home in homes)
    ]
    return event


def _part(path: str, *, end: bool) -> bytes:
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _LINES_BYTES) if end else 0)
            return file.read(_LINES_BYTES) if end else file.readline(_LINES_BYTES)
    return b""


class Codex:
    context_bytes = 10_000  # 2,500 tokens, which Codex reckons at four bytes each
    forks_skills = lends_to_worktrees = False

    def __init__(self, paths: Paths, profile: Profile) -> None:
        self.profile, self._library = profile, paths.library.resolve()

    def watch_calls(self, *, commands: bool, edits: bool, results: bool) -> Watching:
        return "unchanged" if hook_file.installed(self.profile.path) else "no_hooks"

    def problems(self) -> Iterator[Problem]:
        if hook_file.missing(self.profile.path):
            message = f"{self.profile.title} lacks learnctl's hooks."
            yield Problem(message, "Run `learnctl install --agent codex`.")

    def home(self, root: Path | None) -> Path:
        return (root or Path.home()) / _SHARED

    def loads(self, name: str, kind: str, *, shadow: bool, project: Project) -> bool:
        return kind == "skill" and not shadow

    def instructions(self, root: Path | None) -> list[InstructionFile]:
        folder, main = root or self.profile.path, self.main_file(root)
        files = (folder / "AGENTS.override.md", folder / "AGENTS.md")
        return [
            InstructionFile(
                path,
                "main",
                shared=root is not None and path == files[1],
                in_force=path == main,
                loaded_bytes=self._project_doc_bytes() if root else WHOLE,
            )
            for path in files
            if path.is_file()
        ]

    def main_file(self, root: Path | None) -> Path:
        override = (root or self.profile.path) / "AGENTS.override.md"
        return override if read_text(override).strip() else override.with_name("AGENTS.md")

    def homes(self, project: Project) -> list[Path]:
        return [home for _, home in self._homes(project)]

    def originals(self, project: Project, wanted: Wanted = None) -> list[Original]:
        return [
            Original(name, origin, path, "skill")
            for origin, home in self._homes(project)
            for name, path in listing.skills_in(home / "skills", wanted)
            if not listing.is_ours(path, self._library)
        ]

    def switched_off(self, project: Project) -> set[str]:
        """Codex switches a skill off by its path, which leaves its name free."""
        return set()

    def real_originals(self, projects: Iterable[Project]) -> set[Path]:
        found = (each for project in (GLOBAL, *projects) for each in self.originals(project))
        return {path.resolve() for each in found for path in (each.path, each.main)}

    def plugin_records(self) -> list[Path]:
        return []

    def _project_doc_bytes(self) -> int:
        setting = _PROJECT_DOC_SETTING.search(read_text(self.profile.path / "config.toml"))
        return int(setting[1].replace("_", "")) if setting else 32 * 1024

    def _homes(self, project: Project) -> Iterator[tuple[Origin, Path]]:
        yield "personal", self.home(None)
        yield "personal", self.profile.path
        if (checkout := main_checkout(project)) and checkout.resolve() != Path.home().resolve():
            yield "project", self.home(checkout)
