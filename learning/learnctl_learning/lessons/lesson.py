"""A lesson: a fact (what is true) or an instinct (one trigger, one action)."""

import re
from typing import Literal

from msgspec import Struct

from learnctl_learning.inert import inert_line
from learnctl_learning.redaction import redact
from learnctl_learning.text import clip, fingerprint

LessonKind = Literal["fact", "instinct"]
Status = Literal[
    "active",  # delivered, if its standing allows
    "pending",  # waits for review, then becomes active or archived
    "superseded",  # replaced by another lesson
    "archived",  # rejected, merged, decayed or promoted elsewhere
]
RETIRED: tuple[Status, ...] = ("superseded", "archived")

LINE_LIMIT = 400
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,127}")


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
    extra: tuple[tuple[str, str], ...] = ()
    """Header lines that learnctl does not use, kept as they are."""
    before: str = ""
    after: str = ""
    """The rest of the file's body, on either side of `text`."""

    @property
    def line(self) -> str:
        """As the agent gets it. Files can be edited and imported, so it is made inert here."""
        return inert_line(clip(self.wording, LINE_LIMIT))

    @property
    def wording(self) -> str:
        """Its trigger and text as one, without any secret that was typed into its file."""
        trigger = self.trigger.rstrip(" .,:、。：")
        return redact(f"{trigger}: {self.text}" if trigger else self.text)

    @property
    def fingerprint(self) -> str:
        return fingerprint("lesson", self.trigger, self.text)


def is_valid_id(text: str) -> bool:
    return bool(_ID.fullmatch(text)) and ".." not in text
