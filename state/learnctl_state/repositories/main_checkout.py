"""The checkout whose files stand for a project, so that branches make nothing flap."""

import os
import re
from pathlib import Path

from learnctl_state import listing
from learnctl_state.files import read_text
from learnctl_state.repositories.resolver import Project


def main_checkout(project: Project) -> Path | None:
    """A bare repository has none. The worktree of its default branch stands in, else the first."""
    if not project.root:
        return None
    root = Path(project.root)
    git = root / ".git" if os.path.isdir(root / ".git") else root
    worktrees = listing.entries(git / "worktrees")
    if worktrees and re.search(r"(?m)^\s*bare\s*=\s*true", read_text(git / "config")):
        head = read_text(git / "HEAD")
        for each in sorted(worktrees, key=lambda each: read_text(each / "HEAD") != head):
            if (marker := each / read_text(each / "gitdir").strip()).is_file():
                return marker.parent.resolve()
    return root
