"""Reading a checkout's `.learnctl/`. It needs no store, and follows no link."""

import os
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from learnctl_learning.team import item as item_file
from learnctl_learning.team.item import FILE_LIMIT, Flaw, SharedItem
from learnctl_protocol.messages.team import Fault

FOLDER = ".learnctl"
FILES_LIMIT = 200
parse = lru_cache(maxsize=4 * FILES_LIMIT)(item_file.parse)


class Contents(NamedTuple):
    items: dict[str, SharedItem]
    """By path."""
    faults: list[Fault]


def read(top: Path) -> Contents:
    if (top / FOLDER).is_symlink():
        return Contents({}, [Fault(FOLDER, 1, "it is a link")])
    found, contents = files(top), Contents({}, [])
    if len(found) > FILES_LIMIT:
        return Contents({}, [Fault(FOLDER, 1, f"it has over {FILES_LIMIT} files and folders")])
    for entry in found:
        path = os.path.relpath(entry.path, top)
        try:
            if not entry.is_dir(follow_symlinks=False):
                contents.items[path] = _item(entry)
        except Flaw as flaw:
            contents.faults.append(Fault(path, flaw.line, str(flaw)))
        except OSError as error:
            contents.faults.append(Fault(path, 1, f"it cannot be read ({error.strerror})"))
    return contents


def files(top: Path) -> list[os.DirEntry[str]]:
    """With the folders, and one more than the limit if there are too many."""
    found = () if (top / FOLDER).is_symlink() else _below(str(top / FOLDER))
    return sorted(islice(found, FILES_LIMIT + 1), key=lambda entry: entry.path)


def is_meant(name: str) -> bool:
    return not (name.startswith((".", "#")) or name.endswith("~") or name.lower() == "readme.md")


def _below(folder: str) -> Iterator[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            for entry in (each for each in entries if is_meant(each.name)):
                yield entry
                if entry.is_dir(follow_symlinks=False):
                    yield from _below(entry.path)
    except OSError:
        return


def _item(entry: os.DirEntry[str]) -> SharedItem:
    if not entry.is_file(follow_symlinks=False):
        raise Flaw(1, "it is a link" if entry.is_symlink() else "it is no plain file")
    if not entry.name.lower().endswith(".md"):
        raise Flaw(1, "its name does not end in .md")
    with open(entry.path, "rb") as file:
        return parse(file.read(FILE_LIMIT + 1))
