"""Asking git about a repository. It blocks."""

import os
import subprocess
from pathlib import Path

from learnctl_state.projects.resolver import GIT_SECONDS


def ask_git(top: Path, *arguments: str, given: bytes = b"") -> bytes:
    """Nothing if it fails. No protocol is allowed, as a partial clone would fetch what it lacks."""
    command = ["git", "-c", "log.showSignature=false", "-c", "core.fsmonitor=false", *arguments]
    env = os.environ | {"GIT_ALLOW_PROTOCOL": "none", "GIT_LITERAL_PATHSPECS": "1"}
    try:
        done = subprocess.run(
            command, input=given, capture_output=True, cwd=top, env=env, timeout=GIT_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return b""
    return b"" if done.returncode else done.stdout
