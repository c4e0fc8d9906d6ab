"""Where Claude Code finds its instructions. `claude` is its own folder, usually `~/.claude`."""

import json
import os
import re
from functools import lru_cache
from pathlib import Path

from learnctl_learning.drafts.draft_file import Home
from learnctl_state.files import read_text
from learnctl_state.hosts.host import InstructionFile

INDEX = "MEMORY.md"

_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_IMPORTS_AGENTS = re.compile(r"(?<!\S)@(?:\.\.?/)?AGENTS\.md(?!\S)")
_FOLDER_LIMIT = 200


def of_project(claude: Path, root: Path) -> list[InstructionFile]:
    """The files that exist for a project's main checkout. One with two names is listed once."""
    main = [root / name for name in _CLAUDE_FILES if os.path.isfile(f"{root}/{name}")]
    agents = not main or any(_IMPORTS_AGENTS.search(read_text(path)) for path in main)
    memory = memory_folder(claude, root)
    return _existing(
        *map(_main, main),
        InstructionFile(root / "AGENTS.md", "main", True, agents),
        *(
            InstructionFile(path, "rule", True)
            for path in _markdown(f"{root}/.claude/rules", "**/*.md")
        ),
        InstructionFile(memory / INDEX, "memory_index", False),
        *(InstructionFile(path, "memory_topic", False) for path in _markdown(memory, "*.md")),
    )


def _main(path: Path) -> InstructionFile:
    shared = path.name != "CLAUDE.local.md"
    return InstructionFile(path, "main", shared, splits_into_rules=shared)


def personal(claude: Path) -> list[InstructionFile]:
    """The files that apply in every project."""
    rules = (
        InstructionFile(path, "rule", False) for path in _markdown(f"{claude}/rules", "**/*.md")
    )
    return _existing(InstructionFile(claude / "CLAUDE.md", "main", False), *rules)


def main_file(root: Path) -> Path:
    """Where a new instruction goes. A CLAUDE.md is never created over an AGENTS.md in force."""
    names = (*_CLAUDE_FILES, "AGENTS.md")
    found = next((root / name for name in names if (root / name).is_file()), root / "CLAUDE.md")
    opening = read_text(found).strip() if found.is_file() else ""
    only_points = _IMPORTS_AGENTS.fullmatch(opening) and (root / "AGENTS.md").is_file()
    return root / "AGENTS.md" if only_points else found


def homes_of(path: Path) -> set[Home]:
    """With no CLAUDE.md beside it, an AGENTS.md is the main file too."""
    if path.name != "AGENTS.md":
        return {"claude-md" if path.name == "CLAUDE.md" else "rule"}
    return {"agents-md"} if path.with_name("CLAUDE.md").exists() else {"agents-md", "claude-md"}


def memory_folder(claude: Path, root: Path) -> Path:
    """Claude Code's auto memory for a project. It may not exist yet."""
    for settings in (f"{root}/.claude/settings.local.json", f"{claude}/settings.json"):
        try:
            with open(settings, "rb") as file:
                chosen = Path(json.load(file)["autoMemoryDirectory"]).expanduser()
        except (OSError, ValueError, LookupError, TypeError, RuntimeError):
            continue
        if chosen.is_absolute():
            return chosen
    return claude / f"projects/{_folder_name(str(root))}/memory"


@lru_cache(maxsize=64)
def _folder_name(path: str) -> str:
    """As Claude Code makes it: by UTF-16 unit, and past 200 with Java's string hash in base 36."""
    units = memoryview(path.encode("utf-16", "surrogatepass")).cast("H")[1:]
    name = re.sub("[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= _FOLDER_LIMIT:
        return name
    number, suffix = 0, ""
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number = min(number, 2**32 - number)
    while number:
        number, digit = divmod(number, 36)
        suffix = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + suffix
    return f"{name[:_FOLDER_LIMIT]}-{suffix}"


def _markdown(folder: str | Path, pattern: str) -> list[Path]:
    return sorted(Path(folder).glob(pattern)) if os.path.isdir(folder) else []


def _existing(*files: InstructionFile) -> list[InstructionFile]:
    found: dict[str, InstructionFile] = {}
    for file in files:
        if os.path.isfile(file.path):
            found.setdefault(os.path.realpath(file.path), file)
    return list(found.values())
