"""What keeps a text from going into a repository."""

import re
from collections.abc import Collection

from learnctl_learning.redaction import REDACTED, redact

_PERSONAL = (
    (
        "a path in a home folder",
        r"(?<![\w.])(?:/(?:Users|home|root)/|~/|\$\{?HOME\b|[A-Z]:\\Users\\)",
    ),
    ("a path of this machine", r"(?<![\w.])/(?:private|var/folders|Volumes|opt/homebrew|mnt)/"),
    ("a session's id", r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"),
    ("an email address", r"\b(?!git@)[\w.+-]+@[a-z][\w-]*(?:\.[a-z]{2,})+\b"),
)
_ANYBODY = frozenset({"root", "user", "admin", "home", "dev", "test", "node", "runner", "ubuntu"})


def personal(text: str, names: Collection[str], folders: Collection[str]) -> str:
    """What is private in a text or true of one machine only, in a few words, or "".

    `names` and `folders` are the person's own.
    """
    if REDACTED in redact(text):
        return "a secret"
    for what, pattern in _PERSONAL:
        if re.search(pattern, text):
            return what
    if any(re.search(rf"(?<![\w.]){re.escape(each)}(?![\w-])", text) for each in folders):
        return "a path of this machine"
    # A part of a name counts only as it is spelt, or Will could share no sentence with "will".
    whole = [f"(?i:{re.escape(name)})" for name in names if _is_distinctive(name)]
    parts = [re.escape(part) for name in names for part in name.split() if _is_distinctive(part)]
    found = any(re.search(rf"(?<![A-Za-z]){name}(?![A-Za-z])", text) for name in whole + parts)
    return "your name" if found else ""


def _is_distinctive(name: str) -> bool:
    return len(name.encode()) > 2 and name.lower() not in _ANYBODY
