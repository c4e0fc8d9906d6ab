"""Looking through a project's instructions and skills for the causes of its mistakes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from learnctl_learning.mistakes import causes
from learnctl_learning.mistakes.mistake import Mistake
from learnctl_learning.redaction import redact
from learnctl_protocol.messages.signals import CauseView
from learnctl_protocol.paths import Paths
from learnctl_state.files import read_text
from learnctl_state.hosts.installed import Hosts
from learnctl_state.repositories.resolver import Project

_FILE_LIMIT = 2**20
_PER_MISTAKE = 5


class Source(NamedTuple):
    path: Path
    skill: str
    """Its name, if the file is a skill's."""
    own: bool
    """It is the project's, so the paths in it are too."""


class Cause(NamedTuple):
    source: Source
    found: causes.Cause

    @property
    def view(self) -> CauseView:
        return CauseView(str(self.source.path), self.found.number, redact(self.found.line.strip()))


def find(paths: Paths, project: Project, mistakes: Sequence[Mistake]) -> dict[str, list[Cause]]:
    """By the mistake's id. It uses no database, so it can run in a thread."""
    found: dict[str, list[Cause]] = {mistake.id: [] for mistake in mistakes}
    live = [each for each in mistakes if each.in_force and each.cure and each.cure.old]
    if not live:
        return found
    for source in _sources(paths, project):
        text = ""
        with suppress(OSError):
            if source.path.stat().st_size <= _FILE_LIMIT:
                text = read_text(source.path)
        for mistake in live:
            # Elsewhere, what holds only in this project may be just right.
            if source.own or mistake.project != project.id or _ran(mistake, source.skill):
                found[mistake.id] += [Cause(source, each) for each in causes.causes(mistake, text)]
    return {name: each[:_PER_MISTAKE] for name, each in found.items()}


def _ran(mistake: Mistake, skill: str) -> bool:
    """Whether that skill, or for none the personal instructions, were in force when it happened."""
    return not skill or any(each.skill == skill for each in mistake.failures)


def _sources(paths: Paths, project: Project) -> Iterator[Source]:
    host = Hosts(paths)
    if project.root:
        for file in host.instructions(Path(project.root)):
            if file.in_force and file.kind in ("main", "rule"):
                yield Source(file.path, "", own=True)
    yield from (Source(file.path, "", own=False) for file in host.instructions(None))
    for skill in host.originals(project):
        yield Source(skill.main, skill.name, own=skill.origin == "project")
