"""The config, the folders, the disk and the database. These need no daemon."""

import os
import shlex
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from learnctl_client.output import size
from learnctl_client.setup.checks.check import RESTART, Check
from learnctl_client.setup.plan import short
from learnctl_protocol.paths import Paths
from learnctl_state import config
from learnctl_state.database import VERSION, check_sqlite, is_corruption
from learnctl_state.repositories.spelling import on_disk

_FULL, _LOW = 20e6, 200e6  # bytes free


def config_file(paths: Paths) -> Iterator[Check]:
    settings = config.load(paths.config).settings
    yield Check("config", "ok", short(paths.config) if paths.config.exists() else "The defaults")
    for entry in settings.exclude:
        is_path = entry.startswith(("/", "~")) and not {*entry} & {*"*?["}
        if is_path and not os.path.exists(on_disk(os.path.expanduser(entry))):
            fix = "If it was moved or mistyped, run `learnctl exclude FOLDER` for the one you mean."
            yield Check("config", "warn", f"exclude names {entry}, which is not there.", fix)
    if not settings.enabled:
        message = "learnctl is switched off, except in projects that switch it on."
        yield Check("config", "warn", message, "Run `learnctl config set enabled true`.")


def permissions(paths: Paths) -> Iterator[Check]:
    modes = dict.fromkeys((paths.data, paths.library, paths.logs, paths.state, paths.run), 0o700)
    faults = [
        Check("permissions", "fail", f"{short(path)} {fault}.", f"Run `{fix} {_quoted(path)}`.")
        for path, mode in (modes | {paths.api_key: 0o600}).items()
        if os.path.exists(path)
        for fault, fix in _faults(path, mode)
    ]
    yield from faults or [Check("permissions", "ok", "Only you can read the store")]


def disk(paths: Paths) -> Iterator[Check]:
    folder = next(filter(os.path.exists, (paths.data, *paths.data.parents)))
    free = shutil.disk_usage(folder).free
    if free > _LOW:
        yield Check("disk", "ok", f"{size(free)} free")
    else:
        fix = f"Free some space. `df -h {_quoted(folder)}` shows which disk it is."
        yield Check("disk", "fail" if free < _FULL else "warn", f"Only {size(free)} is free.", fix)


def database(paths: Paths) -> Iterator[Check]:
    check_sqlite()
    path = paths.database
    if not path.exists():
        yield Check("database", "ok", "None yet")
        return
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as connection:
            (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
            (found,) = connection.execute("PRAGMA user_version").fetchone()
    except sqlite3.Error as error:
        if not is_corruption(error):
            fix = f"`ls -l {_quoted(path)}*` shows its owner and permissions."
            yield Check("database", "fail", f"Cannot open {short(path)}: {error}.", fix)
            return
        verdict, found = str(error), 0
    if verdict != "ok":
        fix = f"{RESTART} That sets it aside and rebuilds it; lessons and skills are kept."
        yield Check("database", "fail", f"It is corrupt: {verdict}.", fix)
    elif found > VERSION:
        fix = "Upgrade learnctl, and run `learnctl install`."
        yield Check("database", "fail", "A newer learnctl wrote it.", fix)
    else:
        yield Check("database", "ok", f"Sound, {size(path.stat().st_size)}")


def _faults(path: Path, mode: int) -> Iterator[tuple[str, str]]:
    found = path.stat()
    if found.st_uid != os.getuid():
        yield "belongs to another user", f"sudo chown -R {os.getuid()}"
    elif found.st_mode & 0o077:
        yield "is open to other users", f"chmod {mode:o}"
    elif path.is_dir() and not os.access(path, os.R_OK | os.W_OK | os.X_OK):
        yield "is read-only", f"chmod {mode:o}"


def _quoted(path: Path) -> str:
    return shlex.quote(str(path))
