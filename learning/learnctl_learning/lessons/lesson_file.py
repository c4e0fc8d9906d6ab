"""A lesson as a file, in the format of ECC's instincts.

The header looks like YAML and is not: each line splits at its first colon.
"""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple, cast, get_args

from learnctl_learning.lessons.lesson import Lesson, LessonKind, Status, is_valid_id
from learnctl_learning.text import clip, decode, fold, one_line

FILE_LIMIT = 256 * 1024
SUFFIXES = (".md", ".markdown", ".yaml", ".yml")

_HEADER = re.compile(r"^[ \t]*---[ \t]*\n(.*?)^[ \t]*---[ \t]*$", re.MULTILINE | re.DOTALL)
_ACTION = re.compile(r"(?:actions?|アクション|行动|操作)\W*", re.IGNORECASE)
_EVIDENCE = re.compile(r"(?:evidence|エビデンス|根拠|証拠|证据)\s*(?:$|[:：(（])", re.IGNORECASE)
_CODE_OR_HEADING = re.compile(
    r"^[ \t]*(```|~~~)[^`\n]*\n(?s:.*?)^[ \t]*\1|^(#{1,6})[^\S\n]+(.*)", re.MULTILINE
)
_PLAIN = re.compile(r"[\w./-]+(?:, [\w./-]+)*", re.ASCII)
_COMMENTED = re.compile(r"""("(?:[^"\\]|\\.)*"|'[^']*'|[^\s"']+)\s+#\s""")
_FLAGS = {"true": True, "yes": True, "false": False, "no": False, "": False}


def parse(data: bytes, kind: LessonKind, name: str) -> Lesson:
    """Read a library file, which is named for its id. Raises ValueError with the reason."""
    text = decode(data).replace("\r\n", "\n").replace("\r", "\n").strip()
    if match := _HEADER.match(text):
        return from_parts({**read_header(match[1]), "id": name}, text[match.end() :], kind)
    if text.startswith("---"):
        raise ValueError("its header has no closing --- line")
    return from_parts({"id": name}, text, kind)


def may_cite(data: bytes) -> bool:
    """A quick look for a header that names other lessons, however it is encoded or escaped."""
    return any(map(data.lower().__contains__, (b"merged", b"superseded_by", b"\0", b"\\")))


def read_header(text: str) -> dict[str, str]:
    pairs = (line.partition(":") for line in text.split("\n"))
    return {
        _unquote(key.strip()).lower(): _unquote(value.strip())
        for key, colon, value in pairs
        if colon
    }


def from_parts(header: Mapping[str, str], body: str, kind: LessonKind) -> Lesson:
    """Raises ValueError with the reason."""
    rest = dict(header)
    name = rest.pop("id", "")
    if not is_valid_id(name):
        raise ValueError(
            f"{clip(name, 60)!r} is no id: use up to 128 letters, digits, dots, hyphens and"
            " underscores, with a letter or digit first and no `..`"
        )
    status = rest.pop("status", "").lower() or "active"
    if status not in get_args(Status):
        raise ValueError(f"status is {status!r}; allowed: {', '.join(get_args(Status))}")
    before, text, after = (
        _split_body(body.strip()) if kind == "instinct" else ("", body.strip(), "")
    )
    confidence = read_confidence(rest.pop("confidence", ""))
    if confidence is None and kind == "instinct":
        confidence = 0.5  # as ECC takes it
    return Lesson(
        id=name,
        kind=kind,
        text=text,
        trigger=rest.pop("trigger", ""),
        key=rest.pop("key", ""),
        status=cast(Status, status),
        stated=_flag("stated", rest.pop("stated", "")),
        approved=_flag("approved", rest.pop("approved", "")),
        one_feature=_flag("one_feature", rest.pop("one_feature", "")),
        expires=_flag("expires", rest.pop("expires", "")),
        confidence=confidence,
        domain=rest.pop("domain", ""),
        source=rest.pop("source", ""),
        created=rest.pop("created", ""),
        merged=tuple(rest.pop("merged", "").replace(",", " ").split()),
        superseded_by=rest.pop("superseded_by", ""),
        differs_from=rest.pop("differs_from", ""),
        extra=tuple(rest.items()),
        before=before,
        after=after,
    )


