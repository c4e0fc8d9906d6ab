"""The user service on Linux."""

import os
import re
import shlex
import shutil
from contextlib import suppress
from pathlib import Path
from string import Template

from learnctl_client.launch import FOLDER_VARIABLES
from learnctl_client.setup.installation import bundled
from learnctl_client.setup.manager import COMMAND, call
from learnctl_client.setup.plan import Plan
from learnctl_protocol.errors import Refusal
from learnctl_protocol.paths import Paths
from learnctl_state.files import LINK, FileState

SERVICE, SOCKET = "learnctl.service", "learnctl.socket"
_WANTED_BY = {SERVICE: "default.target", SOCKET: "sockets.target"}


class Systemd:
    name = "systemd"

    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        # The manager reads XDG_CONFIG_HOME from its own environment, which may lack the shell's.
        bases = (os.environ.get("XDG_CONFIG_HOME", ""), os.path.expanduser("~/.config"))
        self._folders = [Path(base, "systemd/user") for base in bases if os.path.isabs(base)]
        files = [folder / SERVICE for folder in self._folders]
        self.file = next(filter(os.path.exists, files), files[0])

    def serves_this_home(self) -> bool:
        condition = os.fsencode(f"=!{_literal(self._paths.stopped)}\n")
        return self.file.is_file() and condition in self.file.read_bytes()

    def unreachable(self) -> str:
        """Also settles which of the folders the units go in."""
        if not shutil.which("systemctl"):
            return "There is no systemd here."
        if not os.path.isdir(runtime := _runtime_folder()):
            return f"There is no systemd user session: XDG_RUNTIME_DIR ({runtime}) does not exist."
        try:
            read = shlex.split(call(*_systemctl("show", "--property=UnitPath", "--value")))
        except Refusal as refusal:
            return refusal.message
        for folder in self._folders:
            if os.path.realpath(folder) in map(os.path.realpath, read):
                self.file = folder / SERVICE
                return ""
        return f"The systemd user session does not read {self.file.parent}."

    def plan(self, env: dict[str, str]) -> Plan:
        # systemd takes no program whose path holds a quote or a backslash.
        command = ["/usr/bin/env", *COMMAND] if re.search(r"""['"\\]""", COMMAND[0]) else COMMAND
        lines = [f"Environment={_word(f'{name}={value}')}" for name, value in env.items()]
        if unset := [name for name in FOLDER_VARIABLES if name not in env]:
            lines.append(f"UnsetEnvironment={' '.join(unset)}")
        values = {
            "command": " ".join(map(_word, [f":{command[0]}", *command[1:]])),  # `:` keeps any `$`
            "environment": "\n".join(lines),
            "socket": _literal(self._paths.socket),
            "stopped": _literal(self._paths.stopped),
        }
        folder, files = self.file.parent, Plan()
        for unit, target in _WANTED_BY.items():
            text = Template((bundled("systemd") / unit).read_text("utf-8")).substitute(values)
            files[folder / unit] = FileState(os.fsencode(text))
            # What `systemctl enable` makes. In the plan, it is shown and undone with the rest.
            files[folder / f"{target}.wants" / unit] = FileState(bytes(folder / unit), LINK)
        return files

    def start_script(self) -> str:
        # `restart`, because the socket's file may have gone while its unit stayed active.
        steps = [("reset-failed", SERVICE, SOCKET), ("restart", SOCKET)]
        return "\n".join(shlex.join(_systemctl(*step)) for step in steps)

    def stop(self) -> None:
        for verb in ("stop", "reset-failed"):
            with suppress(Refusal):
                call(*_systemctl(verb, SOCKET, SERVICE))

    def start(self) -> None:
        """The start script is enough: `systemctl` waits for what it was asked."""

    def pid(self) -> int:
        return int(call(*_systemctl("show", "--property=MainPID", "--value", SERVICE)))

    def reload(self) -> None:
        call(*_systemctl("daemon-reload"))


def _runtime_folder() -> str:
    """`su`, `cron` and some IDEs leave the variable out, though the session is there."""
    return os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}"


def _systemctl(*arguments: str) -> list[str]:
    program = shutil.which("systemctl") or "systemctl"
    return ["env", f"XDG_RUNTIME_DIR={_runtime_folder()}", program, "--user", *arguments]


def _literal(text: object) -> str:
    return str(text).replace("%", "%%")


def _word(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", _literal(text)) + '"'
