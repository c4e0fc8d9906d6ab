"""Finding skills and commands in a folder, and reading other people's files without failing.

A hook asks about a few names among hundreds. So each search takes the names that are `wanted`,
and passes over the rest before it builds a path or touches the disk for them.
"""

import json
import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from learnctl_learning.skills.files import MAIN

Wanted = Collection[str] | None
"""None for all."""
Found = Iterator[tuple[str, Path]]
Table = dict[str, Any]


def names_in(folder: Path) -> list[str]:
    try:
        return sorted(filter(is_utf8, os.listdir(folder)))
    except OSError:
        return []


def entries(folder: Path) -> list[Path]:
    return [folder / name for name in names_in(folder)]


def files_below(folder: Path, but: Collection[str] = ()) -> Iterator[Path]:
    """In order, and without the contents of any `.git`. No link below the folder is followed."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name != ".git")
        yield from (Path(parent, name) for name in sorted(names) if f"{parent}/{name}" not in but)


def is_utf8(name: str) -> bool:
    return name.isascii() or os.fsencode(name).decode(errors="replace") == name


def is_ours(path: Path, library: Path) -> bool:
    """Whether this is a link that learnctl made."""
    return os.path.islink(path) and os.readlink(path).startswith(f"{library}/")


def wants(wanted: Wanted, name: str) -> bool:
    return wanted is None or name in wanted


def below(wanted: Wanted, group: str) -> Wanted:
    """What is wanted of a plugin or a subfolder, whose names all begin `group:`."""
    if wanted is None:
        return None
    return {name.removeprefix(f"{group}:") for name in wanted if name.startswith(f"{group}:")}


def skills_in(folder: Path, wanted: Wanted = None) -> Found:
    for name in names_in(folder):
        if wants(wanted, name) and os.path.isfile(f"{folder}/{name}/{MAIN}"):
            yield name, folder / name


def commands_in(folder: Path, wanted: Wanted = None, depth: int = 4) -> Found:
    """A command is a file. Among commands, a folder with a SKILL.md in any case is one skill."""
    for name in names_in(folder):
        if name.endswith(".md"):
            if wants(wanted, name[:-3]) and os.path.isfile(path := folder / name):
                yield name[:-3], path
        elif depth and ((inside := below(wanted, name)) or wants(wanted, name)):
            path = folder / name
            mains = (path / each for each in names_in(path) if each.lower() == MAIN.lower())
            is_skill = (main := next(mains, None)) and os.path.isfile(main)
            if main and is_skill and wants(wanted, name):
                yield name, path if main.name == MAIN else main
            for short, item in commands_in(path, inside, depth - 1):
                if not is_skill or item != path / f"{short}.md":
                    yield f"{name}:{short}", item


def read_json(path: Path) -> Table:
    """Claude Code's own files: one that is missing or half written says nothing."""
    try:
        found = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def table(parent: Table, key: str) -> Table:
    return found if isinstance(found := parent.get(key), dict) else {}
