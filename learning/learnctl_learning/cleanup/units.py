"""A text as units: the pieces that a clean-up may merge or move, and must account for.

Rules that this module keeps:

- Splitting loses nothing. The head, then each unit with its gap, is the text.
- A unit knows what it stands under: a heading, or a lead-in such as "Never do these:".
- A unit that holds a secret is shown without it, and is locked, so no edit can lose the secret.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from learnctl_learning import frontmatter, markdown
from learnctl_learning.cleanup import dates, marks
from learnctl_learning.redaction import REDACTED, redact
from learnctl_learning.text import clip, fingerprint, one_line

Kind = Literal[
    "heading",
    "item",  # of a list, with all that is nested in it
    "paragraph",
    "block",  # fenced code, a table or a quotation: never reworded
    "fixed",  # a comment, HTML, a rule, indented code or a link's definition: never shown
    "record",  # a lesson, draft or skill: it has a file of its own, and cannot move
]

_KINDS: dict[str, Kind] = {
    "heading": "heading",
    "list_item": "item",
    "paragraph": "paragraph",
    "fence": "block",
    "table": "block",
    "blockquote": "block",
}
_MARKERS = {
    "item": re.compile(r" *(?:[-*+]|\d+[.)])(?:[ \t]+|$)"),
    "heading": re.compile(r" *#+(?:[ \t]+|$)"),
}
_LEADS_IN = re.compile(r"[:：][*_]*\Z|\A\*\*[^*\n]+(?<![.!。])\*\*\Z")
_SENTENCE = re.compile(r"[.!?。！？][*_)）」\"']*\Z")
_ANNOUNCES = re.compile(r"(?i)\A[#＃【■□●◆◇▼▶]|as follows|the following|below\.|以下の|次の|下記")
_TAG = re.compile(r"</?[\w-]+>")
_OPENS = re.compile(r"(?i)<!--.*(?<![a-z])(?:begin|start)(?![a-z])")
_CLOSES = re.compile(r"(?i)<!--.*(?<![a-z])(?:end|stop)(?![a-z])")


@dataclass(eq=False)
class Document:
    name: str
    about: str = ""
    """What the model is told of it."""
    scope: str = ""
    """Who reads it, and when. An edit that crosses scopes changes that, so it waits for review."""
    path: str = ""
    """Its file, or the folder of its records."""
    project: str = ""
    """The one whose records it holds."""
    closed: bool = False
    """It is read by itself, as a skill is, so no edit can reach across to another document."""
    unit_limit: int | None = None
    """The characters of a unit that reach the agent."""
    head: str = ""
    """The BOM, frontmatter and blank lines before the first unit."""
    newline: str = "\n"
    terminated: bool = True
    """False if the last line has no ending. The last unit is given one all the same."""
    units: list["Unit"] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        return self.holding("".join(unit.text + unit.gap for unit in self.units))

    def holding(self, body: str) -> str:
        return self.head + (body if self.terminated else re.sub(r"\r?\n\Z", "", body))

    def add_record(self, name: str, text: str, gist: str = "", note: str = "") -> "Unit":
        unit = Unit(self, "record", text, name=name, gist=gist, note=note)
        unit.redacted = hidden if (hidden := redact(text)) != text else ""
        self.units.append(unit)
        return unit


@dataclass(eq=False, repr=False)
class Unit:
    document: Document
    kind: Kind
    text: str
    gap: str = ""
    """The blank lines after it."""
    level: int = 0
    parent: "Unit | None" = None
    divider: "Unit | None" = None
    """The last unit before it in its section that `divides` that."""
    redacted: str = ""
    generated: bool = False
    """It lies between two marker comments, where some other tool writes."""
    name: str = ""
    gist: str = ""
    note: str = ""
    """These three are a record's id, its English key, and what else the model should know."""

    @cached_property
    def marker(self) -> str:
        """The bullet, number or hashes that it starts with."""
        found = _MARKERS[self.kind].match(self.text) if self.kind in _MARKERS else None
        return found[0] if found else ""

    @cached_property
    def body(self) -> str:
        """Without its marker, the indentation that goes with that, and trailing spaces."""
        indent = re.compile(rf"^ {{0,{len(self.marker)}}}")
        lines = frontmatter.lines(self.text[len(self.marker) :])
        if self.kind == "heading" and not self.marker:
            lines.pop()  # the underline
        return "\n".join(indent.sub("", line).rstrip() for line in lines).strip()

    @property
    def shown(self) -> str:
        return self.redacted or self.body

    @property
    def label(self) -> str:
        return self.name or f'"{clip(one_line(self.shown), 70)}"'

    @property
    def locked(self) -> bool:
        return self.kind == "fixed" or self.generated or bool(self.redacted)

    @property
    def numbered(self) -> bool:
        return self.kind == "item" and self.marker.strip()[0].isdigit()

    @property
    def leads_in(self) -> bool:
        return self.kind in ("paragraph", "item") and bool(_LEADS_IN.search(self.body))

    @property
    def caption(self) -> str:
        """Its line that may do a heading's job without being one, such as "Backend" or 【本番】."""
        first, last = self.shown.partition("\n")[0], self.shown.rpartition("\n")[2]
        if self.kind == "fixed":
            return first if _TAG.fullmatch(first) else ""
        if self.kind == "paragraph" and _ANNOUNCES.search(first):
            return first
        # Markdown takes a line that follows an item with no blank between for part of that item.
        lazy = first != last and not frontmatter.lines(self.text)[-1][0].isspace()
        plain = self.kind == "paragraph" or (self.kind == "item" and lazy)
        return last if self.leads_in or (plain and not _SENTENCE.search(last)) else ""

    @property
    def divides(self) -> bool:
        return self.kind == "fixed" or bool(self.caption)

    @property
    def captioned(self) -> str:
        """The caption that it stands under, unless that is its parent."""
        return self.divider.caption if self.divider and self.divider is not self.parent else ""

    @property
    def above(self) -> list["Unit"]:
        """What it stands under, the outermost first."""
        return [*self.parent.above, self.parent] if self.parent else []

    @property
    def day(self) -> str:
        """In a journal, the day that it is about: from its caption, headings or file's name."""
        places = [self.document.name, *(unit.body for unit in (*self.above, self) if unit.level)]
        places.append(self.divider.caption if self.divider else "")
        return next((day for place in reversed(places) for day in dates.days(place)), "")

    @property
    def forbids(self) -> bool:
        """Whether, as a heading or lead-in, it makes prohibitions of what stands under it."""
        inherited = self.kind != "heading" and self.parent is not None and self.parent.forbids
        return inherited or marks.is_negative(self.body)

    @property
    def forbidden(self) -> bool:
        return self.parent is not None and self.parent.forbids

    @cached_property
    def key(self) -> str:
        """Changes with its words and its place, and not with its bullet or line endings."""
        under = self.parent.body if self.parent else ""
        return fingerprint(self.document.name, self.name, under, self.body)


