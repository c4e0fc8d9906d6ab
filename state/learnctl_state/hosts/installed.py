"""All the hosts that are installed, as one. The rest of learnctl asks this, as `store.host`.

The instructions, memory and skills of a private profile are left out, so no pass can send them.
"""

from collections.abc import Iterable
from pathlib import Path

from learnctl_learning.drafts.draft_file import Home
from learnctl_learning.hosts.claude_code import hooks as claude_hooks
from learnctl_learning.hosts.codex import hooks as codex_hooks
from learnctl_learning.hosts.events import HookAnswer, HookEvent
from learnctl_learning.steps.steps import CLAUDE_CODE, CODEX
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.status import Problem
from learnctl_protocol.paths import Paths
from learnctl_state.files import stamp_of
from learnctl_state.hosts import profiles
from learnctl_state.hosts.claude_code import instructions as claude_instructions
from learnctl_state.hosts.claude_code import managed
from learnctl_state.hosts.claude_code.host import ClaudeCode
from learnctl_state.hosts.codex import host as codex
from learnctl_state.hosts.host import Host, InstructionFile, Memory
from learnctl_state.hosts.originals import Original
from learnctl_state.hosts.profiles import Profile
from learnctl_state.listing import Wanted
from learnctl_state.repositories.resolver import Project


class Hosts:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._stamp: object = None
        self._profiles: list[Profile] = []
        self._hosts: list[Host] = []
        self._error: Refusal | None = None

    @property
    def profiles(self) -> list[Profile]:
        """Those that were removed too. It is read again whenever the file changes."""
        self._reload()
        return self._profiles

    @property
    def all(self) -> list[Host]:
        """Claude Code's profiles come first."""
        self._reload()
        return self._hosts

    def error(self) -> Refusal | None:
        """What is wrong with the file of profiles."""
        self._reload()
        return self._error

    def problems(self) -> list[Problem]:
        return [
            each for host in self.all if isinstance(host, codex.Codex) for each in host.problems()
        ]

    def _reload(self) -> None:
        if (stamp := stamp_of(self._paths.profiles)) == self._stamp:
            return
        try:
            self._profiles, self._error = profiles.read(self._paths), None
        except Refusal as refusal:
            self._error = refusal
        active = sorted((each for each in self._profiles if each.active), key=lambda p: p.agent)
        self._hosts, self._stamp = [host_of(self._paths, each) for each in active], stamp

    def read_event(self, payload: bytes, entrypoint: str) -> HookEvent:
        """Raises ValueError if the payload is not a hook's."""
        if entrypoint == CODEX:
            return codex.read_event(payload, [p.path for p in self.profiles if p.agent == CODEX])
        return claude_hooks.read_event(payload, entrypoint)

    def write_answer(self, event: HookEvent, answer: HookAnswer) -> bytes:
        write = codex_hooks.write_answer if event.host == CODEX else claude_hooks.write_answer
        return write(event, answer)

    def of(self, event: HookEvent | None) -> Host:
        """The one that runs a session."""
        if event is None:
            return next(iter(self.all), None) or self._claude_code()
        own = (host for host in self.all if host.profile.folder == event.profile)
        return next(own, None) or host_of(self._paths, profiles.usual(self._paths)[event.host])

    def home(self, root: Path | None) -> Path:
        """The folder of Claude Code's rules and commands, which Codex does not have."""
        return self._claude_code().home(root)

    def personal_homes(self) -> list[Path]:
        return [host.home(None) for host in self.all if isinstance(host, ClaudeCode)]

    def memory(self, root: Path) -> Memory:
        return self._claude_code().memory(root)

    def _claude_code(self) -> ClaudeCode:
        found = (host for host in (*self._open(), *self.all) if isinstance(host, ClaudeCode))
        usual = Profile(CLAUDE_CODE, str(self._paths.claude))
        return next(found, None) or ClaudeCode(self._paths, usual)

    def _open(self) -> list[Host]:
        return [host for host in self.all if not host.profile.private]

    def instructions(self, root: Path | None) -> list[InstructionFile]:
        """The files that exist. One that some host does not load has its `readers` set."""
        found: dict[Path, InstructionFile] = {}
        readers: dict[Path, list[str]] = {}
        for host in (hosts := self.all):
            for file in host.instructions(root):
                real = file.path.resolve()
                if not host.profile.private:
                    first = found.get(real, file)
                    found[real] = first._replace(
                        loaded_bytes=min(first.loaded_bytes, file.loaded_bytes)
                    )
                readers.setdefault(real, [])
                if file.in_force:
                    readers[real].append(host.profile.title)
        return [
            file._replace(
                in_force=bool(readers[real]),
                readers=" and ".join(readers[real]) if len(readers[real]) < len(hosts) else "",
            )
            for real, file in found.items()
        ]

    def main_file(self, root: Path | None) -> Path:
        """Where a new instruction goes: the file that the most hosts would load."""
        hosts = self._open() or self.all or [self._claude_code()]
        usual = [host.main_file(root) for host in hosts]
        if root is None or len(set(usual)) == 1:
            return usual[0]
        for_all = {file.path.resolve() for file in self.instructions(root) if not file.readers}
        shared = (path for path in usual if path.resolve() in for_all)
        # With no CLAUDE.md, Claude Code reads AGENTS.md too.
        return next(shared, usual[0] if usual[0].exists() else usual[-1])

    def agents_file(self, root: Path | None) -> Path:
        """The AGENTS.md that Codex reads, whether or not it is installed."""
        found = (host for host in self.all if isinstance(host, codex.Codex))
        usual = Profile(CODEX, str(self._paths.codex))
        return (next(found, None) or codex.Codex(self._paths, usual)).main_file(root)

    def homes(self, project: Project) -> list[Path]:
        return list(dict.fromkeys(home for host in self.all for home in host.homes(project)))

    def originals(self, project: Project, wanted: Wanted = None) -> list[Original]:
        """Of several with one name, the first is the one that is forked."""
        first, *others = [host.originals(project, wanted) for host in self._open()] or [[]]
        for each in (original for found in others for original in found):
            same = (known for known in first if known.name == each.name)
            if not any(known.path.resolve() == each.path.resolve() for known in same):
                first.append(each)
        return first

    def switched_off(self, project: Project) -> set[str]:
        return self._claude_code().switched_off(project)

    def real_originals(self, projects: Iterable[Project]) -> set[Path]:
        known = list(projects)
        return {path for host in self.all for path in host.real_originals(known)}

    def plugin_records(self) -> list[Path]:
        return [path for host in self.all for path in host.plugin_records()]


def host_of(paths: Paths, profile: Profile) -> Host:
    return (codex.Codex if profile.agent == CODEX else ClaudeCode)(paths, profile)


def homes_of(path: Path) -> set[Home]:
    """The targets of a promotion that mean this file of instructions."""
    return claude_instructions.homes_of(path)


def has_managed_servers() -> bool:
    """Whether an administrator has given Claude Code its MCP servers."""
    return (managed.FOLDER / "managed-mcp.json").exists()
