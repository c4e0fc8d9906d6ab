"""Finding the signals in transcripts without a store. It reads what the daemon would read."""

import os
from collections.abc import Iterator
from functools import cache
from itertools import groupby

from learnctl_learning.transcripts.steps import Step
from learnctl_protocol.paths import Paths
from learnctl_state import config
from learnctl_state.projects.resolver import Project, Resolver, Undecided
from learnctl_state.ruled_out import RuledOut
from learnctl_state.transcripts import transcript_file
from learnctl_state.transcripts.transcript_file import Position


class Scanner:
    def __init__(self, paths: Paths) -> None:
        self.ruled_out = RuledOut(paths.ruled_out)
        self.with_steps: set[str] = set()
        self.unreadable: dict[str, str] = {}
        self.broken_lines: dict[str, int] = {}
        self._config = config.load(paths.config)
        self._skipped = set(os.listdir(paths.skipped)) if paths.skipped.is_dir() else set()
        self._resolve = cache(Resolver().resolve)
        self._excludes = cache(self._config.excludes)
        self._seen: set[tuple[str, int]] = set()

    def steps(self, path: str) -> Iterator[tuple[Project, list[Step], str]]:
        """A transcript's steps that no other has had, in runs, with where their session began."""
        position = Position(path)
        automated = self._config.settings.include_automated
        while not position.mtime:
            try:
                read = transcript_file.read_slice(position, include_automated=automated)
            except OSError as error:
                self.unreadable[path] = error.strerror or ""
                return
            position = read.position
            if read.steps:
                self.with_steps.add(path)
            for (session, cwd, _), run in groupby(read.steps, lambda step: step.whereabouts):
                try:
                    project = self._resolve(cwd, read.start)
                except Undecided as why:
                    self.unreadable[path] = why.message.rstrip(".")
                    return
                steps = [step for step in run if self._is_new(step)]
                skipped = session in self._skipped or self.ruled_out.has("session", session)
                if steps and not skipped and not self._excludes(project, cwd):
                    yield project, steps, read.start
        if position.broken:
            self.broken_lines[path] = position.broken

    def _is_new(self, step: Step) -> bool:
        if (key := (step.uuid, step.part)) in self._seen:
            return False
        self._seen.add(key)
        return not self.ruled_out.has("record", step.uuid)
