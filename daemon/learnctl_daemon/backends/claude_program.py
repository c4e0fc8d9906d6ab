"""The user's own `claude`: finding it, running it so that nothing outlives us, and asking about it.

Whether it is signed in is learned from `claude auth status`. Its login is never opened.
"""

import os
import pwd
import re
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from learnctl_daemon.backends.models import Version
from learnctl_state.settings import Model

SAFE_MODE_SINCE: Version = (2, 1, 169)
QUESTION_SECONDS = 30
_USUAL_FOLDERS = ("~/.local/bin", "~/.claude/local")  # an alias, rather than PATH, may lead there
# `plugin eval` starts its agents in sessions of their own, and ends them only on a TERM.
_KEEPER = "trap '' TERM; read -r _; kill -TERM 0; sleep 1; kill -KILL 0"
_FIXED = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or `@/path` in a prompt sends that file
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
    "LEARNCTL_SKIP": "1",
    "ECC_SKIP_OBSERVE": "1",
}


class Login(msgspec.Struct, rename="camel"):
    logged_in: bool
    api_provider: str = "firstParty"


def find(settings: Model) -> str | None:
    import shutil

    if settings.claude_path:
        return shutil.which(os.path.expanduser(settings.claude_path))
    folders = [*os.get_exec_path(), *map(os.path.expanduser, _USUAL_FOLDERS)]
    return shutil.which("claude", path=os.pathsep.join(filter(os.path.isabs, folders)))


def require(settings: Model, needed_by: str, since: Version) -> str:
    """The program's path. Raises ValueError if there is none, or it is older than `since`."""
    if (binary := find(settings)) is None:
        wanted = settings.claude_path or "claude on the daemon's PATH"
        raise ValueError(
            f"There is no {wanted}: set model.claude_path, or run `learnctl install` again."
        )
    if (found := version(binary)) is None:
        raise ValueError(f"`{binary} --version` gives no version.")
    if found < since:
        needs = f"{needed_by} needs Claude Code {dotted(since)}"
        raise ValueError(f"{needs}, and {binary} is {dotted(found)}: run `claude update`.")
    return binary


def variables(settings: Model) -> dict[str, str]:
    return _FIXED | ({"ANTHROPIC_BASE_URL": settings.base_url} if settings.base_url else {})


@contextmanager
def running(command: Sequence[str], env: dict[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    """In an empty folder, and in a process group that is killed when the block ends.

    The group's leader is a shell that waits on a pipe from this process. The pipe closes however
    this process dies, even by `kill -9`, and the shell then kills the group.
    """
    import tempfile

    # Left in, these could change who is billed, or tie the call to the session that started us.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("ANTHROPIC_", "CLAUDE", "OTEL_"))
    }
    with suppress(KeyError):  # macOS's keychain entry is looked up by this name
        inherited["USER"] = inherited.get("USER") or pwd.getpwuid(os.getuid()).pw_name
    pipe, keeper = subprocess.PIPE, ["/bin/sh", "-c", _KEEPER]
    with (
        tempfile.TemporaryDirectory(prefix="learnctl-", ignore_cleanup_errors=True) as scratch,
        subprocess.Popen(keeper, stdin=pipe, process_group=0) as leader,
    ):
        (empty := Path(scratch, "empty")).mkdir()
        process = subprocess.Popen(
            command,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            cwd=empty,
            env=inherited | env | {"CLAUDE_CODE_TMPDIR": scratch},
            process_group=leader.pid,
        )
        try:
            yield process
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(leader.pid, signal.SIGKILL)
            process.kill()  # in case it left the group
            process.wait()


def version(binary: str) -> Version | None:
    found = re.search(rb"(\d+)\.(\d+)\.(\d+)", _ask([binary, "--version"], {}))
    return tuple(map(int, found.groups())) if found else None


def login(binary: str, env: dict[str, str]) -> Login | None:
    """None if it does not say."""
    try:
        return msgspec.json.decode(_ask([binary, "auth", "status"], env), type=Login)
    except msgspec.DecodeError:
        return None


def dotted(release: Version) -> str:
    return ".".join(map(str, release))


def _ask(command: list[str], env: dict[str, str]) -> bytes:
    try:
        with running(command, _FIXED | env) as process:
            return process.communicate(timeout=QUESTION_SECONDS)[0]
    except (OSError, subprocess.TimeoutExpired):
        return b""
