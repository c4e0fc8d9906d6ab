"""Running the very command that an agent would, and seeing the daemon's answer come back."""

import json
import os
import subprocess
import time
from collections.abc import Iterator

from learnctl_client.connection import is_running
from learnctl_client.setup.checks.check import INSTALL, RESTART, Check
from learnctl_protocol.errors import Refusal
from learnctl_protocol.paths import Paths

SKIPS = {"LEARNCTL_SKIP": "1", "ECC_SKIP_OBSERVE": "1", "ECC_HOOK_PROFILE": "minimal"}


def round_trip(paths: Paths, command: list[str]) -> Iterator[Check]:
    if not is_running(paths):
        return  # an earlier check has said why
    token = os.urandom(8).hex()
    began = time.monotonic()
    try:
        done = subprocess.run(
            command,
            input=json.dumps({"hook_event_name": "Doctor", "session_id": token}).encode(),
            env={name: value for name, value in os.environ.items() if name not in SKIPS},
            capture_output=True,
            timeout=10,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Refusal(f"The hook does not run: {error}.", INSTALL) from error
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()[-300:]
        raise Refusal(f"The hook exits with {done.returncode}.", INSTALL, said)
    if token.encode() not in done.stdout:
        raise Refusal(
            "The hook ran, and no answer came back.", f"{RESTART} If that fails: {INSTALL}"
        )
    yield Check("hooks", "ok", f"A round trip took {(time.monotonic() - began) * 1000:.0f} ms")