def render(lesson: Lesson) -> str:
    header = {
        "id": lesson.id,
        "trigger": lesson.trigger,
        "confidence": "" if lesson.confidence is None else f"{lesson.confidence:g}",
        "domain": lesson.domain,
        "source": lesson.source,
        **dict(lesson.extra),
        "key": lesson.key,
        "status": "" if lesson.status == "active" else lesson.status,
        "stated": "true" if lesson.stated else "",
        "approved": "true" if lesson.approved else "",
        "one_feature": "true" if lesson.one_feature else "",
        "expires": "true" if lesson.expires else "",
        "created": lesson.created,
        "merged": ", ".join(lesson.merged),
        "superseded_by": lesson.superseded_by,
        "differs_from": lesson.differs_from,
    }
    lines = "".join(f"{key}: {_quote(value)}\n" for key, value in header.items() if value)
    action = f"## Action\n{lesson.text}" if lesson.kind == "instinct" else lesson.text
    body = "\n\n".join(part for part in (lesson.before, action, lesson.after) if part)
    return f"---\n{lines}---\n\n{body}\n"


def read_confidence(value: str) -> float | None:
    """From `0.7`, `0,7` or `70%`."""
    found = re.fullmatch(r"(\d{0,9}[.,]?\d{1,20}) ?(%?)", fold(value))
    number = float(found[1].replace(",", ".")) / (100 if found[2] else 1) if found else -1
    return number if 0 <= number <= 1 else None


def without_evidence(body: str) -> str:
    kept, position = [], 0
    for section in _sections(body):
        if section.start >= position and _EVIDENCE.match(section.title):
            kept.append(body[position : section.start])
            position = section.end
    return "".join([*kept, body[position:]]).strip()


class _Section(NamedTuple):
    title: str
    start: int
    content: int
    end: int
    """At the next heading of its level or above. Evidence is part of no other section."""


def _sections(body: str) -> list[_Section]:
    """Find the sections by a pattern. The `markdown` module's parser is too heavy here."""
    found: list[_Section] = []
    unclosed: list[tuple[int, int]] = []
    for mark in _CODE_OR_HEADING.finditer(body):
        if mark[2]:
            level, title = len(mark[2]), mark[3].strip("*# \t")
            while unclosed and (unclosed[-1][0] >= level or _EVIDENCE.match(title)):
                index = unclosed.pop()[1]
                found[index] = found[index]._replace(end=mark.start())
            unclosed.append((max(level, 2), len(found)))
            found.append(_Section(title, mark.start(), mark.end(), len(body)))
    return found


def _split_body(body: str) -> tuple[str, str, str]:
    """An instinct's text is its Action section or, failing that, from its title to its evidence."""
    sections = _sections(body)
    if action := next((each for each in sections if _ACTION.fullmatch(each.title)), None):
        before, start, end = action.start, action.content, action.end
    else:
        before = start = sections[0].content if body.startswith("# ") else 0
        evidence = (each.start for each in sections if _EVIDENCE.match(each.title))
        end = next((at for at in evidence if at >= start), len(body))
    return body[:before].strip(), body[start:end].strip(), body[end:].strip()


def _flag(key: str, value: str) -> bool:
    if value.lower() not in _FLAGS:
        raise ValueError(f"{key} is {value!r}; allowed: true, false")
    return _FLAGS[value.lower()]


def _quote(value: str) -> str:
    return value if _PLAIN.fullmatch(value) else json.dumps(one_line(value), ensure_ascii=False)


def _unquote(value: str) -> str:
    """A comment can follow a quoted value or a single word. In other text, `#` is text."""
    if commented := _COMMENTED.match(value):
        value = commented[1]
    if len(value) < 2 or value[0] != value[-1] or value[0] not in "\"'":
        return value
    if value[0] == "'":
        return value[1:-1].replace("''", "'")
    return re.sub(r'\\(["\\])', r"\1", value[1:-1])
