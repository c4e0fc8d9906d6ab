"""What of an instinct may come in from someone else, and what may go out to them."""

import re
from collections.abc import Callable, Mapping

from msgspec.structs import replace

from learnctl_learning.inert import inert, visible
from learnctl_learning.lessons import lesson_file
from learnctl_learning.lessons.lesson import Lesson, cleaned
from learnctl_learning.redaction import redact
from learnctl_learning.text import clip, count

INSTINCT_LIMIT = 32 * 1024

# The rest would let a file claim the person's own trust, or another lesson's evidence.
_ADMITTED = ("id", "trigger", "confidence", "domain", "source", "source_repo", "key", "status")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def admitted(header: Mapping[str, str], body: str, today: str) -> Lesson:
    """An imported instinct, inert and without secrets. Raises ValueError with the reason."""
    if len(body) + sum(map(len, header.values())) > INSTINCT_LIMIT:
        raise ValueError(f"it is over the limit of {INSTINCT_LIMIT:,} characters for one instinct")
    if not header.get("id"):
        raise ValueError("it has no `id:`")
    fields = {key: header[key] for key in _ADMITTED if key in header}
    if fields.get("status", "").lower() not in ("pending", "superseded", "archived"):
        fields.pop("status", "")  # other tools have other states
    lesson = lesson_file.from_parts(fields, _safe(body), "instinct")
    if redact(lesson.id) != lesson.id:
        raise ValueError("its id looks like a secret")
    created = _DAY.match(header.get("created", ""))
    lesson = _with_labels(lesson, cleaned)
    return replace(
        lesson,
        text=lesson.text or cleaned(header.get("action", "")),
        domain=lesson.domain or "general",
        source=lesson.source or "import",
        created=created[0] if created else today,
    )


def caveat(header: Mapping[str, str], lesson: Lesson) -> str:
    """What the person should know of how it was read."""
    given = header.get("confidence", "")
    if given and lesson_file.read_confidence(given) is None:
        return f"its confidence, {clip(given, 20)}, is no number from 0 to 1, and counts as 0.5"
    return "" if lesson.text else "it has no action, so it is not delivered"


def exported(
    lesson: Lesson, confidence: float, sightings: int, scope: Mapping[str, str], home: str
) -> str:
    """Its block in an export. Evidence is only counted, since it quotes the person."""

    def public(text: str) -> str:
        text = re.sub(rf"{re.escape(home)}(?![\w-])", "~", text) if len(home) > 1 else text
        return _safe(text)

    kept = [(key, value) for key, value in lesson.extra if key == "source_repo"]
    seen = f"## Evidence\n- Seen in {count(sightings, 'session')}" if sightings else ""
    after = public(lesson_file.without_evidence(lesson.after))
    shared = Lesson(
        id=lesson.id,
        kind="instinct",
        text=public(lesson.text),
        trigger=lesson.trigger,
        key=lesson.key,
        confidence=confidence,
        domain=lesson.domain or "general",
        source=lesson.source,
        extra=(*scope.items(), *kept),
        before=public(lesson_file.without_evidence(lesson.before)),
        after="\n\n".join(filter(None, [after, seen])),
    )
    return lesson_file.render(_with_labels(shared, lambda text: cleaned(public(text))))


def _safe(text: str) -> str:
    return inert(redact(visible(text)))


def _with_labels(lesson: Lesson, clean: Callable[[str], str]) -> Lesson:
    return replace(
        lesson,
        trigger=clean(lesson.trigger),
        key=clean(lesson.key),
        domain=clean(lesson.domain),
        source=clean(lesson.source),
        extra=tuple((key, clean(value)) for key, value in lesson.extra),
    )
