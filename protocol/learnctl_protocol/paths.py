"""Where things are.

Config, data and logs follow the platform's conventions. The socket and the markers do not: a
hook, a shell and a service see different XDG variables and must still meet, so those depend on
`HOME` and `LEARNCTL_HOME` alone. `learnctl_client.address` repeats that rule for the hook.
"""

import os
import stat
import zlib
from pathlib import Path
from typing import Self

from learnctl_protocol.errors import Refusal, refusing

SOCKET_PATH_LIMIT = 100  # sockaddr_un holds 104 bytes on macOS and 108 on Linux
_NEEDS_QUOTES = frozenset(" \t\n'\"`$&|;<>()*?[]\\")


class Paths:
    def __init__(self, config: Path, data: Path, logs: Path, state: Path, claude: Path) -> None:
        self.claude = claude
        """The profile of Claude Code that this process's variables mean."""

        self.config = config
        self.api_key = config.with_name("api-key")
        """Where `install` saves the key."""

        self.data = data
        self.database = data / "learnctl.db"
        self.spare_database = data / "learnctl.db.spare"
        self.library = data / "library"
        self.memory_lock = data / "memory.lock"
        self.ruled_out = data / "ruled-out.txt"
        self.consent = data / "consent.json"
        self.profiles = data / "profiles.json"
        self.links = data / "links.json"
        self.hooks_before = data / "hooks-before"
        """Holds a copy of each hooks.json as it was before `install`."""

        self.logs = logs
        self.log = logs / "daemon.jsonl"

        self.state = state
        self.skipped = state / "skipped"
        """Holds an empty file for each session that the hook was told to skip."""
        self.providers = state / "providers"
        self.run = state / "run"
        self.stopped = self.run / "stopped"
        """Exists from `learnctl stop` to `learnctl start`; nothing starts the daemon meanwhile."""
        self.daemon_lock = self.run / "daemon.lock"
        """Held by the daemon, and has its pid."""
        self.start_lock = self.run / "start.lock"
        self.start_script = self.run / "start-service"
        """Starts the service. Without it, the daemon is started on demand."""
        self.start_log = self.run / "start.log"
        """Why the daemon did not start."""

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
    def plain_library(self) -> Path:
        """The library by a path that a command need not quote: a link, if its own has a space.

        A fork's text names its scripts by path, and on macOS they are in `Application Support`.
        """
        beside_skills = self.claude / f"learnctl-{zlib.crc32(bytes(self.data)):08x}"
        ways = (self.library.resolve(), self.state / "library", beside_skills)
        return next((way for way in ways if not _NEEDS_QUOTES.intersection(str(way))), ways[0])

    @property
    def codex(self) -> Path:
        return _absolute(os.environ.get("CODEX_HOME") or "~/.codex")

    def provider_of(self, profile: Path) -> Path:
        """Holds the variable by which a profile's sessions chose a provider. The hook writes it."""
        return self.providers / f"{zlib.crc32(bytes(profile.resolve())):08x}"

    @property
    def socket(self) -> Path:
        usual = self.run / "daemon.sock"
        if len(bytes(usual)) <= SOCKET_PATH_LIMIT:
            return usual
        return Path(f"/tmp/learnctl-{os.getuid()}-{zlib.crc32(bytes(self.state)):08x}/daemon.sock")


def make_private(folder: Path) -> None:
    """Create a folder that only this user can enter, or refuse if it is someone else's."""
    hint = "Make it writable, or set LEARNCTL_HOME to another folder."
    with refusing("use the folder", folder, hint):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if {folder.lstat().st_uid, folder.stat().st_uid} != {os.getuid()}:
            raise Refusal(
                f"{folder} belongs to another user.",
                "Have it removed, or set LEARNCTL_HOME to a folder of your own.",
            )
        if folder.stat().st_mode & 0o077:
            folder.chmod(stat.S_IMODE(folder.stat().st_mode) & 0o700)


def _absolute(path: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))