def split(text: str, like: Document) -> Document:
    """`like` gives the name, purpose and place."""
    parts, newline = frontmatter.split(text), frontmatter.newline(text)
    terminated = not parts.body.strip() or parts.body.endswith(("\n", "\r"))
    document = replace(like, head=parts.head, newline=newline, terminated=terminated, units=[])
    for kind, level, lines in _pieces(parts.body + ("" if terminated else newline)):
        last = max((number for number, line in enumerate(lines, 1) if line.strip()), default=0)
        if last:
            document.units.append(Unit(document, kind, "".join(lines[:last]), level=level))
        if document.units:
            document.units[-1].gap += "".join(lines[last:])
        else:
            document.head += "".join(lines)
    _nest(document.units)
    _lock(document.units, text)
    return document


def _pieces(body: str) -> Iterator[tuple[Kind, int, list[str]]]:
    lines, at = frontmatter.lines(body), 0
    for block in markdown.blocks(body):
        yield "fixed", 0, lines[at : block.start]
        yield _KINDS.get(block.type, "fixed"), block.level, lines[block.start : block.end]
        at = block.end
    yield "fixed", 0, lines[at:]


def _nest(units: list[Unit]) -> None:
    headings: list[Unit] = []
    previous = None
    for unit in units:
        while unit.level and headings and headings[-1].level >= unit.level:
            headings.pop()
        unit.parent = headings[-1] if headings else None
        if unit.level:
            headings.append(unit)
        elif previous and previous.leads_in and unit.kind not in (previous.kind, "paragraph"):
            unit.parent = previous
        elif previous and unit.kind == "item":
            listed = next((u for u in (previous, previous.parent) if u and u.kind == "item"), unit)
            unit.parent = listed.parent
        if previous and not unit.level:
            unit.divider = previous if previous.divides else previous.divider
        previous = unit


def _lock(units: list[Unit], text: str) -> None:
    # Some secrets are known only by what comes before them, so the whole text is asked too.
    clean = redact(text)
    opened = None
    for number, unit in enumerate(units):
        if (alone := redact(unit.body)) != unit.body:
            unit.redacted = alone
        elif clean != text and unit.text.strip() not in clean:
            unit.redacted = REDACTED
        if unit.kind == "fixed" and opened is not None and _CLOSES.search(unit.text):
            for inside in units[opened:number]:
                inside.generated = True
            opened = None
        elif unit.kind == "fixed" and opened is None and _OPENS.search(unit.text):
            opened = number
