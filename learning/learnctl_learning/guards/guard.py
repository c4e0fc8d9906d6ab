"""A guard, and its file: what it matches in the header, and its message below."""

from collections.abc import Callable
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from learnctl_learning import frontmatter
from learnctl_learning.guards import commands, paths
from learnctl_learning.inert import inert_line
from learnctl_learning.lessons.lesson import name_for
from learnctl_learning.redaction import redact
from learnctl_learning.text import fingerprint, slug

Level = Literal[
    "remind",  # denies the first such call in a session
    "ask",  # leaves it to the person
    "block",  # always denies
]
LEVELS: tuple[Level, ...] = get_args(Level)
"""The strictest last."""

MESSAGE_LIMIT = 500
FILE_LIMIT = 8192
_KEYS = ("command", "path", "unless_after", "level", "lesson", "lesson_version")


class Guard(Struct, frozen=True, omit_defaults=True):
    message: str
    command: str = ""
    path: str = ""
    unless_after: str = ""
    """It lets the call through if this command has worked since the last edit."""
    level: Level = "remind"
    lesson: str = ""
    lesson_version: str = ""
    """The lesson that it was made from, and the fingerprint of its words then."""

    @property
    def name(self) -> str:
        """Guards for the same calls have one, so that a new one replaces the old."""
        matched = f"{self.command}{self.path}"
        plain = slug(matched, 40) == matched.replace(" ", "-") and self.command
        suffix = "" if plain and not self.unless_after else f"-{self.fingerprint[:4]}"
        return f"guard-{name_for(matched) or 'path'}{suffix}"

    @property
    def fingerprint(self) -> str:
        exact = (each.encode().hex() for each in (self.command, self.path, self.unless_after))
        return fingerprint("guard", *exact)

    @property
    def line(self) -> str:
        """The message as the agent gets it."""
        return inert_line(redact(self.message))

    @property
    def what(self) -> str:
        matched = f"`{self.command}`" if self.command else f"writing to `{self.path}`"
        unless = f" unless `{self.unless_after}` has worked since the last edit"
        return inert_line(matched + unless * bool(self.unless_after))


def made(message: str, command: str, path: str, unless_after: str, level: str) -> Guard:
    """From what a person or a model gave. Raises ValueError with the reason."""
    known = next((each for each in LEVELS if each == (level.lower() or "remind")), None)
    if known is None:
        raise ValueError(f"its level is {level}, not one of {', '.join(LEVELS)}")
    if len(message) > MESSAGE_LIMIT or not message.strip():
        raise ValueError(f"it needs a message, of at most {MESSAGE_LIMIT} characters")
    if bool(command.strip()) == bool(path.strip()):
        raise ValueError("it needs either a command or a path")
    return Guard(
        " ".join(message.split()),
        _checked("command", commands.as_typed(command), commands.pattern),
        _checked("path", path.strip(), paths.pattern),
        _checked("unless-after", commands.as_typed(unless_after), commands.pattern),
        known,
    )


def _checked(name: str, text: str, read: Callable[[str], object]) -> str:
    try:
        if text:
            read(text)
    except ValueError as error:
        raise ValueError(f"its {name} is no pattern: {error}") from None
    if redact(text) != text:
        raise ValueError(f"its {name} seems to hold a secret")
    return text


def parse(text: str) -> Guard:
    """Raises ValueError with the reason."""
    document = frontmatter.split(text.lstrip())
    if not document.fields:
        raise ValueError("it has no header between two lines of ---, or that is not valid YAML")
    given = {key.lower().replace("-", "_"): value for key, value in document.fields.items()}
    if unknown := sorted(given.keys() - {*_KEYS, "kind", "message"}):
        raise ValueError(f"{unknown[0]} is not one of {', '.join(_KEYS[:4])}")
    if listed := [key for key, value in given.items() if isinstance(value, list | dict)]:
        raise ValueError(f"its {listed[0]} must be one line of text: write a guard for each")
    *fields, lesson, version = (str(given.get(key) or "").strip() for key in _KEYS)
    message = f"{given.get('message') or ''} {document.body}".strip()
    return replace(made(message, *fields), lesson=lesson, lesson_version=version)


def render(guard: Guard) -> str:
    fields = {key: getattr(guard, key) for key in _KEYS if getattr(guard, key)}
    return frontmatter.compose(fields, f"{guard.line}\n")
