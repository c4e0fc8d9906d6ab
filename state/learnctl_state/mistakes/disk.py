"""What a checkout on the disk says of a mistake today."""

import os
import stat
from pathlib import Path

from learnctl_learning.mistakes.mistake import OnDisk
from learnctl_state.files import read_text
from learnctl_state.hosts.installed import Hosts


def entry(top: str, path: str) -> OnDisk:
    if not (top and os.path.isdir(top)):
        return OnDisk("unknown")
    try:
        found = os.stat(os.path.join(top, os.path.expanduser(path)))
    except (FileNotFoundError, NotADirectoryError):
        return OnDisk("missing")
    except (OSError, ValueError):
        return OnDisk("unknown")
    return OnDisk("folder" if stat.S_ISDIR(found.st_mode) else "file", found.st_ctime)


def branch(top: str) -> str:
    """Read from git's files, as a hook has no time to start git. Empty if there is none."""
    git = Path(top, ".git")
    if top and os.path.isfile(git):  # a worktree
        git = Path(top, read_text(git).removeprefix("gitdir:").strip())
    return read_text(git / "HEAD").strip().partition("refs/heads/")[2] if top else ""


def has_skill(host: Hosts, top: str, name: str) -> bool:
    homes = {host.home(Path(top) if top else None), *host.personal_homes()}
    files = (f"skills/{name}/SKILL.md", f"commands/{name.replace(':', '/')}.md")
    return any(os.path.isfile(home / file) for home in homes for file in files)
