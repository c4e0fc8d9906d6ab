"""Patterns for the files of a checkout, as in `.gitignore`."""

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache

PATTERN_LIMIT = 200
_STARS_LIMIT = 6
_PART = re.compile(r"\*\*/|\*\*|\*|\?|\[!?[^\]/]+\]|\{[^{}*?]*\}|.", re.DOTALL)
_WILD = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


@lru_cache(maxsize=2048)
def pattern(text: str) -> re.Pattern[str]:
    """It matches a file, or all below a folder. One with no slash does so at any depth.

    Raises ValueError with the reason.
    """
    text = unicodedata.normalize("NFKC", text)  # as typed with wide letters
    glob = text.removeprefix("./")
    parts = _PART.findall(glob.strip("/"))
    if not parts:
        raise ValueError("it is empty")
    if len(glob) > PATTERN_LIMIT or sum("*" in part for part in parts) > _STARS_LIMIT:
        raise ValueError(f"it is over {PATTERN_LIMIT} characters, or has over {_STARS_LIMIT} stars")
    if glob.startswith(("~", "!")) or ".." in glob.split("/"):
        raise ValueError("it must be a path inside the project, written from its top")
    if re.search(r", |、|[*/],", re.sub(r"\{.*?\}", "", glob)):
        raise ValueError("it reads as a list: give each path by itself")
    if stray := next((part for part in parts if part in "[]{}\\^$\n"), ""):
        raise ValueError(f"its {stray!r} is not part of a pattern such as `src/**/*.gen.ts`")
    anywhere = "" if "/" in text.rstrip("/") else "(?:.*/)?"
    try:
        return re.compile(f"{anywhere}{''.join(map(_translated, parts))}(?:/.*)?", re.DOTALL)
    except re.error as error:
        raise ValueError(f"it has a {error.msg}") from None


def matches(text: str, path: str, *, as_folder: bool = False) -> bool:
    """With `as_folder`, also if the path is a folder that the pattern names files of."""
    text, path = (unicodedata.normalize("NFKC", each) for each in (text, path))
    if as_folder and text.removeprefix("./").lstrip("/").startswith(f"{path}/"):
        return True
    return bool(pattern(text).fullmatch(path))


def is_ignored(path: str, rules: str, *, is_folder: bool) -> bool:
    """By the lines of a `.gitignore`, of which the last that matches decides."""
    path = unicodedata.normalize("NFKC", path)
    folder = path if is_folder else path.rpartition("/")[0]
    for rule, compiled in reversed(_ignore_rules(rules)):
        if compiled.fullmatch(folder if rule.endswith("/") else path):
            return not rule.startswith("!")
    return False


@lru_cache(maxsize=16)
def _ignore_rules(text: str) -> list[tuple[str, re.Pattern[str]]]:
    found = []
    for rule in map(str.strip, text.splitlines()):
        with suppress(ValueError):
            if not rule.startswith("#"):
                found.append((rule, pattern(rule.removeprefix("!"))))
    return found


def _translated(part: str) -> str:
    if part.startswith("[") and len(part) > 1:
        # A folder that is called `[id]` is as likely to be meant as one of those letters.
        letters = re.sub(r"[\\\[^&~|]", r"\\\g<0>", part[1:-1].removeprefix("!"))
        negation = "^" if part[1] == "!" else ""
        return f"(?:{re.escape(part)}|[{negation}{letters}])"
    if part.startswith("{") and len(part) > 1:
        return f"(?:{'|'.join(map(re.escape, re.split(', ?', part[1:-1])))})"
    return _WILD.get(part) or re.escape(part)
