"""Matching and ranking for `search`. A query is only ever text.

A text matches if it holds the whole query or half of its terms. Rare terms count for more, and
a long text for less, since it holds more terms by chance.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from unicodedata import normalize

from learnctl_learning.text import fold, one_line, terms

QUERY_LIMIT = 2000
_TERM_LIMIT = 24
_SNIPPET = 240
_QUESTION = frozenset({"how", "what", "why", "where", "did", "was", "were", "last", "time"})
_ASKED_FOR = frozenset({"fix", "fixed", "solve", "solved"})  # as in "how did we fix …"
_SHORT = 400
_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
_HALF_WIDTH = {ord(normalize("NFKC", chr(code))): code for code in range(0xFF66, 0xFFA0)}


class Query:
    def __init__(self, text: str) -> None:
        self.phrase = fold(text)
        found = terms(text)
        framing = _QUESTION | _ASKED_FOR if "how" in found else _QUESTION
        ordered = sorted(found - framing or found, key=lambda term: (-len(term), term))
        self.terms = ordered[:_TERM_LIMIT] or [self.phrase]
        self.spellings = [list(_spellings(term)) for term in self.terms]
        """Of each term, for SQLite to sift by."""
        self._patterns = {term: _pattern(term) for term in self.terms}
        self._seen: Counter[str] = Counter()

    def match(self, text: str) -> frozenset[str]:
        """The terms that a text holds, with "" for the whole query; none unless it matches."""
        text = fold(text)
        found = {t for t, pattern in self._patterns.items() if t in text and pattern.search(text)}
        self._seen.update(found)
        if self.phrase in text and (found or len(self.phrase) > 3):
            return frozenset({"", *found})
        return frozenset(found if 2 * len(found) >= len(self.terms) else ())

    def saw(self, counts: Sequence[int]) -> None:
        """How many further texts have each term."""
        self._seen.update(dict(zip(self.terms, counts, strict=True)))

    def score(self, found: frozenset[str], length: int) -> float:
        """From 0 to 1.5. Call it once every text has been through `match`."""
        total = self._seen.total() + 1
        rarity = {term: math.log(1 + total / (1 + self._seen[term])) for term in self.terms}
        share = sum(rarity.get(term, 0) for term in found) / sum(rarity.values())
        for_whole_phrase = 0.5 if "" in found else 0
        return share / (1 + 0.2 * math.log(max(1, length / _SHORT))) + for_whole_phrase

    def snippet(self, text: str) -> str:
        """One line from around the best match."""
        text = one_line(text)
        places = (
            re.search(re.escape(wanted), text, re.IGNORECASE)
            for wanted in (self.phrase, *self.terms)
        )
        at = next((place.start() for place in places if place), 0)
        start = max(0, min(at - _SNIPPET // 4, len(text) - _SNIPPET))
        end = start + _SNIPPET
        opening, closing = "…" if start > 0 else "", "…" if end < len(text) else ""
        return opening + text[start:end] + closing


def _spellings(term: str) -> set[str]:
    """How a term may stand in a text that is not folded, apart from the letter case of ASCII."""
    cases = {term, term.upper(), term.title()}
    others = {
        *(case.translate(_FULL_WIDTH) for case in cases if case.isascii()),
        normalize("NFD", term),
        normalize("NFD", term).translate(_HALF_WIDTH),
    }
    return {term} | others | {case for case in cases if not case.isascii()}


def _pattern(term: str) -> re.Pattern[str]:
    """A Latin term starts a word. A very short one is a whole word: `uv` is not in `uvicorn`."""
    if not (term.isascii() and term.isalnum()):
        return re.compile(re.escape(term))
    return re.compile(f"(?<![a-z0-9]){term}{'(?![a-z])' if len(term) <= 2 else ''}")
