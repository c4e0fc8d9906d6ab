"""The LaunchAgent on macOS."""

import os
import plistlib
import re
import shlex
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from xml.parsers.expat import ExpatError

from learnctl_client.setup.installation import bundled
from learnctl_client.setup.manager import COMMAND, call
from learnctl_client.setup.plan import Plan
from learnctl_protocol.errors import Refusal
from learnctl_protocol.paths import Paths
from learnctl_state.files import FileState

LABEL = "local.learnctl"
SETTLE_SECONDS = 20  # longer than the plist's ExitTimeOut


class Launchd:
    name = "launchd"

    def __init__(self, paths: Paths) -> None:
        self._errors = str(paths.start_log)
        self._domain = f"gui/{os.getuid()}"
        self._job = f"{self._domain}/{LABEL}"
        self.file = Path.home() / f"Library/LaunchAgents/{LABEL}.plist"

    def serves_this_home(self) -> bool:
        try:
            return bool(plistlib.loads(self.file.read_bytes())["StandardErrorPath"] == self._errors)
        except (OSError, ValueError, LookupError, ExpatError):
            return False

    def unreachable(self) -> str:
        try:
            call("launchctl", "print", self._domain)
        except Refusal:
            return "launchd has no desktop session for this user."
        return ""

    def plan(self, env: dict[str, str]) -> Plan:
        job = plistlib.loads((bundled("launchd") / self.file.name).read_bytes()) | {
            "ProgramArguments": COMMAND,
            "EnvironmentVariables": env,
            "StandardErrorPath": self._errors,
        }
        return {self.file: FileState(plistlib.dumps(job))}

    def start_script(self) -> str:
        """Kick the job if it is loaded. Otherwise load it, which starts it."""
        steps = [("kickstart", self._job), ("bootstrap", self._domain, str(self.file))]
        return " || ".join(shlex.join(["launchctl", *step]) for step in steps)

    def start(self) -> None:
        """For some seconds after a `bootout`, `bootstrap` fails with error 5."""
        for _ in _tries():
            with suppress(Refusal):
                call("/bin/sh", "-c", self.start_script())
                return
        call("launchctl", "bootstrap", self._domain, str(self.file))

    def stop(self) -> None:
        """`bootout` returns at once. The job is gone when `print` no longer finds it."""
        with suppress(Refusal):
            call("launchctl", "bootout", self._job)
        with suppress(Refusal):
            for _ in _tries():
                call("launchctl", "print", self._job)

    def pid(self) -> int:
        with suppress(Refusal):
            if found := re.search(r"(?m)^\s*pid = (\d+)", call("launchctl", "print", self._job)):
                return int(found[1])
        return 0

    def reload(self) -> None:
        """launchd reads the plist each time that the job is loaded."""


def _tries() -> Iterator[None]:
    deadline = time.monotonic() + SETTLE_SECONDS
    while time.monotonic() < deadline:
        yield
        time.sleep(0.25)
