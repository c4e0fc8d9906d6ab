"""Finding the signals in transcripts without a store. It reads what the daemon would read."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby

from learnctl_learning.hosts.lines import Wanted
from learnctl_learning.steps.steps import Step
from learnctl_protocol.paths import Paths
from learnctl_state import config
from learnctl_state.repositories.resolver import Project, Resolver, Undecided, folder_of, remote_key
from learnctl_state.ruled_out import RuledOut
from learnctl_state.transcripts.read_ahead import WORTH_IT, read_ahead
from learnctl_state.transcripts.transcript_file import Position, Slice, slices

_MOST_CHILDREN = 3  # more would only wait for the parent


class Scanner:
    def __init__(self, paths: Paths) -> None:
        self.ruled_out = RuledOut(paths.ruled_out)
        self.with_steps: set[str] = set()
        self.unreadable: dict[str, str] = {}
        self.broken_lines: dict[str, int] = {}
        self.remotes: dict[str, set[str]] = defaultdict(set)
        """Those that sessions recorded, by the folder in which they began."""
        self._config = config.load(paths.config)
        self._skipped = set(os.listdir(paths.skipped)) if paths.skipped.is_dir() else set()
        self._resolve = cache(Resolver().resolve)
        self._excludes = cache(self._config.excludes)
        self._seen: set[tuple[str, int]] = set()

    def steps(
        self, files: Sequence[str], progress: Callable[[int], None]
    ) -> Iterator[tuple[Project, list[Step], str]]:
        """The steps that no other file has had, in runs, with where their session began.

        `progress` is told how many files are done.
        """
        done = 0
        for read in self._slices(files):
            path = read.position.path
            if read.steps:
                self.with_steps.add(path)
            try:
                yield from () if path in self.unreadable else self._runs(read)
            except Undecided as why:
                self.unreadable[path] = why.message.rstrip(".")
            if read.last:
                progress(done := done + 1)
                if remote := read.position.remote:
                    self.remotes[folder_of(read.start)].add(remote_key(remote))
                if read.position.broken:
                    self.broken_lines[path] = read.position.broken

    def _slices(self, files: Sequence[str]) -> Iterator[Slice]:
        wanted = Wanted(self._config.settings.include_automated, skim=True)
        reached = {path: Position(path) for path in files}
        if sum(os.path.getsize(path) for path in files if os.path.isfile(path)) > WORTH_IT:
            children = min(os.cpu_count() or 1, _MOST_CHILDREN)
            for _, read in read_ahead([*reached.values()], wanted, children):
                reached[read.position.path] = read.position
                yield read
        for position in (each for each in reached.values() if not each.mtime):
            try:
                yield from (read for _, read in slices(position, wanted))
            except OSError as error:
                self.unreadable[position.path] = error.strerror or ""

    def _runs(self, read: Slice) -> Iterator[tuple[Project, list[Step], str]]:
        for (session, cwd, _), run in groupby(read.steps, lambda step: step.whereabouts):
            project = self._resolve(cwd, read.start)
            steps = [step for step in run if self._is_new(step)]
            skipped = session in self._skipped or self.ruled_out.has("session", session)
            if steps and not skipped and not self._excludes(project, cwd):
                yield project, steps, read.start

    def _is_new(self, step: Step) -> bool:
        if (key := (step.uuid, step.part)) in self._seen:
            return False
        self._seen.add(key)
        return not self.ruled_out.has("record", step.uuid)
