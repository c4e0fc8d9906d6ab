"""Telling a person's words from what Codex and its front ends wrap around them."""

import re
from collections.abc import Iterator

from learnctl_learning.hosts.claude_code import speech as tagged
from learnctl_learning.hosts.claude_code.speech import Speech
from learnctl_learning.hosts.codex.calls import arguments_of
from learnctl_learning.hosts.codex.wire import loads, text_of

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
_REPLIES = re.compile(r"(?s)\s*<(send_user_message_question_reply)>(.*)</\1>")
_MENTION = re.compile(r"(?<![\w$])\$([a-z0-9][\w:-]{0,63})")


def speech(text: str) -> Speech | None:
    text = _REQUEST.split(text)[-1]
    while element := _ELEMENT.match(text):
        text = text[element.end() :]
    return None if text.lstrip().startswith(_CANNED) else tagged.speech(text)


def answers_in_result(output: str) -> Iterator[tuple[str, str]]:
    """Each question that the agent waited on, with the person's answer."""
    for question, answer in arguments_of(arguments_of(output).get("answers")).items():
        yield question, text_of(arguments_of(answer).get("answers"))


def answers_in_message(text: str) -> Iterator[tuple[str, str]]:
    """The same for questions that it did not wait on. Raises ValueError."""
    found = _REPLIES.match(_REQUEST.split(text)[-1])
    replies = loads(found[2]) if found else []
    for reply in map(arguments_of, replies if isinstance(replies, list) else [replies]):
        yield text_of(reply.get("question")), text_of(reply.get("answer"))


def mentions(words: str) -> list[str]:
    """What may be skills, as in "run $ship"."""
    return list(dict.fromkeys(name.rstrip(":") for name in _MENTION.findall(words)))
