"""Finding the projects that were only worktrees of another, and are gone."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from learnctl_learning.merging.worktrees import (
    Repository,
    Traces,
    file_of,
    main_checkouts_first,
    owner,
)
from learnctl_learning.text import fingerprint
from learnctl_state.repositories.git import GitFailed, ask_git
from learnctl_state.repositories.resolver import Project, folder_of, remote_key
from learnctl_state.store import Store
from learnctl_state.transcripts import positions, turns

_CALLS = 2000
_COMMIT = re.compile(r"[0-9a-f]{7,64}")


def strays(store: Store, projects: Sequence[Project]) -> Iterator[tuple[Project, Project]]:
    """Each deleted worktree with its repository. A merge that was undone is not made again."""

    recorded: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for start, remote, commit in positions.origins(store):
        recorded[folder_of(start)].add((remote_key(remote), commit))

    def remotes(project: Project) -> set[str]:
        return {project.remote, *(remote for remote, _ in recorded[project.root])} - {""}

    @cache
    def sessions(project: Project) -> set[str]:
        return set(turns.last_steps(store, project.id))

    @cache
    def traces(project: Project) -> Traces:
        calls = turns.latest_calls(store, project.id, _CALLS)
        files = set(filter(None, map(file_of, calls)))
        commits = {commit for _, commit in recorded[project.root] if _COMMIT.fullmatch(commit)}
        branches = {step.branch for step in calls}
        return Traces(project.root, branches, files, remotes(project), commits, sessions(project))

    def repository(project: Project) -> Repository:
        root = Path(project.root)

        def has(file: str) -> bool:
            return os.path.lexists(root / file) or file in traces(project).files

        def has_commit(commit: str) -> bool:
            return bool(ask_git(root, "rev-parse", "--quiet", "--verify", f"{commit}^{{commit}}"))

        asked = has_commit if os.path.lexists(root / ".git") else None
        return Repository(project.id, project.root, has, remotes(project), asked, sessions(project))

    kept = {
        each.id: each for each in projects if each.remote or os.path.lexists(f"{each.root}/.git")
    }
    gone = (each for each in projects if each.is_gone)
    for project in sorted(gone, key=lambda each: main_checkouts_first(traces(each))):
        undone = store.ruled_out.has("item", mark_of(project))
        try:
            found = "" if undone else owner(traces(project), map(repository, kept.values()))
        except GitFailed:  # it is asked again with the next look
            continue
        if found:
            yield project, kept[found]
        else:
            kept[project.id] = project


def mark_of(stray: Project) -> str:
    return fingerprint("worktree", stray.id)
