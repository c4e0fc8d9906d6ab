"""What the hook says when the daemon gave no answer."""

import fcntl
import json
import os
import tempfile

from learnctl_protocol.paths import Paths


def why_silent(state: str, prompt: bytes | None) -> bytes:
    """The hook's answer when the daemon gave none, if that is because it cannot start.

    `prompt` is the payload of one. Only a prompt that asks to remember something gets an answer.
    """
    reason = "" if os.path.exists(f"{state}/run/stopped") else _why_not_started(state)
    if not reason:
        return b""
    message = f"learnctl cannot start: {''.join(filter(str.isprintable, reason[:300]))}"
    if prompt is not None:
        from learnctl_learning.lessons.remembering import asked  # slow to import

        if not asked(json.loads(prompt).get("prompt", "")):
            return b""
        message = f"Not remembered yet, as {message}"
    return json.dumps({"systemMessage": f"{message} (learnctl doctor)"}).encode() + b"\n"


def _why_not_started(state: str) -> str:
    """The daemon's startup error. A full disk leaves none, so a write is tried too."""
    try:
        for folder in (state, str(Paths.locate().data)):
            if os.path.isdir(folder):
                with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
                    file.write(b"\0" * 4096)
        with open(f"{state}/run/daemon.lock", "a") as running:
            fcntl.flock(running, fcntl.LOCK_EX | fcntl.LOCK_NB)
        with open(f"{state}/run/start.log", encoding="utf-8", errors="replace") as log:
            lines = log.read().strip().split("\n")
    except (BlockingIOError, FileNotFoundError):  # it runs after all, or was never started
        return ""
    except OSError as error:
        return f"it cannot write in {folder}: {error.strerror}."
    return lines[-1] if lines[0].startswith("Traceback") else lines[0]
