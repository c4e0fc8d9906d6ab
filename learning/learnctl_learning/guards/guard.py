"""A guard, and its file: what it matches in the header, and its message below."""

import re
from collections.abc import Callable, Mapping
from typing import Literal, get_args

from msgspec import Struct

from learnctl_learning import frontmatter
from learnctl_learning.guards import commands, paths
from learnctl_learning.inert import inert_line
from learnctl_learning.lessons.lesson import name_for
from learnctl_learning.redaction import redact
from learnctl_learning.text import fingerprint, slug

Level = Literal[
    "remind",  # denies a call, and lets that same call through when it is made again
    "ask",  # leaves it to the person
    "block",  # always denies
]
LEVELS: tuple[Level, ...] = get_args(Level)
"""The strictest last."""

MESSAGE_LIMIT = 500
FILE_LIMIT = 8192
_PATTERNS_LIMIT = 12
_CONDITIONS = (
    "command",
    "path",
    "content",
    "on_branch",
    "except",
    "unless_after",
    "unless_changed",
)
_KEYS = (*_CONDITIONS, "finish", "main_agent", "level", "lesson", "lesson_version")


class Guard(Struct, frozen=True, omit_defaults=True):
    """Each condition holds its patterns one on a line, and is met if any of them matches."""

    message: str
    command: str = ""
    path: str = ""
    content: str = ""
    """Text that an edit adds, or that a command's arguments hold."""
    on_branch: str = ""
    exceptions: str = ""
    """Commands or paths that do not count."""
    unless_after: str = ""
    """It lets the call through if this command has worked since the last edit."""
    unless_changed: str = ""
    """It lets the turn end if such a file was changed in it too."""
    finish: bool = False
    """It is checked at the end of a turn, and not before a call."""
    main_agent: bool = False
    """A subagent's calls do not count."""
    level: Level = "remind"
    lesson: str = ""
    lesson_version: str = ""
    """The lesson that it was made from, and the fingerprint of its words then."""

    @property
    def name(self) -> str:
        """Its id and file name, made from what it matches."""
        first = listed(self.command or self.path)[0]
        is_plain = self.fingerprint == Guard("", command=first).fingerprint
        if is_plain and slug(first, 40) == first.replace(" ", "-"):
            return f"guard-{name_for(first)}"
        return f"guard-{name_for(first) or 'path'}-{self.fingerprint[:4]}"

    @property
    def fingerprint(self) -> str:
        """Identifies what it matches. A new guard replaces one with the same fingerprint.

        The level, the message, the exceptions and `main_agent` are not part of it.
        """
        parts = [self.command, self.path, self.unless_after]
        if self.content or self.on_branch or self.finish:
            parts += [self.content, self.on_branch, self.unless_changed, str(self.finish)]
        return fingerprint("guard", *(part.encode().hex() for part in parts))

    @property
    def line(self) -> str:
        """The message as the agent gets it."""
        return inert_line(redact(self.message))

    @property
    def what(self) -> str:
        """What it matches, in words."""
        since = "after that" if self.finish else "since the last edit"
        phrases = [
            ("ending a turn that ran {}" if self.finish else "{}", self.command),
            ("ending a turn that changed {}" if self.finish else "writing to {}", self.path),
            ("with {}", self.content),
            ("on the branch {}", self.on_branch),
            ("except {}", self.exceptions),
            (f"unless {{}} has worked {since}", self.unless_after),
            ("unless {} was changed too", self.unless_changed),
        ]
        said = [
            phrase.format(" or ".join(f"`{each}`" for each in listed(patterns)))
            for phrase, patterns in phrases
            if patterns
        ]
        if self.main_agent:
            said.append("unless a subagent makes the call")
        return inert_line(" ".join(said))


def listed(patterns: str) -> list[str]:
    return [line for line in re.split(r"[\r\n]", patterns) if line.strip()]


def made(given: Mapping[str, object]) -> Guard:
    """Build a guard from the fields of a file, a command or a model's reply.

    Raises ValueError with the cause.
    """
    message, level = _text(given, "message"), _text(given, "level")
    known = next((each for each in LEVELS if each == (level.lower() or "remind")), None)
    if known is None:
        raise ValueError(f"its level is {level}, not one of {', '.join(LEVELS)}")
    if len(message) > MESSAGE_LIMIT or not message:
        raise ValueError(f"it needs a message, of at most {MESSAGE_LIMIT} characters")
    command = _patterns(given, "command", _command)
    guard = Guard(
        message=" ".join(message.split()),
        command=command,
        path=_patterns(given, "path", _path),
        content=_patterns(given, "content", _content),
        on_branch=_patterns(given, "on_branch", _branch),
        exceptions=_patterns(given, "except", _command if command else _path),
        unless_after=_patterns(given, "unless_after", _command),
        unless_changed=_patterns(given, "unless_changed", _path),
        finish=_flag(given, "finish"),
        main_agent=_flag(given, "main_agent"),
        level=known,
        lesson=_text(given, "lesson"),
        lesson_version=_text(given, "lesson_version"),
    )
    _check_combination(guard)
    return guard


