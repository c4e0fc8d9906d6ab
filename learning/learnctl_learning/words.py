"""Recognising words that are to be forgotten, in each form that learnctl may have stored them.

A copy counts whatever its letter case, width and spacing, whether it was escaped for JSON or made
inert, and even if a clip left only its start or its end.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from unicodedata import normalize

from learnctl_learning.inert import inert_line
from learnctl_learning.text import fold

GONE = "(forgotten)"
_PIECE = 12  # a clipped copy shorter than this could be a chance match
_ASCII = bytes(range(128))
_LOWER = bytes(range(256)).lower()
_CLIP = "..."  # an ellipsis, once folded


class Words:
    def __init__(self, texts: Iterable[str] = (), besides: Iterable[str] = ()) -> None:
        """`besides` are longer texts in which the words mean something else, and are no copy."""
        self.texts = [text for text in texts if _plain(text)]
        self._besides = list(besides)

    def __or__(self, other: "Words") -> "Words":
        """The words of both. This is cheap, since thousands may be joined one by one."""
        joined = Words()
        joined.texts, joined._besides = self.texts + other.texts, self._besides + other._besides
        return joined

    @cached_property
    def _spellings(self) -> set[str]:
        return {form for text in self.texts for form in (text, inert_line(text))}

    @cached_property
    def _forms(self) -> set[str]:
        return {_plain(form) for form in self._spellings} - {""}

    @cached_property
    def _ends(self) -> set[tuple[bytes, ...]]:
        """The words of each beginning and end, the longest first, as it is the rarest."""
        ends = (end for form in self._forms for end in (form[:_PIECE], form[-_PIECE:]))
        return {
            tuple(sorted(end.encode(errors="replace").split(), key=len, reverse=True))
            for end in ends
        }

    @cached_property
    def _letters(self) -> set[str]:
        return _letters_of("".join(self._forms).replace(" ", ""))

    @cached_property
    def _longer(self) -> list[str]:
        besides = sorted({*map(_plain, self._besides)} - self._forms, key=len, reverse=True)
        return [text for text in besides if any(form in text for form in self._forms)]

    def within(self, value: str | bytes) -> bool:
        """Whether a value holds a copy. In JSON, the names of fields are not searched."""
        if not self._forms:
            return False
        if not self.may_be_in(value):
            return False
        text = value.decode(errors="replace") if isinstance(value, bytes) else value
        if text.startswith(('{"', '["', "[{", '"')):
            with suppress(ValueError, RecursionError):
                text = "\0".join(_strings(json.loads(text)))
        text = _plain(text)
        for longer in self._longer:
            text = text.replace(longer, "\0")
        if any(form in text for form in self._forms):
            return True
        return _CLIP in text and any(
            _cut_short(form, text) or _cut_short(form[::-1], text[::-1]) for form in self._forms
        )

    def may_be_in(self, value: str | bytes) -> bool:
        """A quick look for how the words begin or end, which any copy has."""
        data = value.encode(errors="replace") if isinstance(value, str) else value
        if b"\\u" in data:
            return bool(self._forms)
        data = self._folded(data)
        for end in self._ends:  # noqa: SIM110 - it runs for every row, and a generator is slow
            if end[0] in data and all(map(data.__contains__, end)):
                return True
        return False

    def _folded(self, data: bytes) -> bytes:
        """Fold the data for a search.

        Full Unicode folding is slow, so it is done only if needed.
        """
        others = "" if data.isascii() else data.translate(None, _ASCII).decode(errors="replace")
        if not others or self._letters.isdisjoint(_letters_of(others)):
            return data.translate(_LOWER, b"\\")
        text = data.decode(errors="replace").replace("\\", "")
        return normalize("NFKC", text).casefold().encode()

    def removed_from(self, text: str) -> str:
        """The text without the words or, if that is not enough, their line or paragraph."""
        for spelling in sorted(self._spellings, key=len, reverse=True):
            pattern = r"\s+".join(map(re.escape, spelling.split()))
            text = re.sub(pattern, GONE, text, flags=re.IGNORECASE) if pattern else text
        for gap in ("\n", "\n\n"):
            text = gap.join(GONE if self.within(part) else part for part in text.split(gap))
        return text

    def anchors(self) -> set[bytes]:
        """For sifting raw JSON in lower case: each copy holds one of these."""
        runs = (re.findall(r"[^\s\"\\]+", text) or [""] for text in self.texts)
        longest = {max(found, key=len) for found in runs}
        return {form.encode().lower() for run in longest for form in (run, fold(run), run.upper())}


def _plain(text: str) -> str:
    return fold(text.replace("\\", ""))


def _letters_of(text: str) -> set[str]:
    return set(normalize("NFKD", normalize("NFKD", "".join(set(text))).casefold()))


def _cut_short(form: str, text: str) -> bool:
    pieces = (piece.rstrip() for piece in text.split(_CLIP)[:-1])
    return any(
        form.startswith(piece[start.start() :])
        for piece in pieces
        if form[:_PIECE] in piece
        for start in re.finditer(re.escape(form[:_PIECE]), piece)
    )


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        yield from (key for key in value if not (key.isascii() and key.isidentifier()))
        yield from _strings([*value.values()])
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)
    elif value is not None:
        yield str(value)
