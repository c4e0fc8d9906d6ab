"""The text that learnctl writes into skills. Whatever a model supplied comes out inert."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from learnctl_learning import frontmatter
from learnctl_learning.inert import inert, inert_line
from learnctl_learning.markdown import sections
from learnctl_learning.text import clip, fingerprint, fold, slug

Kind = Literal["skill", "command", "agent"]

NAME_LIMIT = 64
DESCRIPTION_LIMIT = 1024
LEARNED = "Learned: "
"""How the heading of an addition begins."""

_REPLACES = re.compile(r'(?m)^This replaces the step "(.*)"\. Do this instead:')
_NUMBER = re.compile(r"^(?:\d+[.)]|[-*])\s+")


@dataclass(frozen=True)
class Addition:
    title: str
    text: str
    supersedes: str = ""
    """The step that no longer holds, by its heading or its words."""


@dataclass(frozen=True)
class Added:
    """An addition as it stands in a file."""

    title: str
    section: str

    @property
    def supersedes(self) -> str:
        found = _REPLACES.search(self.section)
        return found[1] if found else ""

    @property
    def words(self) -> str:
        return _REPLACES.sub("", self.section.partition("\n")[2]).strip()


def valid_name(wanted: str) -> str:
    """A name that the Agent Skills format allows, and that therefore cannot leave its folder."""
    return slug(wanted, NAME_LIMIT) or f"skill-{fingerprint(wanted)[:8]}"


def compose(kind: Kind, name: str, description: str, steps: Sequence[str]) -> str:
    """A whole skill, command or agent. `name` comes from `valid_name`."""
    items = []
    for number, step in enumerate(filter(str.strip, steps), 1):
        marker = f"{number}. "
        words = _NUMBER.sub("", inert(step).strip())
        items.append(marker + re.sub(r"\n(?=.)", "\n" + " " * len(marker), words))
    named = {} if kind == "command" else {"name": name}
    body = inert("\n".join([f"\n# {name}\n", *items, ""]))
    return frontmatter.compose({**named, "description": _description(description)}, body)


def describe(text: str, description: str) -> str:
    return frontmatter.set_key(text, "description", _description(description))


def add(text: str, addition: Addition) -> str:
    """The text with the addition as its last section. Adding it again changes nothing."""
    words = inert(addition.text).strip()
    if addition.supersedes.strip():
        step = inert_line(addition.supersedes)
        words = f'This replaces the step "{step}". Do this instead:\n\n{words}'
    if _folded(words) in _folded("".join(_additions(text))):
        return text
    title = clip(inert_line(addition.title), 100)
    # Its own headings go two levels down, so that they stay inside the addition.
    parts = (f"##{part.text}" if part.level in (1, 2) else part.text for part in sections(words))
    return append(text, inert(f"## {LEARNED}{title}\n\n{''.join(parts)}\n"))


def added(text: str) -> list[Added]:
    """Each addition, with the lesser headings that follow it."""
    found: list[Added] = []
    inside = False
    if LEARNED not in text:
        return found
    for part in sections(text):
        if part.title.startswith(LEARNED):
            found.append(Added(part.title.removeprefix(LEARNED), part.text))
            inside = True
        elif inside and part.level > 2:
            found[-1] = Added(found[-1].title, found[-1].section + part.text)
        else:
            inside = False
    return found


def without(text: str, section: str) -> str | None:
    """The text without this addition, or None if it is not there."""
    for each in added(text):
        if _folded(each.section) == _folded(section):
            before, _, after = text.rpartition(each.section)
            return before + after if after else re.sub(r"(\r?\n)\r?\n\Z", r"\1", before)
    return None


def append(text: str, more: str) -> str:
    """`more` after a blank line, in the line endings of `text`, whose bytes all stay."""
    end = frontmatter.newline(text)
    present = text[len(text.rstrip("\r\n")) :].count("\n") if text else 2
    return text + end * (2 - present) + re.sub(r"\r?\n", end, more)


def with_additions(text: str, source: str) -> str:
    """The text with those of another version's additions that it lacks."""
    for section in _additions(source):
        if _folded(section) not in _folded(text):
            text = append(text, section.rstrip() + "\n")
    return text


def _additions(text: str) -> list[str]:
    """Every section from the first addition on."""
    found = sections(text)
    first = next((i for i, part in enumerate(found) if part.title.startswith(LEARNED)), len(found))
    return [part.text for part in found[first:]]


def _folded(text: str) -> str:
    """The text folded line by line, so that "use pip" is not found in "never use pip"."""
    return "".join(f"\n{line}" for line in map(fold, text.splitlines()) if line) + "\n"


def _description(text: str) -> str:
    return clip(inert_line(text), DESCRIPTION_LIMIT)
