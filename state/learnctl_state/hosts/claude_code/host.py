"""Claude Code as a host."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from learnctl_protocol.paths import Paths
from learnctl_state.hosts.claude_code import filters, instructions, originals
from learnctl_state.hosts.host import WHOLE, InstructionFile, Memory, Watching
from learnctl_state.hosts.originals import Original
from learnctl_state.hosts.profiles import Profile
from learnctl_state.listing import Wanted
from learnctl_state.repositories.resolver import Project


class ClaudeCode:
    context_bytes = WHOLE  # its limit is in characters, and the config keeps below it
    forks_skills = lends_to_worktrees = True

    def __init__(self, paths: Paths, profile: Profile) -> None:
        self.profile, self._paths, self._claude = profile, paths, profile.path

    @cached_property
    def _library(self) -> Path:
        return self._paths.library.resolve()

    def watch_calls(self, *, commands: bool, edits: bool, results: bool) -> Watching:
        wanted = [
            ("PreToolUse", filters.COMMANDS, commands),
            ("PreToolUse", filters.OTHER_COMMANDS, commands),
            ("PreToolUse", filters.EDITS, edits),
            ("PostToolUse", filters.COMMANDS, False),  # 0.2.0 listed people's commands here
            ("PostToolUse", filters.RESULTS, results),
            ("PostToolUse", filters.OTHER_COMMANDS, results),
        ]
        found = [filters.set_group(self._claude, e, matcher, on) for e, matcher, on in wanted]
        return "changed" if "changed" in found else found[0]

    def home(self, root: Path | None) -> Path:
        return root / ".claude" if root else self._claude

    def loads(self, name: str, kind: str, *, shadow: bool, project: Project) -> bool:
        found = self.originals(project, {name}) if shadow else []
        return not shadow or any(each.plugin and each.plugin.enabled for each in found)

    def instructions(self, root: Path | None) -> list[InstructionFile]:
        if root is None:
            return instructions.personal(self._claude)
        return instructions.of_project(self._claude, root)

    def main_file(self, root: Path | None) -> Path:
        return instructions.main_file(root) if root else self._claude / "CLAUDE.md"

    def memory(self, root: Path) -> Memory:
        folder = instructions.memory_folder(self._claude, root)
        return Memory(folder, folder / instructions.INDEX, lines=200, characters=25_000)

    def homes(self, project: Project) -> list[Path]:
        return [home for _, home in originals.view(self._claude, project).homes]

    def originals(self, project: Project, wanted: Wanted = None) -> list[Original]:
        return originals.originals(originals.view(self._claude, project), self._library, wanted)

    def switched_off(self, project: Project) -> set[str]:
        return originals.view(self._claude, project).switched_off

    def real_originals(self, projects: Iterable[Project]) -> set[Path]:
        return originals.real_paths(self._claude, projects, self._library)

    def plugin_records(self) -> list[Path]:
        return [self._claude / "settings.json", self._claude / "plugins/installed_plugins.json"]
