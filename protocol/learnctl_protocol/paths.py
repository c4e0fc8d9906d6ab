"""Where things are.

Config, data and logs follow the platform's conventions. The socket and the markers do not: a
hook, a shell and a service see different XDG variables and must still meet, so those depend on
`HOME` and `LEARNCTL_HOME` alone. `learnctl_client.address` repeats that rule for the hook.
"""

import os
import stat
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from learnctl_protocol.errors import Refusal

SOCKET_PATH_LIMIT = 100  # sockaddr_un holds 104 bytes on macOS and 108 on Linux
_NEEDS_QUOTES = frozenset(" \t\n'\"`$&|;<>()*?[]\\")


@dataclass(frozen=True)
class Paths:
    config: Path
    data: Path
    logs: Path
    state: Path
    claude: Path
    """The profile of Claude Code that this process's variables mean."""

    @classmethod
    def locate(cls) -> Self:
        claude = _absolute(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude")
        if home := os.environ.get("LEARNCTL_HOME"):
            return cls.within(_absolute(home), claude)
        from platformdirs import PlatformDirs

        folders = PlatformDirs("learnctl")
        return cls(
            config=folders.user_config_path / "config.toml",
            data=folders.user_data_path,
            logs=folders.user_log_path,
            state=_absolute("~/.local/state/learnctl"),
            claude=claude,
        )

    @classmethod
    def within(cls, home: Path, claude: Path) -> Self:
        return cls(home / "config.toml", home, home / "logs", home, claude)

    @property
    def api_key(self) -> Path:
        """Where `install` saves the key."""
        return self.config.with_name("api-key")

    @property
    def database(self) -> Path:
        return self.data / "learnctl.db"

    @property
    def spare_database(self) -> Path:
        return self.data / "learnctl.db.spare"

    @cached_property
    def library(self) -> Path:
        return self.data / "library"

    @property
    def plain_library(self) -> Path:
        """The library by a path that a command need not quote: a link, if its own has a space.

        A fork's text names its scripts by path, and on macOS they are in `Application Support`.
        """
        beside_skills = self.claude / f"learnctl-{zlib.crc32(bytes(self.data)):08x}"
        ways = (self.library.resolve(), self.state / "library", beside_skills)
        return next((way for way in ways if not _NEEDS_QUOTES.intersection(str(way))), ways[0])

    @property
    def memory_lock(self) -> Path:
        return self.data / "memory.lock"

    @property
    def ruled_out(self) -> Path:
        return self.data / "ruled-out.txt"

    @cached_property
    def consent(self) -> Path:
        return self.data / "consent.json"

    @cached_property
    def profiles(self) -> Path:
        return self.data / "profiles.json"

    @property
    def hooks_before(self) -> Path:
        """Holds a copy of each hooks.json as it was before `install`."""
        return self.data / "hooks-before"

    @property
    def codex(self) -> Path:
        return _absolute(os.environ.get("CODEX_HOME") or "~/.codex")

    @cached_property
    def links(self) -> Path:
        return self.data / "links.json"

    @property
    def log(self) -> Path:
        return self.logs / "daemon.jsonl"

    @property
    def skipped(self) -> Path:
        """Holds an empty file for each session that the hook was told to skip."""
        return self.state / "skipped"

    @property
    def providers(self) -> Path:
        return self.state / "providers"

    def provider_of(self, profile: Path) -> Path:
        """Holds the variable by which a profile's sessions chose a provider. The hook writes it."""
        return self.providers / f"{zlib.crc32(bytes(profile.resolve())):08x}"

    @property
    def run(self) -> Path:
        return self.state / "run"

    @property
    def stopped(self) -> Path:
        """Exists from `learnctl stop` to `learnctl start`; nothing starts the daemon meanwhile."""
        return self.run / "stopped"

    @property
    def daemon_lock(self) -> Path:
        """Held by the daemon, and has its pid."""
        return self.run / "daemon.lock"

    @property
    def start_lock(self) -> Path:
        return self.run / "start.lock"

    @property
    def start_script(self) -> Path:
        """Starts the service. Without it, the daemon is started on demand."""
        return self.run / "start-service"

    @property
    def start_log(self) -> Path:
        """Why the daemon did not start."""
        return self.run / "start.log"

    @property
    def socket(self) -> Path:
        usual = self.run / "daemon.sock"
        if len(bytes(usual)) <= SOCKET_PATH_LIMIT:
            return usual
        return Path(f"/tmp/learnctl-{os.getuid()}-{zlib.crc32(bytes(self.state)):08x}/daemon.sock")


def make_private(folder: Path) -> None:
    """Create a folder that only this user can enter, or refuse if it is someone else's."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if {folder.lstat().st_uid, folder.stat().st_uid} != {os.getuid()}:
            raise Refusal(
                f"{folder} belongs to another user.",
                "Have it removed, or set LEARNCTL_HOME to a folder of your own.",
            )
        if folder.stat().st_mode & 0o077:
            folder.chmod(stat.S_IMODE(folder.stat().st_mode) & 0o700)
    except OSError as error:
        raise Refusal(
            f"Cannot use the folder {folder}: {error.strerror}.",
            "Make it writable, or set LEARNCTL_HOME to another folder.",
        ) from error


def _absolute(path: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))
