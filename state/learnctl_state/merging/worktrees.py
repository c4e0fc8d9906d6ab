"""Finding the projects that were only worktrees of another, and are gone."""

import os
from collections.abc import Iterator, Sequence
from functools import cache

from learnctl_learning.merging.worktrees import Repository, Traces, file_of, owner
from learnctl_learning.text import fingerprint
from learnctl_state.repositories.resolver import Project
from learnctl_state.store import Store
from learnctl_state.transcripts import turns

_CALLS = 2000


def strays(store: Store, projects: Sequence[Project]) -> Iterator[tuple[Project, Project]]:
    """Each with the repository that it belongs to. A merge that was undone is not made again."""

    @cache
    def traces(project: Project) -> Traces:
        calls = turns.latest_calls(store, project.id, _CALLS)
        files = set(filter(None, map(file_of, calls)))
        return Traces(project.root, {step.branch for step in calls}, files)

    def repository(project: Project) -> Repository:
        def has(file: str) -> bool:
            return (
                os.path.lexists(os.path.join(project.root, file)) or file in traces(project).files
            )

        return Repository(project.id, project.root, has)

    living = {each.id: each for each in projects if os.path.lexists(f"{each.root}/.git")}
    for project in projects:
        gone = not (project.remote or os.path.lexists(project.root))
        if not gone or store.ruled_out.has("item", mark_of(project)):
            continue
        if found := owner(traces(project), map(repository, living.values())):
            yield project, living[found]


def mark_of(stray: Project) -> str:
    return fingerprint("worktree", stray.id)
