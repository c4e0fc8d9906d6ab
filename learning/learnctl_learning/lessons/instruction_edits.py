"""Adding to an instruction file, and replacing lines of it. Every other byte stays."""

import re

from learnctl_learning import frontmatter, markdown
from learnctl_learning.inert import inert
from learnctl_learning.skills.authoring import append
from learnctl_learning.text import fold

HEADING = "Lessons learned"
JAPANESE_HEADING = "学んだこと"

_KANA = re.compile("[ぁ-ヿ]")


def item(words: str, marker: str = "- ") -> str:
    """One list item, however many lines or headings the words have."""
    first, *rest = inert(words).strip().split("\n")
    indent = " " * len(marker.expandtabs(4))
    lines = [marker + _bare(first), *(indent + line if line else "" for line in rest)]
    return inert("\n".join(lines)) + "\n"


def says(text: str, words: str) -> bool:
    """Whether these very words are already a line, or lines, of the text."""
    return bool(_places(frontmatter.lines(text), item(words)))


def add(text: str, words: str, section: str = "") -> str:
    """Add an item at the end of the named section, or else of the section for lessons."""
    if says(text, words):
        return text
    by_title = {fold(each.title): each for each in markdown.sections(text) if each.level}
    wanted = map(fold, (section.lstrip("# "), HEADING, JAPANESE_HEADING))
    found = next((by_title[title] for title in wanted if title and title in by_title), None)
    if found is None:
        heading = JAPANESE_HEADING if _KANA.search(words) else HEADING
        return append(text, f"## {heading}\n\n{item(words)}")
    lines, end = frontmatter.lines(text), frontmatter.newline(text)
    last = max(number for number in range(found.start, found.end) if lines[number].strip())
    before = "".join(lines[: last + 1]).rstrip("\r\n") + end
    gap = "" if markdown.LIST_MARKER.match(lines[last]) or lines[last].startswith("  ") else end
    return before + gap + item(words).replace("\n", end) + "".join(lines[last + 1 :])


def replace(text: str, old: str, words: str) -> str | None:
    """Replace the lines `old` by `words`, or remove them if `words` is empty.

    None unless `old` is whole lines that occur exactly once.
    """
    bom = "\ufeff" if text.startswith("\ufeff") else ""
    lines = frontmatter.lines(text.removeprefix(bom))
    if len(places := _places(lines, old)) != 1:
        return None
    (place,) = places
    marker = markdown.LIST_MARKER.match(lines[place.start])
    new = item(words, marker[0] if marker else "") if words.strip() else ""
    lines[place] = [new.replace("\n", frontmatter.newline(text))]
    return bom + "".join(lines)


def with_line(text: str, old: str, new: str) -> str | None:
    """Replace the line `old` by `new`, verbatim. None unless `old` occurs exactly once."""
    bom = "\ufeff" if text.startswith("\ufeff") else ""
    lines = frontmatter.lines(text.removeprefix(bom))
    places = [number for number, line in enumerate(lines) if line.rstrip("\r\n") == old]
    if len(places) != 1:
        return None
    (at,) = places
    lines[at] = new and new.replace("\n", frontmatter.newline(text)) + lines[at][len(old) :]
    if not new and at + 1 < len(lines) and not "".join(lines[max(at - 1, 0) : at + 2]).strip():
        lines[at + 1] = ""
    return bom + "".join(lines)


def cut(text: str, heading: str) -> tuple[str, str] | None:
    """Take out a section with its subsections, and return the rest and that section.

    None unless exactly one section has this heading.
    """
    found = markdown.sections(text)
    wanted = fold(heading.lstrip("# "))
    places = [at for at, each in enumerate(found) if each.level and fold(each.title) == wanted]
    if len(places) != 1:
        return None
    (start,) = places
    later = (at for at in range(start + 1, len(found)) if found[at].level <= found[start].level)
    end, texts = next(later, len(found)), [each.text for each in found]
    section = "".join(texts[start:end])
    bom = "\ufeff" if section.startswith("\ufeff") else ""
    rest = bom + "".join(texts[:start] + texts[end:])
    return rest, section.removeprefix(bom).rstrip("\r\n") + frontmatter.newline(text)


def _places(lines: list[str], wanted: str) -> list[slice]:
    have = [fold(_bare(line)) for line in lines]
    want = [fold(_bare(line)) for line in frontmatter.lines(wanted.strip())]
    spans = (slice(start, start + len(want)) for start in range(len(have)))
    return [span for span in spans if want and have[span] == want]


def _bare(line: str) -> str:
    marker = markdown.LIST_MARKER.match(line)
    return line[marker.end() :] if marker else line
