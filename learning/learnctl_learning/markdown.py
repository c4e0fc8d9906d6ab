"""The headings, sections and blocks of a Markdown file.

Line numbers start at 0, index `frontmatter.lines(text)` and count the frontmatter.
A `#` in code, in a quotation or in a list item opens no section.
"""

import re
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from learnctl_learning.frontmatter import lines, split

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


LIST_MARKER = re.compile(r"[ \t]*(?:[-*+]|\d+[.)])[ \t]+")


@dataclass(frozen=True)
class Section:
    """A heading and what follows it, up to the next heading of any level."""

    level: int
    """1 to 6, or 0 for what comes before the first heading."""
    title: str
    start: int
    content: int
    """The first line after the heading."""
    end: int
    """The first line after the section."""
    text: str


class Block(NamedTuple):
    type: str
    """As markdown-it names it: `heading`, `paragraph`, `list_item`, `fence`, `table` and so on."""
    start: int
    end: int
    level: int
    """A heading's, else 0."""


def blocks(body: str) -> list[Block]:
    """The outermost blocks of a text without frontmatter. A list is given as its items."""
    return [
        Block(kind, token.map[0], token.map[1], int(token.tag[1]) if kind == "heading" else 0)
        for token in _parser().parse(body)
        if token.map
        and (kind := token.type.removesuffix("_open")) not in ("bullet_list", "ordered_list")
        and token.level == (kind == "list_item")
    ]


def sections(text: str) -> list[Section]:
    """Every section in order. Their texts add up to the file."""
    document, parts = split(text), lines(text)
    offset = len(parts) - len(lines(document.body))
    tokens = _parser().parse(document.body)
    found = [
        (int(token.tag[1]), tokens[i + 1].content, token.map[0] + offset, token.map[1] + offset)
        for i, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0 and token.map
    ]
    if parts and (not found or found[0][2] > 0):
        found.insert(0, (0, "", 0, 0))
    ends = [start for _, _, start, _ in found[1:]] + [len(parts)]
    return [
        Section(level, title, start, content, end, "".join(parts[start:end]))
        for (level, title, start, content), end in zip(found, ends, strict=False)
    ]


def headings(text: str) -> list[str]:
    """The titles, in order."""
    return [section.title for section in sections(text) if section.level]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable("inline")
