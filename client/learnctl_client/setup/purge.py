"""What `uninstall --purge` removes. Each is named: LEARNCTL_HOME may hold other things too."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from learnctl_protocol.paths import Paths


def stored(paths: Paths) -> list[Path]:
    found = [
        paths.library / "global",
        paths.library / "projects",
        *_with_copies(paths.database),
        *_with_copies(paths.spare_database),
        paths.ruled_out,
        paths.links,
        paths.consent,
        paths.memory_lock,
        paths.profiles,
        paths.hooks_before,
        paths.providers,
        paths.config,
        paths.api_key,
        *_with_copies(paths.log),
    ]
    return list(filter(os.path.lexists, found))


def remove(paths: Paths) -> list[Path]:
    """Returns the folders that stay because something else is in them."""
    from learnctl_state.guards import checking, published

    markers = [
        *(paths.run / name for name in (published.FILE, checking.NOTES, checking.STOPS)),
        *(path for path in paths.skipped.glob("*") if path.is_file() and not path.stat().st_size),
        paths.socket,
        paths.start_log,
        paths.start_lock,
        paths.daemon_lock,
        paths.stopped,
    ]
    for path in (*stored(paths), *markers):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    tops = {paths.data, paths.state, paths.config.parent}
    inner = {paths.library, paths.logs, paths.skipped, paths.run, paths.socket.parent}
    if paths.logs.parent.name == "learnctl":  # under an XDG_STATE_HOME of its own
        inner.add(paths.logs.parent)
    for folder in sorted(tops | inner, reverse=True):
        with suppress(OSError):
            folder.rmdir()
    return sorted(folder for folder in tops if folder.is_dir() and any(folder.iterdir()))


def _with_copies(file: Path) -> list[Path]:
    """A rotated log, SQLite's side files, a corrupt database that was set aside."""
    ends = ("", "-wal", "-shm", ".[0-9]", ".corrupt-*")
    return [path for end in ends for path in sorted(file.parent.glob(file.name + end))]
