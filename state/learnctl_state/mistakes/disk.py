"""What a checkout on the disk says of a mistake today."""

import os
import stat
from pathlib import Path

from learnctl_learning.mistakes.mistake import OnDisk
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


def has_skill(host: Hosts, top: str, name: str) -> bool:
    homes = {host.home(Path(top) if top else None), *host.personal_homes()}
    files = (f"skills/{name}/SKILL.md", f"commands/{name.replace(':', '/')}.md")
    return any(os.path.isfile(home / file) for home in homes for file in files)
