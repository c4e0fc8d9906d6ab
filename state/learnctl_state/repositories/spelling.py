"""Comparing paths as the file system does.

macOS finds a folder by any letter case and either Unicode form, and Claude Code reports a
composed name where the disk may hold a decomposed one. So one folder has many spellings.
"""

import os
import unicodedata
from collections.abc import Callable


def on_disk(path: str) -> str:
    """The one spelling of a path: links resolved, and each name as its folder lists it."""
    done = ""
    for name in filter(None, os.path.realpath(path).split("/")):
        listed = _listed(done, name)
        done = f"{done}/{name}" if listed == name else os.path.realpath(f"{done}/{listed}")
    return done or "/"


def comparing(beside: str) -> Callable[[str], str]:
    """Gives a path or a pattern as that path's volume tells it apart. Neither has to exist."""
    return _folded if _ignores_case(beside) else _composed


def same(path: str, other: str) -> bool:
    if _composed(path) == _composed(other):
        return True
    return _folded(path) == _folded(other) and _ignores_case(path)


def _listed(folder: str, name: str) -> str:
    """`folder` is empty for the root."""
    path = f"{folder}/{name}"
    # Listing is slow, and an ASCII name has no other spelling where its case matters.
    other = name.swapcase()
    if name.isascii() and (other == name or not _is_one(path, f"{folder}/{other}")):
        return name
    try:
        names = os.listdir(f"{folder}/")
    except OSError:
        return name
    alike = (each for each in names if same(f"{folder}/{each}", path))
    return name if name in names else next(alike, name)


def _ignores_case(path: str) -> bool:
    """By the nearest folder that is there and has a letter in its name."""
    while (parent := os.path.dirname(path)) != path:
        name = os.path.basename(path)
        if name.swapcase() != name and os.path.lexists(path):
            return _is_one(path, os.path.join(parent, name.swapcase()))
        path = parent
    return False


def _is_one(path: str, other: str) -> bool:
    try:
        return os.path.samestat(os.lstat(other), os.lstat(path))
    except (OSError, ValueError):
        return False


def _composed(path: str) -> str:
    return unicodedata.normalize("NFC", path)


def _folded(path: str) -> str:
    return _composed(path).casefold()
