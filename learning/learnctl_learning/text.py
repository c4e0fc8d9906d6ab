"""Small text measures that work the same on English, Japanese and Chinese."""

import hashlib
import re
import unicodedata
from collections.abc import Set
from contextlib import suppress


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


NEGATIONS = r"not|no|never|cannot|[a-z]+n['’]t|dont|avoid|instead of|rather than"
"""The English words that rule something out, as alternatives for a regular expression."""
_CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"
_TERM = re.compile(rf"([{_CJK}]+)|[^\W_{_CJK}]+")
_HIRAGANA = re.compile("[\u3040-\u309f]+")
_FILLER = word_set(
    "a an and are as at be but by can do does for from has have here i if in into is it its me my "
    "of on or our please should so that the their then there these this to us we when which will "
    "with you your"
)


def decode(data: bytes) -> str:
    """A file that a person wrote, without its BOM. Raises ValueError with the reason.

    UTF-16 with no BOM is valid UTF-8, full of NULs.
    """
    with suppress(UnicodeDecodeError):
        if b"\0" not in data:
            return data.decode("utf-8-sig")
    raise ValueError("it is not saved as UTF-8")


def clip(text: str, limit: int) -> str:
    """At most `limit` characters, ending in an ellipsis if any were cut."""
    return text if len(text) <= limit else text[: limit - 1] + "…"


def clip_middle(text: str, limit: int) -> str:
    """Keep both ends, for text such as errors and reports that ends with its conclusion."""
    if len(text) <= limit:
        return text
    half = (limit - 3) // 2
    return f"{text[:half]} … {text[-half:]}"


def one_line(text: str) -> str:
    return " ".join(text.split())


def fold(text: str) -> str:
    """The text without differences of width, case and spacing."""
    return one_line(unicodedata.normalize("NFKC", text).casefold())


def terms(text: str) -> set[str]:
    """Content words, and character pairs for scripts that have no spaces."""
    found: set[str] = set()
    for match in _TERM.finditer(fold(text)):
        run = match[0]
        if match[1]:
            pairs = (run[i : i + 2] for i in range(max(1, len(run) - 1)))
            found.update(pair for pair in pairs if not _HIRAGANA.fullmatch(pair))
        elif run not in _FILLER:
            found.add(run)
    return found


def overlap(left: Set[str], right: Set[str]) -> float:
    """How alike two sets of terms are, from 0 to 1.

    Good for shortlists only: "uv, not pip" and "pip, not uv" score 1.
    """
    return len(left & right) / (len(left) * len(right)) ** 0.5 if left and right else 0.0


def slug(text: str, limit: int = 48) -> str:
    """Lower-case letters, digits and single hyphens; empty if the text has no Latin ones."""
    whole = "-".join(re.findall("[a-z0-9]+", fold(text)))
    return whole if len(whole) <= limit else whole[: limit + 1].rsplit("-", 1)[0][:limit]


def fingerprint(*parts: str) -> str:
    """Names a text without keeping it, so that what was ruled out can be recognised."""
    return hashlib.sha256("\0".join(map(fold, parts)).encode()).hexdigest()[:24]


def utf16_length(text: str) -> int:
    """The length as Claude Code counts it for its caps."""
    return len(text.encode("utf-16-le")) // 2


def count(number: int, noun: str, plural: str = "") -> str:
    """`1 lesson`, `2 lessons`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
