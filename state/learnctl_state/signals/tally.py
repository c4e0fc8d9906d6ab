"""What one project's steps show, counted in memory for `scan`."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial

from learnctl_learning.mistakes.mistake import Mistake, World, judged
from learnctl_learning.mistakes.pursuit import Open, follow
from learnctl_learning.mistakes.stumble import Stumble
from learnctl_learning.projects import worktrees
from learnctl_learning.signals.detector import Trail, detect
from learnctl_learning.signals.signal import Signal
from learnctl_learning.transcripts.steps import Step
from learnctl_protocol.paths import Paths
from learnctl_state.hosts.installed import Hosts
from learnctl_state.mistakes import disk
from learnctl_state.projects.place import place_of
from learnctl_state.projects.resolver import Project
from learnctl_state.ruled_out import RuledOut


class Tally:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.human_turns = 0
        self.trails: dict[str, Trail] = defaultdict(Trail)
        """By session."""
        self.signals: list[Signal] = []
        self.stumbles: dict[tuple[str, str], Stumble] = {}
        self.files: set[str] = set()
        self.branches: set[str] = set()
        self._waiting: dict[tuple[str, str], list[Open]] = defaultdict(list)
        self._worked: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
        self._place = cache(partial(place_of, project))

    def add(self, steps: Sequence[Step], start: str) -> None:
        """Take in the next steps of one agent in one session and folder."""
        first = steps[0]
        if not first.agent:
            self.signals += detect(self.trails[first.session], steps)
            self.human_turns += sum(step.spoken for step in steps)
        waiting = self._waiting[first.session, first.agent]
        found = follow(waiting, steps, self._place(first.cwd, start))
        self.stumbles |= found.stumbles
        for form, at in found.successes.items():
            self._worked[form][first.session] = at
        self.files.update(filter(None, map(worktrees.file_of, steps)))
        self.branches.update(step.branch for step in steps)

    def mistakes(
        self, elsewhere: Sequence[Stumble], paths: Paths, ruled_out: RuledOut, now: float
    ) -> list[Mistake]:
        root = self.project.root
        world = World(
            project=self.project.id,
            now=now,
            worked=lambda *form: self._worked.get(form, {}),
            disk=cache(partial(disk.entry, root)),
            has_skill=partial(disk.has_skill, Hosts(paths), root),
            ruled_out=partial(ruled_out.has, "item"),
        )
        return judged(self.stumbles.values(), elsewhere, world)

    def has(self, file: str) -> bool:
        return file in self.files or os.path.lexists(os.path.join(self.project.root, file))

    def absorb(self, other: "Tally") -> None:
        self.human_turns += other.human_turns
        self.trails |= other.trails
        self.signals += other.signals
        self.stumbles |= other.stumbles
        self.files |= other.files
        for form, sessions in other._worked.items():
            self._worked[form] |= sessions


def joined(tallies: Sequence[Tally]) -> list[Tally]:
    """With each folder that is gone counted to the repository that it was a checkout of."""

    def is_gone(tally: Tally) -> bool:
        return not (tally.project.remote or os.path.lexists(tally.project.root))

    kept: dict[str, Tally] = {}
    for tally in sorted(tallies, key=lambda each: (is_gone(each), -len(each.files))):
        traces = worktrees.Traces(tally.project.root, tally.branches, tally.files)
        others = (worktrees.Repository(key, t.project.root, t.has) for key, t in kept.items())
        if is_gone(tally) and (owner := worktrees.owner(traces, others, clones=True)):
            kept[owner].absorb(tally)
        else:
            kept[tally.project.id] = tally
    return list(kept.values())
