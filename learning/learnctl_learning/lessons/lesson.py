"""A lesson: a fact (what is true) or an instinct (one trigger, one action)."""

import re
import unicodedata
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from learnctl_learning.inert import inert_line, visible
from learnctl_learning.redaction import REDACTED, redact
from learnctl_learning.text import clip, fingerprint, fold, slug

LessonKind = Literal["fact", "instinct"]
Status = Literal[
    "active",  # delivered, if its standing allows
    "pending",  # waits for review, then becomes active or archived
    "superseded",  # replaced by another lesson
    "archived",  # rejected, merged, decayed or promoted elsewhere
]
RETIRED: tuple[Status, ...] = ("superseded", "archived")

LINE_LIMIT = 400
_ID = re.compile(r"[^\W_][\w.-]{0,127}")
_ID_BYTES = 200  # it names a file


class Lesson(Struct, frozen=True, omit_defaults=True):
    id: str
    kind: LessonKind
    text: str
    """The fact, or the instinct's action, in the user's language."""
    trigger: str = ""
    key: str = ""
    """The gist in English, where wordings and languages meet."""
    status: Status = "active"
    stated: bool = False
    """The person said it outright, so it is delivered at once and does not decay."""
    approved: bool = False
    """The person accepted it in review, so it is delivered whatever its confidence."""
    one_feature: bool = False
    """It is about one feature, so it is left to recall until it has been said twice."""
    expires: bool = False
    """It is about the environment, so it lapses unless it is seen again."""
    confidence: float | None = None
    """A starting point from its file. Today's value is computed from the evidence."""
    domain: str = ""
    source: str = ""
    created: str = ""
    merged: tuple[str, ...] = ()
    """Lessons whose evidence counts for this one: an id, or `project/id` from another project."""
    superseded_by: str = ""
    differs_from: str = ""
    """An earlier lesson that it may contradict."""
    extra: tuple[tuple[str, str], ...] = ()
    """Header lines that learnctl does not use, kept as they are."""
    before: str = ""
    after: str = ""
    """The rest of the file's body, on either side of `text`."""

    @property
    def line(self) -> str:
        """The lesson as the agent gets it. It is made inert here, as files can be edited."""
        return inert_line(clip(self.wording, LINE_LIMIT))

    @property
    def wording(self) -> str:
        """Its trigger and text as one, without any secret that was typed into its file."""
        trigger = self.trigger.rstrip(" .,:、。：")
        return redact(f"{trigger}: {self.text}" if trigger else self.text)

    def without_secrets(self) -> "Lesson":
        texts = ("text", "trigger", "key", "domain", "source", "before", "after")
        extra = tuple((key, _value_of(key, value)) for key, value in self.extra)
        return replace(self, extra=extra, **{name: redact(getattr(self, name)) for name in texts})

    @property
    def fingerprint(self) -> str:
        return fingerprint("lesson", self.trigger, self.text)


def _value_of(key: str, value: str) -> str:
    line = f"{key}: {value}"
    return value if redact(line) == line else REDACTED


def is_valid_id(text: str) -> bool:
    return bool(_ID.fullmatch(text)) and ".." not in text and len(text.encode()) <= _ID_BYTES


def name_for(text: str) -> str:
    """An id that a person can tell the lesson by, in the script of its text. It may be empty."""
    if text.isascii():
        return slug(text, 40)
    return "-".join(re.findall(r"[^\W_]+", fold(text)))[:24].strip("-")


def id_from(name: str) -> str:
    """A valid id for a file's name, or for its path below its folder."""
    name = unicodedata.normalize("NFC", name)
    plain = name if is_valid_id(name) else re.sub(r"[\W_]+", "-", name).strip("-")
    return plain if is_valid_id(plain) else f"lesson-{fingerprint(ascii(name))[:8]}"


def cleaned(text: str) -> str:
    """One inert, redacted line. Invisible characters go first, as they can hide a secret."""
    return inert_line(redact(visible(text)))
