"""What keeps a text from going into a repository."""

import re
from collections.abc import Iterable

from learnctl_learning.redaction import REDACTED, redact

_PERSONAL = (
    ("a path in a home folder", r"(?<![\w.])(?:/(?:Users|home|root)/|~/|\$HOME\b|[A-Z]:\\Users\\)"),
    ("a path of this machine", r"(?<![\w.])/(?:private|var/folders|Volumes|opt/homebrew|mnt)/"),
    ("a session's id", r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"),
    ("an email address", r"\b(?!git@)[\w.+-]+@[a-z][\w-]*(?:\.[a-z]{2,})+\b"),
)
_ANYBODY = frozenset({"root", "user", "admin", "home", "dev", "test", "node", "runner", "ubuntu"})


def personal(text: str, names: Iterable[str]) -> str:
    """What it has that is private, or true of one machine. `names` are the person's own."""
    if REDACTED in redact(text):
        return "a secret"
    for what, pattern in _PERSONAL:
        if re.search(pattern, text):
            return what
    telling = (name for name in names if len(name.encode()) > 2 and name.lower() not in _ANYBODY)
    found = any(re.search(rf"(?i)(?<![a-z]){re.escape(name)}(?![a-z])", text) for name in telling)
    return "your name" if found else ""
