"""Where the API key comes from: a file, a command or the environment, in that order."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from learnctl_state.settings import Model

COMMAND_SECONDS = 30


def read_key(settings: Model) -> str:
    """Blocks while a command runs. Raises ValueError with the reason, which never holds the key."""
    if settings.api_key_file:
        source = f"model.api_key_file ({settings.api_key_file})"
        try:
            with Path(settings.api_key_file).expanduser().open("rb") as file:
                data = file.read(4096)
        except OSError as error:
            raise ValueError(f"Cannot read {source}: {error.strerror}.") from None
    elif settings.api_key_command:
        source, data = "model.api_key_command", _run(settings.api_key_command)
    elif data := os.environb.get(b"ANTHROPIC_API_KEY", b""):
        source = "ANTHROPIC_API_KEY"
    else:
        raise ValueError(
            "There is no API key: set model.api_key_file or model.api_key_command, "
            "or start the daemon with ANTHROPIC_API_KEY."
        )
    key = data.decode("utf-8-sig", "replace").strip()
    if not (key.isascii() and key.isprintable() and len(key.split()) == 1):
        raise ValueError(f"{source} must give the key alone, on one line.")
    return key


def _run(command: str) -> bytes:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, shell=True, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet, process_group=0
    ) as process:
        try:
            output = process.communicate(timeout=COMMAND_SECONDS)[0]
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise ValueError(f"model.api_key_command took over {COMMAND_SECONDS} s.") from None
    if process.returncode:
        raise ValueError(f"model.api_key_command exited with {process.returncode}.")
    return output
