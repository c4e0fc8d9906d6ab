"""What the agent, or the person, reads when a guard stops a call."""

from collections.abc import Sequence

from learnctl_learning.guards.guard import Guard

MARK = "learnctl guard:"
"""By this a denial is known in the transcript, where it is neither a failure nor a correction."""

_SHOWN = 5
_CLOSING = {
    "remind": "The call did not run. Follow this if it applies."
    " If it does not, the same call will go through.",
    "ask": "",
    "block": "The user does not allow this call. Do not reach the same end in another way.",
}


def reason(guards: Sequence[Guard]) -> str:
    """The strictest come first."""
    levels = {guard.level for guard in guards}
    said = dict.fromkeys(f"{guard.line} (on {guard.what})" for guard in guards[:_SHOWN])
    closing = _CLOSING[guards[0].level]
    if levels == {"ask", "remind"}:
        closing = "The call did not run. If it is made again, the user will be asked."
    elif levels == {"block"} and all(guard.unless_after for guard in guards):
        closing = "The call did not run. Make it again once that has worked."
    return "\n".join([f"{MARK} " + "\n".join(said), closing]).strip()
