"""The one thing that merging asks of git."""

import os
import subprocess
from pathlib import Path


def merge_file(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """None if the sides conflict, or git is missing: the merge by section takes over."""
    import tempfile

    with tempfile.TemporaryDirectory(prefix="learnctl-merge-") as folder:
        for name, data in {"base": base, "ours": ours, "theirs": theirs}.items():
            Path(folder, name).write_bytes(data)
        try:
            done = subprocess.run(
                ["git", "merge-file", "--stdout", "--quiet", "ours", "base", "theirs"],
                cwd=folder,
                env={"PATH": os.environ.get("PATH", os.defpath)},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=30,
            )
        except (OSError, subprocess.TimeoutExpired):
            return None
    return done.stdout if done.returncode == 0 else None
