"""A lesson, a mistake or a guard as a file in a repository. Its content is outside text."""

import hashlib
import re
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from learnctl_learning import frontmatter
from learnctl_learning.guards import guard as guard_file
from learnctl_learning.guards.guard import Guard
from learnctl_learning.inert import inert_line
from learnctl_learning.lessons.lesson import LINE_LIMIT, Lesson, id_from, name_for
from learnctl_learning.redaction import redact
from learnctl_learning.text import decode

Kind = Literal["fact", "instinct", "mistake", "guard"]
FILE_LIMIT = 8192
_KEYS = ("kind", "trigger", "gist", "failure")
_MERGE_MARK = re.compile(r"(?:<{7}|>{7}|\|{7})(?: |$)|={7}\s*$")


class Flaw(ValueError):
    def __init__(self, line: int, reason: str) -> None:
        super().__init__(reason)
        self.line = line


class SharedItem(Struct, frozen=True, omit_defaults=True):
    """All its text is inert."""

    kind: Kind
    text: str
    trigger: str = ""
    gist: str = ""
    """A lesson's key."""
    failure: str = ""
    """What a mistake's failure is known by, on any machine."""
    guard: Guard | None = None

    @property
    def digest(self) -> str:
        """What an approval refers to. It is the same however the file was saved."""
        return hashlib.sha256(render(self).encode()).hexdigest()[:24]

    @property
    def name(self) -> str:
        """Its file's name. Equal items get the same name, and different ones never do."""
        words = f"guard {self.guard.command}{self.guard.path}" if self.guard else self.text
        return f"{name_for(words) or self.kind}-{self.digest[:6]}"

    @property
    def id(self) -> str:
        """What it goes by while the name of its file is not known."""
        return id_from(self.name)

    @property
    def lesson(self) -> Lesson:
        kind: Literal["fact", "instinct"] = "instinct" if self.kind == "instinct" else "fact"
        return Lesson(self.name, kind, self.text, self.trigger, self.gist)

    @property
    def line(self) -> str:
        """Everything that accepting it lets it say or do."""
        if self.guard:
            return f"{self.guard.level} {self.guard.what}: {self.text}"
        return self.lesson.line


def render(item: SharedItem) -> str:
    if item.guard:
        return guard_file.render(item.guard).replace("---\n", "---\nkind: guard\n", 1)
    fields = {key: getattr(item, key) for key in _KEYS if getattr(item, key)}
    return frontmatter.compose(fields, f"{item.text}\n")


def of_guard(guard: Guard) -> SharedItem:
    plain = replace(guard, message=guard.line, lesson="", lesson_version="")
    return SharedItem("guard", plain.message, guard=plain)


def parse(data: bytes) -> SharedItem:
    """Raises `Flaw`."""
    if len(data) > FILE_LIMIT:
        raise Flaw(1, f"it is over {FILE_LIMIT:,} bytes")
    try:
        text = decode(data)
    except ValueError as error:
        raise Flaw(1, str(error)) from None
    lines = frontmatter.lines(text)
    for number, line in enumerate(lines, 1):
        if _MERGE_MARK.match(line.rstrip()):
            raise Flaw(number, "it has merge markers")
    if redact(text) != text:
        secret = next((n for n, line in enumerate(lines, 1) if redact(line) != line), 1)
        raise Flaw(secret, "it seems to hold a secret")
    try:
        return _item(text.lstrip())
    except ValueError as error:
        raise Flaw(_line_at_fault(lines, str(error)), str(error)) from None


def _item(text: str) -> SharedItem:
    document = frontmatter.split(text)
    if not document.fields:
        raise ValueError("it has no header between two lines of ---, or that is not valid YAML")
    given = {key.lower(): inert_line(document.text(key)) for key in document.fields}
    kinds: tuple[Kind, ...] = get_args(Kind)
    kind = next((each for each in kinds if each == given.get("kind", "").lower()), None)
    if kind is None:
        raise ValueError(f"its kind is not one of {', '.join(kinds)}")
    if kind == "guard":
        return of_guard(guard_file.parse(text))
    if unknown := sorted(given.keys() - set(_KEYS)):
        raise ValueError(f"{unknown[0]} is not one of {', '.join(_KEYS)}")
    trigger, gist, failure = (given.get(key, "") for key in _KEYS[1:])
    item = SharedItem(kind, inert_line(document.body), trigger, gist, failure)
    if not item.text or max(len(item.lesson.wording), len(item.gist)) > LINE_LIMIT:
        raise ValueError(f"it needs a text below its header, of at most {LINE_LIMIT} characters")
    return item


def _line_at_fault(lines: list[str], reason: str) -> int:
    """The number of the line to blame: the named field's, else the text's, else 1."""
    named = reason.removeprefix("its ").partition(" ")[0].replace("-", "_")
    keys = [line.partition(":")[0].strip().lower().replace("-", "_") for line in lines]
    if named in keys:
        return keys.index(named) + 1
    return len(lines) if reason.startswith("it needs a") and "either" not in reason else 1
