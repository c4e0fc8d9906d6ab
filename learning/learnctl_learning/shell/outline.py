"""A shell line's commands, split roughly and ten times as fast as `commands` parses them.

It is for counting which programs ran, which is done for every command of every session. Nothing
that decides about one particular call should use it.
"""

import re
from functools import lru_cache

_TEXT = re.compile(
    r"""<<-?\s*['"\\]?(\w+)['"]?([^\n]*)(?:.*?\n\s*\1\b|.*)"""
    r"""|"(?:[^"\\]|\\.)*+"|'[^']*+'|\$\([^()]*\)|\\\n|(?<!\S)#[^\n]*""",
    re.DOTALL,
)
_SEPARATOR = re.compile(r"&&|[;|\n()]|(?<![<>])&(?!>)")
_KEYWORDS = frozenset({"if", "then", "elif", "else", "while", "until", "do", "!", "{"})
_NO_PROGRAMS = frozenset({"for", "case", "esac", "fi", "done", "}", "[", "[["})


@lru_cache(maxsize=256)
def outline(line: str) -> tuple[tuple[str, ...], ...]:
    """The words of each command, with `…` for quoted text. Variables in front of one are kept."""
    found = []
    for part in _SEPARATOR.split(_TEXT.sub(_in_place_of, line)):
        words = part.split()
        while words and words[0] in _KEYWORDS:
            del words[0]
        if words and words[0] not in _NO_PROGRAMS:
            found.append(tuple(words))
    return tuple(found)


def _in_place_of(text: re.Match[str]) -> str:
    if text[1]:  # a here-document, after which its line may go on
        return text[2]
    return " " if text[0].startswith(("\\", "#")) else "…"
