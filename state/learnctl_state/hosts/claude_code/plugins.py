"""Claude Code's installed plugins, and the skills and commands that it loads from each."""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from learnctl_learning.skills.files import MAIN
from learnctl_state.hosts.headers import header
from learnctl_state.hosts.originals import Plugin
from learnctl_state.listing import (
    Found,
    Table,
    Wanted,
    commands_in,
    names_in,
    read_json,
    table,
    wants,
)

_MANIFEST = ".claude-plugin/plugin.json"
_NOT_IN_NAMES = re.compile(r"[^A-Za-z0-9_-]")


def plugins(claude: Path, settings: list[Table]) -> Iterator[Plugin]:
    """`settings` begin with the user's and end with the managed ones."""
    switches = [table(each, "enabledPlugins") for each in settings]
    here = {key: value for each in switches for key, value in each.items()}
    general = switches[0] | switches[-1]

    def plugin(key: str, root: Path, entry: Table, default: bool) -> Plugin:
        manifest = read_json(root / _MANIFEST)
        name = str(manifest.get("name") or key.partition("@")[0])
        data = claude / "plugins/data" / _NOT_IN_NAMES.sub("-", key)
        enabled, everywhere = (bool(each.get(key, default)) for each in (here, general))
        return Plugin(name, root, data, enabled, everywhere, entry | manifest)

    for key, root, entry in _installed(claude):
        yield plugin(key, root, entry, default=False)
    for name in names_in(claude / "skills"):
        if os.access(f"{claude}/skills/{name}/{_MANIFEST}", os.F_OK):
            yield plugin(f"{name}@skills-dir", claude / "skills" / name, {}, default=True)


def skills_of(plugin: Plugin, wanted: Wanted) -> Found:
    """Declared skills add to `skills/`, unless the plugin shares it with its whole marketplace."""
    declared = [_inside(plugin, place) for place in _listed(plugin.declared.get("skills"))]
    usual = plugin.root / "skills"
    if not declared and not os.path.isdir(usual):
        declared = [plugin.root] if os.path.isfile(plugin.root / MAIN) else []
    source = plugin.declared.get("relativeSource") or plugin.declared.get("source")
    shared = bool(declared) and source in (".", "./")
    for place in declared if shared else [usual, *declared]:
        if not os.path.isfile(place / MAIN):
            for folder in names_in(place):
                name = _NOT_IN_NAMES.sub("-", folder)
                if wants(wanted, name) and os.path.isfile(f"{place}/{folder}/{MAIN}"):
                    yield name, place / folder
        elif shared or place.parent != usual:
            name = _NOT_IN_NAMES.sub("-", header(place / MAIN).name or place.name)
            if wants(wanted, name):
                yield name, place


def commands_of(plugin: Plugin, wanted: Wanted) -> Found:
    """Declared commands take the place of `commands/`. They are paths, or sources by name."""
    declared = plugin.declared.get("commands") or "commands"
    if isinstance(declared, dict):
        places = [(name, table(declared, name).get("source")) for name in declared]
    else:
        places = [("", place) for place in _listed(declared)]
    for name, place in places:
        path = _inside(plugin, place)
        if not os.path.isfile(path):
            yield from commands_in(path, wanted)
        elif wants(wanted, name or path.stem):
            yield name or path.stem, path


def _installed(claude: Path) -> Iterator[tuple[str, Path, Table]]:
    """Each one's key, its folder, and its entry in its marketplace."""
    markets = read_json(claude / "plugins/known_marketplaces.json")
    installed = table(read_json(claude / "plugins/installed_plugins.json"), "plugins")
    read_once = cache(read_json)
    for key, listed in installed.items():
        installs = [i for i in _listed(listed) if isinstance(i, dict) and i.get("installPath")]
        if not installs:
            continue
        install = min(installs, key=lambda one: "projectPath" in one)
        root, entry = Path(str(install["installPath"])), table(install, "entryDeclarations")
        name, _, market = key.rpartition("@")
        # Claude Code reads a directory marketplace's plugin from its source, not from its copy.
        if (source := table(table(markets, market), "source")).get("source") == "directory":
            folder = Path(str(source.get("path")))
            listing = read_once(folder / ".claude-plugin/marketplace.json")
            for each in _listed(listing.get("plugins")):
                if isinstance(each, dict) and each.get("name") == name:
                    live = Path(os.path.normpath(folder / str(each.get("source"))))
                    root, entry = (live, each) if os.path.isdir(live) else (root, entry)
        yield key, root, entry


def _inside(plugin: Plugin, place: object) -> Path:
    return Path(os.path.normpath(f"{plugin.root}/{place}"))


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []
