"""What the disk says of a mistake today, and where in its project a session works."""

import os
import stat
from pathlib import Path

from learnctl_learning.mistakes.attempts import Place
from learnctl_learning.mistakes.mistake import UNKNOWN, Entry
from learnctl_state.hosts.installed import Hosts
from learnctl_state.projects.resolver import Project, checkout_of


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


def entry(top: str, path: str) -> Entry:
    if not (top and os.path.isdir(top)):
        return UNKNOWN
    try:
        found = os.stat(os.path.join(top, os.path.expanduser(path)))
    except (FileNotFoundError, NotADirectoryError):
        return Entry("missing")
    except (OSError, ValueError):
        return UNKNOWN
    return Entry("folder" if stat.S_ISDIR(found.st_mode) else "file", found.st_ctime)


def has_skill(host: Hosts, top: str, name: str) -> bool:
    homes = {host.home(Path(top) if top else None), *host.personal_homes()}
    files = (f"skills/{name}/SKILL.md", f"commands/{name.replace(':', '/')}.md")
    return any(os.path.isfile(home / file) for home in homes for file in files)
