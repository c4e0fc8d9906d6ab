"""What the two service managers have in common."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Protocol

from learnctl_client.launch import DAEMON, PROXY_VARIABLES, SERVICE_VARIABLES, scrubbed_environment
from learnctl_client.setup.plan import Plan
from learnctl_protocol.errors import Refusal
from learnctl_state.settings import Model

COMMAND = [*DAEMON, "--service"]
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
_ANSWER_SECONDS = 60


class Manager(Protocol):
    name: str
    file: Path
    """The unit or plist. There is one for each user, whatever LEARNCTL_HOME is."""

    def serves_this_home(self) -> bool:
        """Whether that file exists, and is for the store that this command works on."""

    def unreachable(self) -> str:
        """Why it cannot run a service for this user now, or ""."""

    def plan(self, env: dict[str, str]) -> Plan: ...

    def start_script(self) -> str:
        """Shell commands after which the socket answers. `launch` runs them when it does not."""

    def start(self) -> None:
        """Start the service and wait for it, which a hook cannot do. Refuses if that fails."""

    def stop(self) -> None:
        """Returns once it is done. Also for a service that is not running, or not known."""

    def pid(self) -> int:
        """The process id of the daemon that it runs, or 0."""

    def reload(self) -> None:
        """Take note of files that were written or removed."""


def environment(model: Model) -> dict[str, str]:
    """What a service needs of this shell's environment. Anyone can read it, so never a secret."""
    commands = (
        model.api_key_command,
        model.claude_token_command,
        model.cloud_token_command,
        model.openai_key_command,
    )
    programs = ["git", "claude", "node", "aws", "gcloud"]
    programs += (word for each in commands for word in each.split()[:1])
    needed = {os.path.dirname(found) for name in programs if (found := shutil.which(name))}
    folders = [each for each in os.get_exec_path() if each.rstrip("/") in needed]
    path = dict.fromkeys(filter(os.path.isabs, [*folders, *_SYSTEM_PATH]))
    shell, withheld = sorted(scrubbed_environment().items()), secret_proxies()
    passed = {k: v for k, v in shell if v and k.upper() in SERVICE_VARIABLES and k not in withheld}
    return {"PATH": os.pathsep.join(path)} | passed


def secret_proxies() -> list[str]:
    return [k for k, url in os.environ.items() if k.upper() in PROXY_VARIABLES and "@" in url]


def call(*command: str) -> str:
    """Its output. Refuses, in the manager's own words, if it fails."""
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_ANSWER_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        said = getattr(error, "strerror", None) or f"no answer in {_ANSWER_SECONDS} s"
    else:
        if done.returncode == 0:
            return os.fsdecode(done.stdout)
        said = os.fsdecode(done.stderr).strip().rstrip(".") or f"exit code {done.returncode}"
    hint = "`learnctl install --no-service` does without a service."
    raise Refusal(f"`{shlex.join(command)}` failed: {said}.", hint)
