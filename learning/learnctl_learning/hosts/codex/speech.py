"""Telling a person's words from what Codex and its front ends wrap around them."""

import re

from learnctl_learning.hosts.claude_code import speech as tagged
from learnctl_learning.hosts.claude_code.speech import Speech

# An editor puts the open files, the selection and attachments above this heading.
_REQUEST = re.compile(r"(?m)^## My request(?: for Codex)?:")
# Codex's own messages are elements with names such as `environment_context` and `hook_prompt`.
_ELEMENT = re.compile(r"(?s)\s*<(skill|heartbeat|[a-z]+(?:[_-][a-z]+)+)[ >].*</\1>")
_CANNED = (
    "# AGENTS.md instructions",
    "Generate a file named AGENTS.md",
    "PLEASE IMPLEMENT THIS PLAN:",
    "A previous agent produced the plan below",
)
_MENTION = re.compile(r"(?<![\w$])\$([a-z0-9][\w:-]{0,63})")


def speech(text: str) -> Speech | None:
    text = _REQUEST.split(text)[-1]
    while element := _ELEMENT.match(text):
        text = text[element.end() :]
    return None if text.lstrip().startswith(_CANNED) else tagged.speech(text)


def mentions(words: str) -> list[str]:
    """What may be skills, as in "run $ship"."""
    return list(dict.fromkeys(name.rstrip(":") for name in _MENTION.findall(words)))
