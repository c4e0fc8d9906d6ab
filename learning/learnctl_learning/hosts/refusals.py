"""How a host words it when a hook, a permission rule or the host itself refuses a call."""

import re
from typing import NamedTuple

from learnctl_learning.text import clip, one_line

_REASON_LIMIT = 140
_REFUSERS = {
    "a hook": re.compile(
        r"Hook PreToolUse:\S+ denied this tool|PreToolUse:\S+ hook [\w ]*error:\s*(?:\[.*?\]:)?"
        r"|(?:Command|Tool call) blocked by PreToolUse hook:"
    ),
    "a permission rule": re.compile(r"(?s)Permission to use (?!.*don't ask mode).*"),
    "the permission check": re.compile(r"(?s)Permission for this action.*"),
    # The first sentence repeats the command. The second says what to do instead.
    "the agent's own harness": re.compile(r"(?s)Blocked: .*?(?:\. (?=[A-Z])|$)"),
}
_SENTENCE_END = re.compile(r"\n|。|(?<=[^.\s])\.(?: |$)| \(e\.g\.| — ")


class Refused(NamedTuple):
    by: str
    line: str
    reason: str
    """The first sentence of the reason, if one was given."""


def was_cancelled(output: str) -> bool:
    """Whether a call never ran only because another of its batch failed."""
    return output.startswith(("Sibling tool call", "Cancelled: parallel"))


def refusal(output: str) -> Refused | None:
    for by, pattern in _REFUSERS.items():
        if found := pattern.match(output):
            reason = _SENTENCE_END.split(output[found.end() :].strip())[0]
            return Refused(by, clip(one_line(output), 300), clip(reason, _REASON_LIMIT))
    return None
