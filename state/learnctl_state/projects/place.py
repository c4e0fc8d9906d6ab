"""Finding where in its project a session works."""

import os
from pathlib import Path

from learnctl_learning.repositories.place import Place
from learnctl_state.repositories.resolver import Project, checkout_of


def place_of(project: Project, cwd: str, start: str) -> Place:
    """A checkout that is gone is taken to have been the folder in which its session began."""
    folder = start if start and (cwd + "/").startswith(start + "/") else cwd
    if folder == project.root:
        return Place(folder, start, project.root)
    real = os.path.realpath(folder.replace("\0", ""))
    checkout = checkout_of(Path(real)) if os.path.isdir(real) else None
    below = os.path.relpath(real, checkout.top) if checkout else "."
    # As the session wrote it, which may be through a link.
    return Place(folder.removesuffix(f"/{below}"), start, project.root)