def _check_combination(guard: Guard) -> None:
    if bool(guard.command) == bool(guard.path):
        raise ValueError("it needs either a command or a path (`**` is any file)")
    if guard.finish and (guard.content or guard.main_agent or guard.level != "remind"):
        raise ValueError("its finish goes with no content, main-agent or level")
    if guard.unless_changed and not guard.finish:
        raise ValueError("its unless-changed is only checked at the end of a turn: add finish")
    for exception in listed(guard.exceptions):
        if all(_is_within(each, exception, guard) for each in listed(guard.command or guard.path)):
            raise ValueError("its except leaves nothing that it could match")
    if guard.unless_changed and guard.unless_changed == guard.path:
        raise ValueError("its unless-changed is its path, so it could never match")


def _is_within(pattern: str, exception: str, guard: Guard) -> bool:
    if guard.path:
        return pattern == exception
    wanted = commands.pattern(pattern)
    return commands.matches(commands.pattern(exception), [(wanted.program, *wanted.words)])


def _text(given: Mapping[str, object], key: str) -> str:
    if isinstance(value := given.get(key), list | dict):
        raise ValueError(f"its {key} must be one line of text")
    return str(value or "").strip()


def _flag(given: Mapping[str, object], key: str) -> bool:
    if (text := _text(given, key).lower()) not in ("", "true", "yes", "false", "no"):
        raise ValueError(f"its {key.replace('_', '-')} is {text}, not true or false")
    return text in ("true", "yes")


def _patterns(given: Mapping[str, object], key: str, read: Callable[[str], str]) -> str:
    name, value = key.replace("_", "-"), given.get(key)
    values = value if isinstance(value, list | tuple) else [value]
    if any(isinstance(each, list | dict | float) for each in values):  # YAML reads 1.10 as 1.1
        raise ValueError(f"its {name} must be text or a list of texts: put it in quotes")
    lines = [line for each in values if each is not None for line in listed(str(each))]
    if len(lines) > _PATTERNS_LIMIT:
        raise ValueError(f"its {name} has over {_PATTERNS_LIMIT} patterns")
    try:
        text = "\n".join(dict.fromkeys(map(read, lines)))
    except ValueError as error:
        raise ValueError(f"its {name} is no pattern: {error}") from None
    if redact(text) != text:
        raise ValueError(f"its {name} seems to hold a secret")
    return text


def _command(text: str) -> str:
    commands.pattern(text := commands.as_typed(text))
    return text


def _path(text: str) -> str:
    paths.pattern(text := text.strip())
    return text


def _content(text: str) -> str:
    if len(text) > commands.PATTERN_LIMIT:
        raise ValueError(f"it is over {commands.PATTERN_LIMIT} characters")
    return text


def _branch(text: str) -> str:
    text = commands.as_typed(text).removeprefix("refs/heads/")
    if not re.fullmatch(r"[^\s,、|~^:\\]{1,200}", text):
        raise ValueError("it must be one branch's name, with * for any text")
    return text


def parse(text: str) -> Guard:
    """Raises ValueError with the reason."""
    document = frontmatter.split(text.lstrip())
    if not document.fields:
        raise ValueError("it has no header between two lines of ---, or that is not valid YAML")
    given = {key.lower().replace("-", "_"): value for key, value in document.fields.items()}
    if unknown := sorted(given.keys() - {*_KEYS, "kind", "message"}):
        known = ", ".join([*_CONDITIONS, "finish", "main_agent", "level"])
        raise ValueError(f"{unknown[0]} is not one of {known}")
    for key in ("content", "on_branch"):  # without which it would match far more
        if key in given and not _patterns(given, key, str):
            raise ValueError(f"its {key} is empty: put a text that starts with # in quotes")
    return made(given | {"message": f"{_text(given, 'message')} {document.body}"})


def render(guard: Guard) -> str:
    fields: dict[str, object] = {}
    for key in _KEYS:
        if value := getattr(guard, "exceptions" if key == "except" else key):
            fields[key] = listed(value) if "\n" in str(value) else value
    return frontmatter.compose(fields, f"{guard.line}\n")
