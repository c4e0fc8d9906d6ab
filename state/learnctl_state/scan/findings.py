"""What one project's steps show, counted in memory for `scan`."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from functools import cache, partial

from learnctl_learning.merging import worktrees
from learnctl_learning.mistakes.failure import Failure
from learnctl_learning.mistakes.following import follow
from learnctl_learning.mistakes.mistake import Mistake, World, all_judged
from learnctl_learning.signals import corrections
from learnctl_learning.signals.detector import Trail, detect
from learnctl_learning.signals.rules import plain_rule
from learnctl_learning.signals.signal import Signal, sighting
from learnctl_learning.steps.steps import Step
from learnctl_protocol.paths import Paths
from learnctl_state.hosts.installed import Hosts
from learnctl_state.mistakes import disk
from learnctl_state.projects.place import place_of
from learnctl_state.repositories.resolver import Project, branch_at
from learnctl_state.ruled_out import RuledOut


class Findings:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.human_turns = 0
        self.trails: dict[str, Trail] = defaultdict(Trail)
        """By session."""
        self.signals: list[Signal] = []
        self.failures: dict[tuple[str, str], Failure] = {}
        self.rules: list[Signal] = []
        """The rules that the person plainly laid down."""
        self.files: set[str] = set()
        self.branches: set[str] = set()
        self._followed: dict[tuple[str, str], list[Failure]] = defaultdict(list)
        self._worked: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
        self._place = cache(partial(place_of, project))

    def add(self, steps: Sequence[Step], start: str, *, habits: bool) -> None:
        """Take in the next steps of one agent in one session and folder."""
        first = steps[0]
        if not first.agent:
            self.signals += detect(self.trails[first.session], steps, habits=habits)
            for step in (step for step in steps if step.spoken):
                self.human_turns += 1
                if step.kind != "command" and (rule := plain_rule(step.text)):
                    self.rules.append(sighting("correction", step, corrections.key(rule), rule))
        followed = self._followed[first.session, first.agent]
        found = follow(followed, steps, self._place(first.cwd, start))
        self.failures |= found.failures
        for form, at in found.successes.items():
            self._worked[form][first.session] = at
        self.files.update(filter(None, map(worktrees.file_of, steps)))
        self.branches.update(step.branch for step in steps if step.kind == "tool")

    def mistakes(
        self, elsewhere: Sequence[Failure], paths: Paths, ruled_out: RuledOut, now: float
    ) -> list[Mistake]:
        root = self.project.root
        world = World(
            project=self.project.id,
            now=now,
            worked=lambda *form: self._worked.get(form, {}),
            branch=branch_at(root) or "",
            disk=cache(partial(disk.entry, root)),
            has_skill=partial(disk.has_skill, Hosts(paths), root),
            ruled_out=partial(ruled_out.has, "item"),
        )
        return all_judged(self.failures.values(), elsewhere, world)

    def has(self, file: str) -> bool:
        return file in self.files or os.path.lexists(os.path.join(self.project.root, file))

    def absorb(self, other: "Findings") -> None:
        self.human_turns += other.human_turns
        self.trails |= other.trails
        self.signals += other.signals
        self.rules += other.rules
        self.failures |= other.failures
        self.files |= other.files
        for form, sessions in other._worked.items():
            self._worked[form] |= sessions


def joined(projects: Sequence[Findings], recorded: Mapping[str, Set[str]]) -> list[Findings]:
    """With each folder that is gone counted to the repository that it was a checkout of.

    `recorded` has the remotes that sessions recorded, by the folder in which they began.
    """

    def is_gone(findings: Findings) -> bool:
        return not (findings.project.remote or os.path.lexists(findings.project.root))

    def traces(each: Findings) -> worktrees.Traces:
        root = each.project.root
        remotes = {each.project.remote, *recorded.get(root, ())} - {""}
        return worktrees.Traces(root, each.branches, each.files, remotes, (), each.trails.keys())

    def repository(each: Findings) -> worktrees.Repository:
        left = traces(each)
        return worktrees.Repository(
            each.project.id, left.root, each.has, left.remotes, sessions=left.sessions
        )

    kept = {each.project.id: each for each in projects if not is_gone(each)}
    gone = filter(is_gone, projects)
    for findings in sorted(gone, key=lambda each: worktrees.main_checkouts_first(traces(each))):
        if owner := worktrees.owner(traces(findings), map(repository, kept.values()), clones=True):
            kept[owner].absorb(findings)
        else:
            kept[findings.project.id] = findings
    return list(kept.values())
