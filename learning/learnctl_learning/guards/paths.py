"""Patterns for the files of a checkout, as in `.gitignore`."""

import re
import unicodedata

PATTERN_LIMIT = 200
_STARS_LIMIT = 6
_PART = re.compile(r"\*\*/|\*\*|\*|\?|\[!?[^\]/]+\]|\{[^{}*?]*\}|.", re.DOTALL)
_WILD = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def pattern(text: str) -> re.Pattern[str]:
    """It matches a file, or all below a folder. One with no slash does so at any depth.

    Raises ValueError with the reason.
    """
    glob = unicodedata.normalize("NFC", text).removeprefix("./")
    parts = _PART.findall(glob.strip("/"))
    if not parts:
        raise ValueError("it is empty")
    if len(glob) > PATTERN_LIMIT or sum("*" in part for part in parts) > _STARS_LIMIT:
        raise ValueError(f"it is over {PATTERN_LIMIT} characters, or has over {_STARS_LIMIT} stars")
    if glob.startswith(("~", "!")) or ".." in glob.split("/"):
        raise ValueError("it must be a path inside the project, written from its top")
    if stray := next((part for part in parts if part in "[]{}\\^$\n"), ""):
        raise ValueError(f"its {stray!r} is not part of a pattern such as `src/**/*.gen.ts`")
    anywhere = "" if "/" in text.rstrip("/") else "(?:.*/)?"
    try:
        return re.compile(f"{anywhere}{''.join(map(_translated, parts))}(?:/.*)?", re.DOTALL)
    except re.error as error:
        raise ValueError(f"it has a {error.msg}") from None


def _translated(part: str) -> str:
    if part.startswith("[") and len(part) > 1:
        # A folder that is called `[id]` is as likely to be meant as one of those letters.
        letters = re.sub(r"[\\\[^&~|]", r"\\\g<0>", part[1:-1].removeprefix("!"))
        return f"(?:{re.escape(part)}|[{'^' * (part[1] == '!')}{letters}])"
    if part.startswith("{") and len(part) > 1:
        return f"(?:{'|'.join(map(re.escape, part[1:-1].split(',')))})"
    return _WILD.get(part) or re.escape(part)
