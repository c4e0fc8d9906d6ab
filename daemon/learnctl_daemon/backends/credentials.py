"""The API key and the tokens, from where the config says.

Each reader blocks while a command runs, and raises ValueError with a reason that holds no secret.
"""

import os
import signal
import subprocess
from contextlib import suppress

from learnctl_protocol.paths import Paths
from learnctl_state.settings import Model

COMMAND_SECONDS = 30


def configured(settings: Model, key: str) -> str:
    """What `model.KEY_file` or `model.KEY_command` gives. Empty if the config has neither."""
    if file := getattr(settings, f"{key}_file"):
        return _from_file(os.path.expanduser(file), f"model.{key}_file ({file})")
    command, source = getattr(settings, f"{key}_command"), f"model.{key}_command"
    return _alone(_run(command, source), source) if command else ""


def api_key(settings: Model) -> str:
    """From the config, the file that `install` saved, or the environment."""
    if key := configured(settings, "api_key"):
        return key
    if os.path.exists(saved := str(Paths.locate().api_key)):
        return _from_file(saved, saved)
    if data := os.environb.get(b"ANTHROPIC_API_KEY", b""):
        return _alone(data, "ANTHROPIC_API_KEY")
    raise ValueError(
        "There is no API key: give one to `learnctl install --backend anthropic`, "
        "or set model.api_key_file or model.api_key_command."
    )


def _alone(data: bytes, source: str) -> str:
    key = data.decode("utf-8-sig", "replace").strip()
    if not (key.isascii() and key.isprintable() and len(key.split()) == 1):
        raise ValueError(f"{source} must give the key alone, on one line.")
    return key


def _from_file(path: str, source: str) -> str:
    try:
        with open(path, "rb") as file:
            return _alone(file.read(4096), source)
    except OSError as error:
        raise ValueError(f"Cannot read {source}: {error.strerror}.") from None


def _run(command: str, source: str) -> bytes:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, shell=True, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet, process_group=0
    ) as process:
        try:
            output = process.communicate(timeout=COMMAND_SECONDS)[0]
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise ValueError(f"{source} took over {COMMAND_SECONDS} s.") from None
    if process.returncode:
        raise ValueError(f"{source} exited with {process.returncode}.")
    return output
