"""Showing a change to a person, and making it again in a text that has moved on."""

import difflib
from collections.abc import Sequence
from itertools import takewhile
from typing import AnyStr

_Edit = tuple[int, int, list[bytes]]
_LINE_LIMIT = 5000  # the time to compare grows with the square of the length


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


def edits(old: Sequence[AnyStr], new: Sequence[AnyStr]) -> list[tuple[int, int, list[AnyStr]]]:
    """Each range of old lines that changed, with the lines that took its place."""
    # Matching the common start first keeps an append an append when it repeats earlier lines.
    same = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False))))
    # Matching on blank lines too is more exact, and takes seconds in a long file.
    matcher = difflib.SequenceMatcher(None, old[same:], new[same:], autojunk=len(new) > 1000)
    return [
        (same + start, same + end, list(new[same + new_start : same + new_end]))
        for tag, start, end, new_start, new_end in matcher.get_opcodes()
        if tag != "equal"
    ]


def carried(before: bytes, after: bytes, now: bytes) -> bytes | None:
    """`now` with the change from `before` to `after`. None if both touched the same lines."""
    old, new, present = (data.splitlines(keepends=True) for data in (before, after, now))
    if b"\0" in before + after + now or max(map(len, (old, new, present))) > _LINE_LIMIT:
        return None
    since = edits(old, present)
    wanted = [edit for edit in edits(old, new) if edit not in since]
    since = [_clear_of(wanted, old, *edit) for edit in since]
    lines, done = [], 0
    for start, end, added in sorted(since + wanted, key=lambda edit: edit[:2]):
        if start < done:
            return None
        lines += old[done:start] + added
        done = end
    lines += old[done:]
    runs_on = any(not line.endswith((b"\n", b"\r")) for line in lines[:-1])
    return None if runs_on else b"".join(lines)


def _clear_of(
    others: Sequence[_Edit], old: Sequence[bytes], start: int, end: int, added: list[bytes]
) -> _Edit:
    """Move an insertion out of another edit's range, if that gives the same text.

    For example, a new paragraph can be seen as inserted before a blank line or after it.
    """
    for first, last, _ in others:
        if start == end and first < start < last:
            before, behind = list(old[first:start]), list(old[start:last])
            if (before + added)[len(added) :] == before:
                return first, first, (before + added)[: len(added)]
            if (added + behind)[: len(behind)] == behind:
                return last, last, (added + behind)[len(behind) :]
    return start, end, added
