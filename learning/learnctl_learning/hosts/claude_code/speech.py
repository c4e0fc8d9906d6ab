"""Telling a person's words from the many other things that are recorded as `user` text."""

import re
from typing import NamedTuple

from learnctl_learning.steps.steps import Kind

_NOT_A_PERSON = (
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<task-notification>",
    "<teammate-message",
    "<user-prompt-submit-hook>",
    "<learnctl",
    "Operation stopped by hook:",
    "Stop hook feedback:",
    "Implement the following plan:",
    "This session is being continued from a previous conversation",
    "Caveat: The messages below were generated",
    "Base directory for this skill:",
)
_NOT_WORDS = re.compile(r"Warmup|/compact(?: .*)?", re.DOTALL)
_HARNESS_TAGS = (
    "system-reminder",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "task-notification",
    "user-prompt-submit-hook",
)
# What learnctl injected is no evidence for itself, even when a person pastes it back.
_OWN_TAGS = ("learnctl",)
_OPENING = re.compile(rf"<({'|'.join((*_HARNESS_TAGS, *_OWN_TAGS, 'pasted_content'))})(?=[ >])")
# Front ends put their own text before or after the person's, in elements with compound names such
# as `system_instruction`. A typed skill is recorded in `command-…` elements, which are kept.
_WRAPPER = r"<(?!command-)(system|[a-z]+(?:[_-][a-z]+)+)[ >]"
_LEADING_WRAPPER = re.compile(_WRAPPER)
_TRAILING_WRAPPER = re.compile(rf"\n{_WRAPPER}")
_MACHINE = re.compile(
    r"(?m)^\s*<(?:task-notification|teammate-message|user-prompt-submit-hook)[ >]"
)
_FEEDBACK_LEAD = "the user said:\n"
_FEEDBACK_TRAILER = "\n\nNote: The user's next message may contain"


class Speech(NamedTuple):
    kind: Kind
    words: str
    pasted: str = ""
    skill: str = ""


def speech(text: str, *, known_human: bool = False) -> Speech | None:
    """What a person said in a message, or None if no person did.

    `known_human` is set when the record itself says so, as newer versions do.
    """
    if not known_human:  # what a task or a hook printed can close its own tag, and go on
        text = _MACHINE.split(text, 1)[0]
    words, pasted = _unwrap(text)
    if words.startswith("[Request interrupted by user"):
        return Speech("interrupt", "")
    if words.startswith(("<command-message>", "<command-name>")):
        # A skill's wrapper starts with its message, a built-in command's with its name.
        if not known_human and words.startswith("<command-name>"):
            return None
        name = _inside(words, "command-name").removeprefix("/")
        return Speech("command", f"/{name} {_inside(words, 'command-args')}".strip(), pasted, name)
    if not known_human and (words.startswith(_NOT_A_PERSON) or _NOT_WORDS.fullmatch(words)):
        return None
    words = without_wrappers(words)
    return Speech("prompt", words, pasted) if words or pasted else None


def without_wrappers(text: str) -> str:
    """A message without the elements that a front end put around it."""
    text = text.strip()
    while (found := _LEADING_WRAPPER.match(text)) and f"</{found[1]}>" in text:
        text = text.partition(f"</{found[1]}>")[2].lstrip()
    for found in reversed(list(_TRAILING_WRAPPER.finditer(text))):
        if text.endswith(f"</{found[1]}>"):
            text = text[: found.start()].rstrip()
    return text


def feedback(recorded: str | None, rejection: str) -> Speech | None:
    """What was typed with a rejection. Older versions record it only in the result."""
    text = recorded or rejection.partition(_FEEDBACK_LEAD)[2].partition(_FEEDBACK_TRAILER)[0]
    words, pasted = _unwrap(text)
    return Speech("feedback", words, pasted) if words or pasted else None


def _unwrap(text: str) -> tuple[str, str]:
    """Split a message into its typed and its pasted text, dropping what the harness added."""
    typed: list[str] = []
    pasted: list[str] = []
    position = 0
    while opening := _OPENING.search(text, position):
        # The last closing tag before the next opening one, as the text inside may have its own.
        following = text.find(opening[0], opening.end())
        end = text.rfind(f"</{opening[1]}", opening.end(), following if following > 0 else None)
        if end < 0:
            end = text.rfind(f"</{opening[1]}", opening.end())
        if end < 0:
            break
        typed.append(text[position : opening.start()])
        if opening[1] == "pasted_content":
            pasted.append(text[opening.end() : end].partition(">")[2].strip())
        position = text.find(">", end) + 1 or len(text)
    return "".join([*typed, text[position:]]).strip(), "\n".join(pasted)


def _inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
