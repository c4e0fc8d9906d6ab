"""The skills and commands that Claude Code finds outside the library. Nothing here writes."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from learnctl_learning.skills.authoring import Kind
from learnctl_learning.skills.files import MAIN

Origin = Literal["managed", "personal", "project", "plugin", "learned", "library"]

MANAGED = Path(
    "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
)


@dataclass(frozen=True)
class Plugin:
    id: str
    name: str
    root: Path
    data: Path
    enabled: bool
    everywhere: bool
    """The user's own settings enable it, and not only this project's."""
    declared: dict[str, Any]
    """What its marketplace says that it holds."""


@dataclass(frozen=True)
class Original:
    name: str
    kind: Kind
    origin: Origin
    path: Path
    """A skill's folder, or a command's file."""
    enabled: bool = True
    plugin: Plugin | None = None

    @property
    def main(self) -> Path:
        return self.path / MAIN if self.kind == "skill" else self.path

    @property
    def shadowed(self) -> bool:
        """Whether a fork replaces it, rather than adding an overlay."""
        return self.plugin is not None and self.kind == "skill"


def originals(claude: Path, checkout: Path | None, library: Path) -> list[Original]:
    """In order of precedence: of several with one name, the first is the one that runs."""
    homes: list[tuple[Origin, Path]] = [("managed", MANAGED / ".claude"), ("personal", claude)]
    settings = [_json(claude / "settings.json")]
    # Started in the home folder, Claude Code takes `.claude` for what it is.
    if checkout and os.path.realpath(checkout / ".claude") != os.path.realpath(claude):
        homes.append(("project", checkout / ".claude"))
        settings += [_json(checkout / f".claude/settings{kind}.json") for kind in ("", ".local")]
    settings.append(_json(MANAGED / "managed-settings.json"))
    overrides = {k: v for each in settings for k, v in _table(each, "skillOverrides").items()}
    found = [
        Original(name, kind, origin, path, overrides.get(name) != "off")
        for kind, find in _FINDERS
        for origin, home in homes
        for name, path in find(home / f"{kind}s")
        if not is_ours(path, library)
    ]
    for plugin in _plugins(claude, settings):
        found += _held_by(plugin)
    return found


def is_ours(path: Path, library: Path) -> bool:
    """Whether this is a link that learnctl made."""
    return path.is_symlink() and path.readlink().is_relative_to(library)


def skills_in(folder: Path) -> Iterator[tuple[str, Path]]:
    for path in entries(folder):
        if os.path.isfile(path / MAIN) and not os.path.isdir(path / ".claude-plugin"):
            yield path.name, path


def commands_in(folder: Path, depth: int = 4) -> Iterator[tuple[str, Path]]:
    for path in entries(folder):
        if path.suffix == ".md" and os.path.isfile(path):
            yield path.stem, path
        elif depth:
            yield from (
                (f"{path.name}:{name}", file) for name, file in commands_in(path, depth - 1)
            )


def entries(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if is_utf8(path.name))
    except OSError:
        return []


def is_utf8(name: str) -> bool:
    return os.fsencode(name).decode(errors="replace") == name


_FINDERS: tuple[tuple[Kind, Callable[[Path], Iterator[tuple[str, Path]]]], ...] = (
    ("skill", skills_in),
    ("command", commands_in),
)


def _plugins(claude: Path, settings: list[dict[str, Any]]) -> Iterator[Plugin]:
    switches = [_table(each, "enabledPlugins") for each in settings]
    here = {key: value for each in switches for key, value in each.items()}
    general = switches[0] | switches[-1]

    def plugin(key: str, root: Path, declared: dict[str, Any], default: bool) -> Plugin:
        manifest = _json(root / ".claude-plugin/plugin.json")
        name = str(manifest.get("name") or key.partition("@")[0])
        data = claude / "plugins/data" / re.sub(r"[^\w-]", "-", key)
        enabled, everywhere = (bool(each.get(key, default)) for each in (here, general))
        return Plugin(key, name, root, data, enabled, everywhere, declared | manifest)

    markets = _json(claude / "plugins/known_marketplaces.json")
    for key, listed in _table(_json(claude / "plugins/installed_plugins.json"), "plugins").items():
        installs = [
            install
            for install in (listed if isinstance(listed, list) else [listed])
            if isinstance(install, dict) and install.get("installPath")
        ]
        installs.sort(key=lambda one: "projectPath" in one)
        if not installs:
            continue
        root, declared = (
            Path(str(installs[0]["installPath"])),
            _table(installs[0], "entryDeclarations"),
        )
        # Claude Code reads a directory marketplace's plugin from its source, not from its copy.
        market = _table(_table(markets, key.rpartition("@")[2]), "source")
        if market.get("source") == "directory":
            root = _source(Path(str(market.get("path"))), key.rpartition("@")[0]) or root
        yield plugin(key, root, declared, default=False)
    for folder in entries(claude / "skills"):
        if os.path.isfile(folder / ".claude-plugin/plugin.json"):
            yield plugin(f"{folder.name}@skills-dir", folder, {}, default=True)


def _source(market: Path, name: str) -> Path | None:
    for entry in _listed(_json(market / ".claude-plugin/marketplace.json"), "plugins"):
        if isinstance(entry, dict) and entry.get("name") == name:
            root = Path(os.path.normpath(market / str(entry.get("source"))))
            return root if os.path.isdir(root) else None
    return None


def _held_by(plugin: Plugin) -> list[Original]:
    found: dict[str, Original] = {}
    for kind, find in _FINDERS:
        for place in (f"{kind}s", *_listed(plugin.declared, f"{kind}s")):
            path = Path(os.path.normpath(plugin.root / str(place)))
            single = [item for item in find(path.parent) if item[1] == path]
            for short, item in single or find(path):
                name = f"{plugin.name}:{short}"
                if "/" not in name:
                    original = Original(name, kind, "plugin", item, plugin.enabled, plugin)
                    found.setdefault(name, original)
    return list(found.values())


def _json(path: Path) -> dict[str, Any]:
    """Claude Code's own files: one that is missing or half written says nothing."""
    try:
        found = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


def _table(parent: dict[str, Any], key: str) -> dict[str, Any]:
    return found if isinstance(found := parent.get(key), dict) else {}


def _listed(parent: dict[str, Any], key: str) -> list[Any]:
    return found if isinstance(found := parent.get(key) or [], list) else [found]
