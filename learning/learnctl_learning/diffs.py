"""Showing a change to a person."""

import difflib


def unified(name: str, before: bytes | None, after: bytes | None) -> str:
    """`before` or `after` is None if the file does not exist on that side."""
    if b"\0" in (before or b"") + (after or b""):
        return f"Binary file {name} differs\n" if before != after else ""
    old, new = (
        [line.decode(errors="replace") for line in (data or b"").splitlines(keepends=True)]
        for data in (before, after)
    )
    names = ("/dev/null" if data is None else name for data in (before, after))
    lines = difflib.unified_diff(old, new, next(names), next(names))
    return "".join(line.rstrip("\r\n") + "\n" for line in lines)
