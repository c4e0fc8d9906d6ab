"""What a hook tells learnctl, and what it answers, whichever host runs it."""

from math import inf
from typing import Literal

from msgspec import Struct, field

from learnctl_learning.repositories.place import Place
from learnctl_learning.steps.actions import Action
from learnctl_learning.steps.steps import CLAUDE_CODE, Call, HostName

CONTEXT_LIMIT = 10_000  # in UTF-16 units; one more, and the model gets a preview and a file path

GUARD_MARK = "learnctl guard:"
"""Marks a guard's denial in a transcript, so that it is not taken for a failure or a correction."""

EventName = Literal[
    "SessionStart",
    "SessionEnd",
    "SubagentStart",
    "UserPromptSubmit",
    "UserPromptExpansion",  # the person typed a skill's name
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",  # the agent's turn is over
    "Doctor",  # `learnctl doctor` sends it, and no host
    "Other",
]
"""Each host's `read_event` maps its own events to these."""


class HookEvent(Struct):
    """Its text is redacted and clipped just as the same text is in a step."""

    name: EventName
    host: HostName = CLAUDE_CODE
    profile: str = ""
    """Its folder, if it is one that is installed."""
    private: bool = False
    """Nothing of the session may be stored that a model could be shown."""
    session: str = ""
    transcript: str = ""
    cwd: str = ""
    start: str = ""
    """The folder in which the session began, once its transcript has told."""
    place: Place = Place("")
    """The checkout that the paths in its calls are made relative to."""
    top: str = ""
    """The top of the checkout that holds `cwd`, wherever the session began."""
    turn: str = ""
    """It stays the same for a message that is typed while the agent works."""
    source: str = ""
    agent: str = ""
    """The subagent that is working, if one is."""
    words: str = ""
    """The person's words in a prompt; empty when the harness sent it."""
    skill: str = ""
    """The skill that was just typed or called."""
    mentions: list[str] = []
    """The skills that a prompt names, where the host then adds them to it."""
    tool: str = ""
    call: Call = field(default_factory=Call)
    action: Action | None = None
    """A shell call or an edit in full."""
    deadline: float = inf
    """The time after which the hook checks the guards without the daemon."""
    error: str = ""
    """What a call that failed printed, even if it counted as a success."""
    in_doubt: bool = False
    """The call counted as a success, but it still runs, or its output counts failures."""
    interrupted: bool = False
    continuing: bool = False
    """A Stop hook has already continued this turn."""
    planning: bool = False
    """The agent is in plan mode, and can write no file."""
    automated: bool = False
    """A program, not a person, is driving the session."""

    @property
    def in_subagent(self) -> bool:
        return bool(self.agent)


class HookAnswer(Struct):
    context: list[str] = []
    """For the model. On Stop, it also continues the turn."""
    notices: list[str] = []
    """For the person, joined into one line."""
    reload_skills: bool = False
    decision: Literal["", "deny", "ask"] = ""
    reason: str = ""
    """For the call that is about to be made."""
