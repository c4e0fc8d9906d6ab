"""Asking git about a repository. It blocks."""

import os
import subprocess
from pathlib import Path

from learnctl_protocol.errors import Refusal
from learnctl_state.repositories.resolver import GIT_SECONDS, repository_around


class GitFailed(Refusal):
    """Git gave no answer. That is never to be taken for "no" or "none"."""

    def __init__(self, top: Path, reason: str) -> None:
        super().__init__(f"git failed in {top}: {reason}.", "Put that right, and try again.")


def ask_git(top: Path, *arguments: str, given: bytes = b"") -> bytes:
    """What git prints. It is empty if git says no, by exit code 1, or there is no repository.

    Raises `GitFailed`. No protocol is allowed, as a partial clone would fetch what it lacks.
    """
    if not (top.is_dir() and repository_around(top)):
        return b""
    command = ["git", "-c", "log.showSignature=false", "-c", "core.fsmonitor=false", *arguments]
    env = os.environ | {"GIT_ALLOW_PROTOCOL": "none", "GIT_LITERAL_PATHSPECS": "1"}
    try:
        done = subprocess.run(
            command, input=given, capture_output=True, cwd=top, env=env, timeout=GIT_SECONDS
        )
    except OSError as error:
        raise GitFailed(top, error.strerror or "it does not run") from None
    except subprocess.TimeoutExpired:
        raise GitFailed(top, f"it gave no answer in {GIT_SECONDS} s") from None
    if done.returncode not in (0, 1):
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise GitFailed(top, said[:200].rstrip(".") or f"it exited with {done.returncode}")
    return b"" if done.returncode else done.stdout


def head_of(top: Path) -> list[str]:
    """The commit that is checked out, or none before the first."""
    return ask_git(top, "rev-parse", "--quiet", "--verify", "HEAD").decode().split()


def is_ignored(top: Path, *names: str) -> bool:
    """Whether git ignores one of these. Raises `GitFailed` for a path beyond a link."""
    return bool(ask_git(top, "--no-literal-pathspecs", "check-ignore", "--", *names))
