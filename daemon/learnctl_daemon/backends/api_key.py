"""Where the API key comes from: the config, the file that `install` saved, or the environment."""

import os
import signal
import subprocess
from contextlib import suppress

from learnctl_protocol.paths import Paths
from learnctl_state.settings import Model

COMMAND_SECONDS = 30


def read_key(settings: Model) -> str:
    """Blocks while a command runs. Raises ValueError with the reason, which never holds the key."""
    if settings.api_key_file:
        source = f"model.api_key_file ({settings.api_key_file})"
        data = _read(os.path.expanduser(settings.api_key_file), source)
    elif settings.api_key_command:
        source, data = "model.api_key_command", _run(settings.api_key_command)
    elif os.path.exists(saved := str(Paths.locate().api_key)):
        source, data = saved, _read(saved, saved)
    elif data := os.environb.get(b"ANTHROPIC_API_KEY", b""):
        source = "ANTHROPIC_API_KEY"
    else:
        raise ValueError(
            "There is no API key: give one to `learnctl install --backend anthropic`, "
            "or set model.api_key_file or model.api_key_command."
        )
    key = data.decode("utf-8-sig", "replace").strip()
    if not (key.isascii() and key.isprintable() and len(key.split()) == 1):
        raise ValueError(f"{source} must give the key alone, on one line.")
    return key


def _read(path: str, source: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(4096)
    except OSError as error:
        raise ValueError(f"Cannot read {source}: {error.strerror}.") from None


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
