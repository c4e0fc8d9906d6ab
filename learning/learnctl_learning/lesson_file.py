"""A lesson as a file, in the format of ECC's instincts.

The header looks like YAML and is not: each line splits at its first colon.
"""

import json
import re
from collections.abc import Mapping
from typing import cast, get_args

from learnctl_learning.lessons import Lesson, LessonKind, Status, is_valid_id
from learnctl_learning.text import one_line

FILE_LIMIT = 256 * 1024

_HEADER = re.compile(r"^[ \t]*---[ \t]*\n(.*?)^[ \t]*---[ \t]*$", re.MULTILINE | re.DOTALL)
_ACTION = re.compile(r"^(#{1,6})[ \t]*action[ \t]*:?[ \t]*$\n?", re.MULTILINE | re.IGNORECASE)
_HEADING = re.compile(r"^#{1,2} ", re.MULTILINE)
_PLAIN = re.compile(r"[\w./-]+(?:, [\w./-]+)*", re.ASCII)
_FLAGS = {"true": True, "yes": True, "false": False, "no": False, "": False}


def parse(data: bytes, kind: LessonKind, name: str) -> Lesson:
    """Read a library file, which is named for its id. Raises ValueError with the reason."""
    try:
        text = data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n").strip()
    except UnicodeDecodeError:
        raise ValueError("it is not saved as UTF-8") from None
    if match := _HEADER.match(text):
        return from_parts({**read_header(match[1]), "id": name}, text[match.end() :], kind)
    if text.startswith("---"):
        raise ValueError("its header has no closing --- line")
    return from_parts({"id": name}, text, kind)


def read_header(text: str) -> dict[str, str]:
    pairs = (line.partition(":") for line in text.split("\n"))
    return {key.strip().lower(): _unquote(value.strip()) for key, colon, value in pairs if colon}


def from_parts(header: Mapping[str, str], body: str, kind: LessonKind) -> Lesson:
    """Raises ValueError with the reason."""
    rest = dict(header)
    name = rest.pop("id", "")
    if not is_valid_id(name):
        raise ValueError(
            f"{name!r} is no id: use up to 128 letters, digits, dots, hyphens and underscores"
        )
    status = rest.pop("status", "").lower() or "active"
    if status not in get_args(Status):
        raise ValueError(f"status is {status!r}; allowed: {', '.join(get_args(Status))}")
    before, text, after = _split_body(body.strip(), kind)
    return Lesson(
        id=name,
        kind=kind,
        text=text,
        trigger=rest.pop("trigger", ""),
        key=rest.pop("key", ""),
        status=cast(Status, status),
        stated=_flag("stated", rest.pop("stated", "")),
        expires=_flag("expires", rest.pop("expires", "")),
        confidence=_confidence(rest.pop("confidence", ""), kind),
        domain=rest.pop("domain", ""),
        source=rest.pop("source", ""),
        created=rest.pop("created", ""),
        merged=tuple(rest.pop("merged", "").replace(",", " ").split()),
        superseded_by=rest.pop("superseded_by", ""),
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
        "expires": "true" if lesson.expires else "",
        "created": lesson.created,
        "merged": ", ".join(lesson.merged),
        "superseded_by": lesson.superseded_by,
    }
    lines = "".join(f"{key}: {_quote(value)}\n" for key, value in header.items() if value)
    action = f"## Action\n{lesson.text}" if lesson.kind == "instinct" else lesson.text
    body = "\n\n".join(part for part in (lesson.before, action, lesson.after) if part)
    return f"---\n{lines}---\n\n{body}\n"


def _split_body(body: str, kind: LessonKind) -> tuple[str, str, str]:
    """An instinct's text is its Action section. A fact's, or failing that, is all of the body."""
    action = _ACTION.search(body) if kind == "instinct" else None
    if action is None:
        return "", body, ""
    end = next(
        (
            heading.start()
            for heading in _HEADING.finditer(body, action.end())
            if body.count("```", action.end(), heading.start()) % 2 == 0
        ),
        len(body),
    )
    return body[: action.start()].strip(), body[action.end() : end].strip(), body[end:]


def _flag(key: str, value: str) -> bool:
    if value.lower() not in _FLAGS:
        raise ValueError(f"{key} is {value!r}; allowed: true, false")
    return _FLAGS[value.lower()]


def _confidence(value: str, kind: LessonKind) -> float | None:
    try:
        if 0 <= float(value) <= 1:
            return float(value)
    except ValueError:
        pass
    return 0.5 if kind == "instinct" else None  # what ECC takes an unreadable one for


def _quote(value: str) -> str:
    return value if _PLAIN.fullmatch(value) else json.dumps(one_line(value), ensure_ascii=False)


def _unquote(value: str) -> str:
    if len(value) < 2 or value[0] != value[-1] or value[0] not in "\"'":
        return value
    if value[0] == "'":
        return value[1:-1].replace("''", "'")
    return re.sub(r'\\(["\\])', r"\1", value[1:-1])
